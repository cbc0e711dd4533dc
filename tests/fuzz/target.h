// What the fuzzer tries, and what `make test` replays.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"

namespace allot::fuzz {

struct Target {
  std::string_view name;  // also of its folder in inputs/

  // Takes any bytes, and says whether the parser accepted them. A broken property is an ALLOT_CHECK.
  bool (*run)(std::string_view input) = nullptr;

  // For a target whose inputs are in the Protocol Buffers encoding: its seeds, which as files nobody could
  // read.
  std::vector<std::string> (*messages)() = nullptr;
};

using Targets = std::vector<Target>;

[[nodiscard]] Targets value_targets();
[[nodiscard]] Targets command_targets();
[[nodiscard]] Targets file_targets();
[[nodiscard]] Targets slurm_targets();
[[nodiscard]] Targets socket_targets();

[[nodiscard]] inline Targets all_targets() {
  Targets all;
  for (const auto group : {value_targets, command_targets, file_targets, slurm_targets, socket_targets}) {
    for (const Target& target : group()) all.push_back(target);
  }
  return all;
}

inline constexpr Instant kNow{Seconds{1'800'000'000}};

// An input that stands for several texts has a line "--" between them. Those that it lacks are empty.
[[nodiscard]] std::vector<std::string> parts_of(std::string_view input, std::size_t count);

// A path in a folder that lasts as long as the process.
[[nodiscard]] std::string scratch_path(std::string_view name);
// Gives the path.
std::string write_scratch(std::string_view name, std::string_view text);

}  // namespace allot::fuzz
