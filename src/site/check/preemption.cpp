// Preemption that would go round in a circle, or never happen.
#include <fmt/core.h>

#include "base/text/strings.h"
#include "site/check/checks.h"

namespace allot::site {
namespace {

// A depth-first search along `preempts`, which reports each step that leads back onto its own path.
class CycleSearch {
 public:
  explicit CycleSearch(Draft& draft) : draft_(draft) {
    for (const Qos& qos : draft.site.qos) unvisited_.emplace(qos.name, &qos);
  }

  void visit(const std::string& name) {
    const auto entry = unvisited_.extract(name);
    if (entry.empty()) return;
    path_.push_back(name);
    for (const std::string& victim : entry.mapped()->preempts) {
      if (draft_.findings.full()) break;
      const auto start = std::find(path_.begin(), path_.end(), victim);
      if (start == path_.end()) {
        visit(victim);
        continue;
      }
      draft_.findings.error(draft_.place("qos." + name + ".preempts"),
                            fmt::format("preemption goes round in a circle: {:.400} -> {}",
                                        join({start, path_.end()}, " -> "), victim),
                            fmt::format("take {} out of this list", victim));
    }
    path_.pop_back();
  }

 private:
  Draft& draft_;
  std::map<std::string_view, const Qos*> unvisited_;
  std::vector<std::string> path_;
};

void check_victim(Draft& draft, const Qos& qos, bool is_victim) {
  const std::string path = "qos." + qos.name;
  const bool gives_way = qos.preempt_mode != PreemptMode::off;
  if (is_victim && !gives_way) {
    draft.findings.warning(draft.place(path + ".when_preempted"),
                           fmt::format("QOS {} is listed in a preempts, but never gives way", qos.name),
                           R"(write "requeue" or "cancel")");
  } else if (!is_victim && gives_way && (qos.preempt_mode || qos.grace > Seconds{0})) {
    draft.findings.warning(draft.place(path + (qos.preempt_mode ? ".when_preempted" : ".grace")),
                           fmt::format("no QOS preempts QOS {}", qos.name),
                           fmt::format("add preempts = [\"{}\"] to those that are to go first", qos.name));
  }
}

void check_tiers(Draft& draft) {
  std::map<std::string_view, std::uint32_t> highest_tier;
  for (const Partition& partition : draft.site.partitions) {
    for (const std::string& node : partition.nodes)
      highest_tier[node] = std::max(highest_tier[node], partition.tier);
  }
  for (const Partition& partition : draft.site.partitions) {
    const std::string path = "partitions." + partition.name + ".when_preempted";
    const auto is_outranked = [&](const std::string& node) { return highest_tier[node] > partition.tier; };
    if (partition.preempt_mode == PreemptMode::off || !draft.places.contains(path) ||
        std::any_of(partition.nodes.begin(), partition.nodes.end(), is_outranked)) {
      continue;
    }
    draft.findings.warning(
        draft.place(path),
        fmt::format("no partition of a higher tier shares a node with {}, so none preempts it",
                    partition.name),
        fmt::format("give one that is to go first tier = {}", partition.tier + 1));
  }
}

}  // namespace

void check_preemption(const Checking& checking) {
  Draft& draft = checking.draft;
  CycleSearch search{draft};
  std::set<std::string_view> victims;
  for (const Qos& qos : draft.site.qos) {
    search.visit(qos.name);
    victims.insert(qos.preempts.begin(), qos.preempts.end());
  }
  if (!checking.is_whole) return;
  for (const Qos& qos : draft.site.qos) check_victim(draft, qos, victims.contains(qos.name));
  check_tiers(draft);
}

}  // namespace allot::site
