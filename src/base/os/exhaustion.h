// What a program says when it cannot get a thread, a descriptor or memory that it cannot do without.
#pragma once

#include <string_view>

namespace allot {

// From now on such a failure ends the process with one line and the status 1, and not with a crash.
// `program` begins that line, and must last as long as the process.
void explain_exhaustion(std::string_view program);

// For a constructor that has just failed to get a descriptor. Throws std::system_error, as std::thread does,
// so that a daemon can catch both and go on.
[[noreturn]] void throw_errno();

}  // namespace allot
