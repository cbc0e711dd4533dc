#include "cli/listing/partition_facts.h"

#include <array>

namespace allot::cli {

const Partition* default_partition(const Site& site) {
  for (const Partition& partition : site.partitions) {
    if (partition.is_default) return &partition;
  }
  return site.partitions.empty() ? nullptr : &site.partitions.front();
}

std::string_view state_name(PartitionState state) {
  constexpr auto kNames = std::to_array<std::string_view>({"UP", "DOWN", "DRAIN", "INACTIVE"});
  return kNames.at(number(state));
}

std::string_view preempt_mode_text(PreemptMode mode) {
  constexpr auto kNames = std::to_array<std::string_view>({"OFF", "CANCEL", "REQUEUE"});
  return kNames.at(number(mode));
}

}  // namespace allot::cli
