// A partition's limits against each other, and against its nodes.
#include <fmt/core.h>

#include "base/text/hostlist.h"
#include "site/check/checks.h"
#include "site/text/amounts.h"

namespace allot::site {
namespace {

class PartitionCheck {
 public:
  PartitionCheck(const Checking& checking, const Partition& partition)
      : checking_(checking), findings_(checking.draft.findings), partition_(partition) {
    for (const std::string& name : partition.nodes) {
      const Node& node = *checking.nodes.at(name);
      most_mib_ = std::max(most_mib_, node.memory_mib);
      hardware_known_ = hardware_known_ && node.memory_mib > 0;
    }
  }

  void run() {
    check_are_compute_nodes(checking_, partition_.nodes, place("nodes"));
    check_time();
    check_size();
    check_default_memory("cpu", partition_.default_memory_per_cpu_mib, partition_.max_memory_per_cpu_mib);
    check_default_memory("node", partition_.default_memory_per_node_mib.value_or(0),
                         partition_.max_memory_per_node_mib);
    check_most_memory("max_memory_per_cpu", partition_.max_memory_per_cpu_mib);
    check_most_memory("max_memory_per_node", partition_.max_memory_per_node_mib);
  }

 private:
  [[nodiscard]] Place place(std::string_view key) const {
    return checking_.draft.place(fmt::format("partitions.{}.{}", partition_.name, key));
  }

  void above(std::string_view key, std::string_view value, std::string_view limit_key,
             std::string_view limit) {
    findings_.error(
        place(key),
        fmt::format("partition {}: {}, {}, is above {}, {}", partition_.name, key, value, limit_key, limit),
        fmt::format("give the partition a lower {}", key));
  }

  void check_time() {
    if (partition_.default_time && partition_.max_time && *partition_.default_time > *partition_.max_time)
      above("default_time", spell_duration(*partition_.default_time), "max_time",
            spell_duration(*partition_.max_time));
  }

  void check_size() {
    const std::string least = std::to_string(partition_.min_nodes);
    if (partition_.max_nodes && partition_.min_nodes > *partition_.max_nodes) {
      above("min_nodes", least, "max_nodes", std::to_string(*partition_.max_nodes));
    } else if (checking_.is_whole && !partition_.nodes.empty() &&
               partition_.min_nodes > partition_.nodes.size()) {
      above("min_nodes", least, "the number of its nodes", std::to_string(partition_.nodes.size()));
    }
    if (!checking_.is_whole) return;
    if (partition_.nodes.empty()) {
      findings_.warning(place("nodes"), fmt::format("partition {} has no nodes yet", partition_.name),
                        "add a compute node with allot join, or declare one");
    } else if (is_its_own("max_nodes") && partition_.max_nodes > partition_.nodes.size()) {
      findings_.warning(place("max_nodes"),
                        fmt::format("partition {}: no job can reach max_nodes, {}, on its {} nodes",
                                    partition_.name, *partition_.max_nodes, partition_.nodes.size()),
                        "lower the limit, or remove it");
    }
  }

  void check_default_memory(std::string_view per, std::uint64_t mib, std::optional<std::uint64_t> limit_mib) {
    const std::string key = fmt::format("default_memory_per_{}", per);
    const auto node_limit_mib = partition_.max_memory_per_node_mib;
    if (limit_mib && mib > *limit_mib) {
      above(key, spell_size(mib), fmt::format("max_memory_per_{}", per), spell_size(*limit_mib));
    } else if (node_limit_mib && mib > *node_limit_mib) {
      above(key, spell_size(mib), "max_memory_per_node", spell_size(*node_limit_mib));
    } else if (hardware_known_ && most_mib_ > 0 && mib > most_mib_) {
      above(key, spell_size(mib), "the usable memory of its largest node", spell_size(most_mib_));
    }
  }

  void check_most_memory(std::string_view key, std::optional<std::uint64_t> mib) {
    if (!checking_.is_whole || partition_.nodes.empty() || !is_its_own(key) || mib <= most_mib_) return;
    findings_.warning(place(key),
                      fmt::format("partition {}: no node can reach {}, {}: the largest has {} usable",
                                  partition_.name, key, spell_size(*mib), spell_size(most_mib_)),
                      "lower the limit, or remove it");
  }

  // A limit from [partition_defaults] need not bite in every partition.
  [[nodiscard]] bool is_its_own(std::string_view key) const {
    return checking_.draft.places.contains(fmt::format("partitions.{}.{}", partition_.name, key));
  }

  const Checking& checking_;
  Findings& findings_;
  const Partition& partition_;
  std::uint64_t most_mib_ = 0;
  bool hardware_known_ = true;
};

void check_one_default(Draft& draft) {
  const Partition* first = nullptr;
  for (const Partition& partition : draft.site.partitions) {
    if (!partition.is_default) continue;
    if (first == nullptr) first = &partition;
    if (first == &partition) continue;
    draft.findings.error(draft.place("partitions." + partition.name + ".default"),
                         fmt::format("partition {} is the default already", first->name), "keep one default");
  }
}

void check_every_node_is_used(Draft& draft) {
  std::set<std::string_view> used;
  for (const Partition& partition : draft.site.partitions)
    used.insert(partition.nodes.begin(), partition.nodes.end());
  warn_of_compute_nodes(
      draft, [&](const std::string& name) { return !used.contains(name); },
      "is in no partition, and so will run no job", "add it to one, or give it a role");
}

}  // namespace

void check_partitions(const Checking& checking) {
  Draft& draft = checking.draft;
  for (const Partition& partition : draft.site.partitions) PartitionCheck{checking, partition}.run();
  check_one_default(draft);
  if (!checking.is_whole) return;
  if (draft.site.partitions.empty()) {
    draft.findings.error(draft.place("partitions"), "the site has no partition",
                         R"(add [partitions.main], followed by nodes = "all")");
  } else {
    check_every_node_is_used(draft);
  }
}

}  // namespace allot::site
