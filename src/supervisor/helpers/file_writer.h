// The process that writes a file for sbcast. The file has no name until it is whole, or else a hidden one on
// a file system that cannot do that.
#pragma once

#include "model/job/request.h"
#include "wire/session.h"

namespace allot::supervisor {

// All that the writer says. After the last comes the reason, up to the end of the stream.
inline constexpr char kFileOpened = 'o';
inline constexpr char kFileWritten = 'w';
inline constexpr char kFileFailed = '!';

// For a fresh child of the supervisor; `inside` says whether it got into its cgroup. It becomes `owner`, and
// reads the file from `socket` as wire/session.h says.
[[noreturn]] void write_file(const Identity& owner, const Result<>& inside, int socket,
                             const wire::session::ReceiveFile& file);

}  // namespace allot::supervisor
