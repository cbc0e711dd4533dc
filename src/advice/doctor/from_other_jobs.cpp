// What shows only beside other jobs: a node that fails whatever it gets. Of those jobs it tells only counts.
#include <fmt/core.h>

#include <set>

#include "advice/doctor/examination.h"
#include "advice/fit/likeness.h"
#include "advice/prose.h"
#include "base/text/strings.h"

namespace allot::advice {
namespace {

constexpr std::chrono::hours kSameTime{6};
constexpr std::size_t kLeastFailures = 3;

struct Tally {
  std::size_t jobs = 0;
  std::size_t failures = 0;
  std::set<UserId> sufferers;

  void add(const Job& job) {
    ++jobs;
    if (job.state == JobState::completed) return;
    ++failures;
    sufferers.insert(job.user());
  }
  [[nodiscard]] bool mostly_fails() const { return failures >= kLeastFailures && 4 * failures >= 3 * jobs; }
  [[nodiscard]] bool mostly_succeeds() const { return 4 * failures <= jobs; }
};

// A job that was cancelled, or ran out of its own time or memory, says nothing of its node.
bool is_telling(const Job& job) {
  return job.run && (job.state == JobState::completed || job.state == JobState::failed ||
                     job.state == JobState::node_fail);
}

std::optional<std::string> case_against(const std::string& node, const Job& job,
                                        const std::vector<Job>& others) {
  Tally here;
  Tally elsewhere;
  Tally alike_here;
  Tally alike_elsewhere;
  for (const Job& other : others) {
    if (!is_telling(other) || std::chrono::abs(other.outcome->time - job.outcome->time) > kSameTime) continue;
    const bool is_here = share_on(other.run->placement, node) != nullptr;
    (is_here ? here : elsewhere).add(other);
    if (likeness(job, other) == Likeness::same_work) (is_here ? alike_here : alike_elsewhere).add(other);
  }
  if (here.mostly_fails() && here.sufferers.size() > 1 && 2 * elsewhere.failures <= elsewhere.jobs) {
    return fmt::format("At about that time {} of {} failed there, for {}; elsewhere {} of {} did.",
                       here.failures, counted(here.jobs, "job"), counted(here.sufferers.size(), "user"),
                       elsewhere.failures, elsewhere.jobs);
  }
  if (!alike_here.mostly_fails() || alike_elsewhere.jobs < 2 || !alike_elsewhere.mostly_succeeds())
    return std::nullopt;
  return fmt::format("Of the runs of this same work, {} of {} failed there, and {} of {} on other nodes.",
                     alike_here.failures, alike_here.jobs, alike_elsewhere.failures, alike_elsewhere.jobs);
}

// The controller keeps its own count, and drains such a node.
std::optional<std::string> mark_against(const std::string& node, const Job& job,
                                        const Surroundings& surroundings) {
  const NodeStatus* status = named(surroundings.nodes, node);
  const NodeMark* mark = status != nullptr ? status->mark(NodeMark::Kind::suspect) : nullptr;
  if (mark == nullptr || std::chrono::abs(mark->time - job.outcome->time) > kSameTime) return std::nullopt;
  return fmt::format("The cluster has drained it: \"{}\".", printable(mark->reason));
}

void add_nodes_that_worked(Finding& finding, const Job& job, const std::vector<Job>& others) {
  std::set<std::string> nodes;
  for (const Job& other : others) {
    if (other.state != JobState::completed || !other.run || likeness(job, other) == Likeness::none) continue;
    for (const Share& share : other.run->placement) {
      if (share_on(job.run->placement, share.node) == nullptr) nodes.insert(share.node);
    }
  }
  if (!nodes.empty())
    finding.facts.push_back("The same work has run well on " + nodes_text({nodes.begin(), nodes.end()}) +
                            '.');
}

}  // namespace

void examine_other_jobs(Examination& exam) {
  constexpr std::size_t kMostNodes = 64;
  const Job* job = exam.job();
  if (job == nullptr || !job->run || job->state != JobState::failed) return;
  const Surroundings& surroundings = exam.surroundings;
  // The node is sound then, and only of another kind.
  if (Lead* lead = exam.lead("illegal-instruction"))
    return add_nodes_that_worked(lead->finding, *job, surroundings.others);
  const Placement& placement = job->run->placement;
  for (const Share& share : std::span{placement}.first(std::min(placement.size(), kMostNodes))) {
    std::vector<std::string> facts;
    for (const auto& fact : {case_against(share.node, *job, surroundings.others),
                             mark_against(share.node, *job, surroundings)}) {
      if (fact) facts.push_back(*fact);
    }
    if (facts.empty()) continue;
    const std::string name = printable(share.node);
    exam.add(
        {.name = "bad-node",
         .cause = fmt::format("Node {} seems to be bad: jobs fail there that do not fail elsewhere.", name),
         .facts = std::move(facts),
         .remedy = fmt::format("Submit it again with --exclude={}, and tell the administrators.", name)});
    return;
  }
}

}  // namespace allot::advice
