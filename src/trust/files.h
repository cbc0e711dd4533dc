// Small private files that must never be found half written.
#pragma once

#include <string>

#include "base/result.h"

namespace allot::trust {

// For its owner alone. It may be there already.
[[nodiscard]] Result<> make_private_folder(const std::string& path);
// Makes what was added to it or removed survive a power cut.
[[nodiscard]] Result<> sync_folder(const std::string& path);

// By its return the file is on disk, readable by its owner alone. After a failure it is as it was.
[[nodiscard]] Result<> replace_file(const std::string& path, std::string_view bytes);
[[nodiscard]] Result<> rename_durably(const std::string& from, const std::string& to);

[[nodiscard]] Result<std::string> read_private_file(const std::string& path);

}  // namespace allot::trust
