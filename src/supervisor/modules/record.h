// The file in which a run's processes note the modules that they have. Each line is a LOADEDMODULES.
//
// It is the job's owner's, so it tells what they let it tell.
#pragma once

#include <string>
#include <vector>

#include "host/spool.h"

namespace allot::supervisor {

// Makes it, and the hook with which Lmod adds a line whenever the modules change.
[[nodiscard]] Result<> start_record(const host::RunFolder& folder, const Identity& owner);

// For the launcher. What a script has only `inherited` counts unless it goes on to change its modules.
enum class Origin : std::uint8_t { inherited, chosen };
void add_to_record(const host::RunFolder& folder, const std::string& loaded, Origin origin);

[[nodiscard]] std::string read_record(const host::RunFolder& folder);
// `seen` are the lists that running processes were found to have.
[[nodiscard]] std::vector<std::string> modules_in(std::string_view record,
                                                  const std::vector<std::string>& seen);

}  // namespace allot::supervisor
