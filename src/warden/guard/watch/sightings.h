// One pass over /proc, and the CPU time that was spent between two of them.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/ids.h"
#include "base/time.h"

namespace allot::warden::guard {

struct Sighting {
  pid_t pid = 0;
  std::uint64_t started = 0;  // tells it from an earlier process of that id
  UserId user{};              // the effective one
  pid_t parent = 0;
  pid_t group = 0;
  pid_t session = 0;
  dev_t terminal = 0;  // the controlling one; 0 if it has none
  Millis own_cpu{0};
  Millis children_cpu{0};            // of those that it has waited for
  std::uint64_t resident_bytes = 0;  // files and shared pages too
};

// In order of id.
using Sightings = std::vector<Sighting>;

[[nodiscard]] std::string proc_path(pid_t pid, std::string_view file = "");

// Whether the ids in /proc are those of this process's PID namespace.
[[nodiscard]] bool is_own_proc();

// From the text of /proc/PID/stat, which does not have the user.
[[nodiscard]] std::optional<Sighting> parse_sighting(std::string_view stat);

// Reads only the processes of the users who are `wanted`, and waits for none of them.
[[nodiscard]] Sightings scan(const std::function<bool(UserId)>& wanted);

// Null if it is not among them.
[[nodiscard]] const Sighting* find(const Sightings& sightings, pid_t pid);

// For each of `after`. What a child spent that neither pass has seen goes to the ancestor that lives on.
[[nodiscard]] std::vector<Millis> cpu_spent(const Sightings& before, const Sightings& after);

}  // namespace allot::warden::guard
