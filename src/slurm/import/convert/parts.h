// The steps of convert(), in their order. Each relies on the names that the earlier ones have declared.
#pragma once

#include "slurm/import/convert/fields.h"

namespace allot::slurm {

// What the top of slurm.conf decides for partitions, QOS and associations.
struct Regime {
  enum class Preemption : std::uint8_t { none, by_partition, by_qos };
  Preemption preemption = Preemption::none;
  PreemptMode preempt_mode = PreemptMode::off;
  bool enforces_qos = false;
  Partition partition;  // what each has unless it says otherwise
};

[[nodiscard]] Traits traits_of(const Record& conf);

void convert_nodes(Conversion& conversion);
[[nodiscard]] Regime convert_settings(Conversion& conversion, Fields& conf);
void convert_qos(Conversion& conversion, const Regime& regime);
void convert_associations(Conversion& conversion, const Regime& regime);
void convert_partitions(Conversion& conversion, const Regime& regime);
void convert_switches(Conversion& conversion, Fields& conf);
void convert_upkeep(Conversion& conversion, Fields& conf);
void convert_reservations(Conversion& conversion);

// DefMemPer* and MaxMemPer*. Those that are not set leave the partition's as they are.
void read_memory_rules(Fields& fields, Partition& partition);
// Of a QOS or an association. If Slurm does not enforce them, they are only listed.
void read_limits(Fields& fields, Limits& limits, bool enforced);
// Applies each of the key's settings: "a,b" replaces the list, "+a" adds to it and "-a" takes from it.
// Returns the last, or null.
const Setting* read_name_list(Fields& fields, std::string_view key, std::vector<std::string>& list);
// With the nodes of each NodeSet in place of its name, and only those that the site has.
[[nodiscard]] std::vector<std::string> read_node_list(Conversion& conversion, Fields& fields,
                                                      const Setting& list);

inline constexpr std::string_view kNoSuchQos = "no such QOS was read";
inline constexpr std::string_view kNoSuchAccount = "no such account was read";
inline constexpr std::string_view kNoSuspending = "allot preempts only by cancelling or requeueing";

}  // namespace allot::slurm
