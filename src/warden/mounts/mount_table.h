// What /proc/PID/mountinfo says of a site's file systems. Pure, so no file system that hangs can hold it up.
#pragma once

#include <cstdint>

#include "base/result.h"
#include "model/hosts/file_systems.h"

namespace allot::warden {

struct Mount {
  std::uint32_t id = 0;
  std::uint32_t parent = 0;
  std::string point;
  std::string type;
};

// Passes over a line that it cannot read.
[[nodiscard]] std::vector<Mount> parse_mounts(std::string_view mountinfo);

// The mount that provides it, or null if an automounter will make that at the next use. An error says what is
// wrong and what to do, without the file system's name.
[[nodiscard]] Result<const Mount*> mount_of(const FileSystem& file_system, const std::vector<Mount>& mounts);

}  // namespace allot::warden
