// Where in the file system a process's cgroup is.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

namespace allot::host {

struct OwnCgroup {
  std::string mount;
  std::string path;  // `mount`, or a folder within
};

// From the text of /proc/self/cgroup and /proc/self/mountinfo. An empty `controller` asks for cgroup v2.
[[nodiscard]] std::optional<OwnCgroup> locate_cgroup(std::string_view controller,
                                                     std::string_view memberships, std::string_view mounts);

[[nodiscard]] std::optional<OwnCgroup> cgroup_of(pid_t process, std::string_view controller);

// Whether a list of controllers or of mount options has that word.
[[nodiscard]] bool lists(std::string_view list, char separator, std::string_view word);

}  // namespace allot::host
