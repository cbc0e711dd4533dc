#include "host/cgroups/cgroup_mounts.h"

#include <algorithm>

#include "base/text/strings.h"
#include "host/files.h"

namespace allot::host {
namespace {

// A line is "ID:CONTROLLERS:PATH".
std::optional<std::string_view> membership(std::string_view controller, std::string_view memberships) {
  for (std::string_view line : split(memberships, '\n')) {
    line.remove_prefix(line.find(':') + 1);
    const std::string_view controllers = line.substr(0, line.find(':'));
    if (controller.empty() ? controllers.empty() : lists(controllers, ',', controller)) {
      return line.substr(line.find(':') + 1);
    }
  }
  return std::nullopt;
}

}  // namespace

bool lists(std::string_view list, char separator, std::string_view word) {
  const auto words = split(trim(list), separator);
  return std::find(words.begin(), words.end(), word) != words.end();
}

std::optional<OwnCgroup> locate_cgroup(std::string_view controller, std::string_view memberships,
                                       std::string_view mounts) {
  const auto own = membership(controller, memberships);
  if (!own) return std::nullopt;
  // A line is "ID PARENT DEVICE ROOT MOUNT OPTIONS... - TYPE SOURCE OPTIONS".
  for (const std::string_view line : split(mounts, '\n')) {
    const auto words = split(line, ' ');
    const auto dash = std::find(words.begin(), words.end(), "-");
    if (dash - words.begin() < 5 || words.end() - dash < 4) continue;
    const bool wanted =
        controller.empty() ? dash[1] == "cgroup2" : dash[1] == "cgroup" && lists(dash[3], ',', controller);
    const std::string_view root = words[3] == "/" ? "" : words[3];
    if (!wanted || !own->starts_with(root)) continue;
    const std::string_view within = own->substr(root.size());
    if (!within.empty() && (within[0] != '/' || within.starts_with("/.."))) continue;
    const std::string mount{words[4]};
    return OwnCgroup{mount, within == "/" ? mount : mount + std::string(within)};
  }
  return std::nullopt;
}

std::optional<OwnCgroup> cgroup_of(pid_t process, std::string_view controller) {
  return locate_cgroup(controller, read_small("/proc/" + std::to_string(process) + "/cgroup"),
                       read_small("/proc/self/mountinfo"));
}

}  // namespace allot::host
