// Keeps the processes of a cgroup from opening some devices. All others stay as they were.
#pragma once

#include <sys/types.h>

#include <optional>
#include <set>
#include <string>

#include "host/cgroups/cgroup.h"

namespace allot::host {

// The number of a character device. Nothing if there is no such file, and an error if it is something else.
[[nodiscard]] Result<std::optional<dev_t>> device_number(const std::string& path);

// Whether this process has the right, and the place a device controller.
[[nodiscard]] bool can_fence(const CgroupPlace& place);

// It holds for the cgroups beneath too, until the cgroup is removed. In v1 it makes place.devices_path, and
// holds for those who enter that. Requires: can_fence(place), and the cgroup exists.
[[nodiscard]] Result<> fence_off(const CgroupPlace& place, const std::set<dev_t>& devices);

}  // namespace allot::host
