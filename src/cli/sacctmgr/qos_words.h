// How sacctmgr spells a QOS's flags and its PreemptMode.
#pragma once

#include "cli/sacctmgr/keywords.h"
#include "model/site/policy.h"

namespace allot::cli::sacctmgr {

inline constexpr auto kQosFlags = std::to_array<Keyword<bool Qos::*>>({
    {"DenyOnLimit", 4, &Qos::deny_on_limit},
    {"PartitionMaxNodes", 11, &Qos::over_partition_nodes},
    {"PartitionTimeLimit", 10, &Qos::over_partition_time},
});

inline constexpr auto kPreemptModes = std::to_array<Keyword<std::optional<PreemptMode>>>({
    {"cancel", 6, PreemptMode::cancel},
    {"cluster", 7, std::nullopt},
    {"off", 3, PreemptMode::off},
    {"requeue", 7, PreemptMode::requeue},
});

[[nodiscard]] inline std::vector<std::string> flag_names(const Qos& qos) {
  std::vector<std::string> names;
  for (const auto& flag : kQosFlags) {
    if (qos.*flag.meaning) names.emplace_back(flag.name);
  }
  return names;
}

[[nodiscard]] inline std::string preempt_mode_text(const Qos& qos) {
  for (const auto& mode : kPreemptModes) {
    if (mode.meaning == qos.preempt_mode) return std::string(mode.name);
  }
  return {};
}

}  // namespace allot::cli::sacctmgr
