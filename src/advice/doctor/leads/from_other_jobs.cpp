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

struct Case {
  std::string fact;
  bool is_of_own_jobs = false;
};

std::optional<Case> case_against(const std::string& node, const Job& job, const std::vector<Job>& others) {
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
    return Case{fmt::format("At about that time {} of {} failed there, for {}; elsewhere {} of {} did.",
                            here.failures, counted(here.jobs, "job"), counted(here.sufferers.size(), "user"),
                            elsewhere.failures, elsewhere.jobs)};
  }
  if (!alike_here.mostly_fails() || alike_elsewhere.jobs < 2 || !alike_elsewhere.mostly_succeeds())
    return std::nullopt;
  return Case{
      fmt::format("Of the runs of this same work, {} of {} failed there, and {} of {} on other nodes.",
                  alike_here.failures, alike_here.jobs, alike_elsewhere.failures, alike_elsewhere.jobs),
      true};
}

// The controller keeps its own count, and drains such a node.
std::optional<std::string> mark_against(const std::string& node, const Job& job,
                                        const Surroundings& surroundings) {
  const NodeStatus* status = named(surroundings.nodes, node);
  const NodeMark* mark = status != nullptr ? status->mark(NodeMark::Kind::suspect) : nullptr;
  if (mark == nullptr || std::chrono::abs(mark->time - job.outcome->time) > kSameTime) return std::nullopt;
  return fmt::format("The cluster has drained it: \"{}\".", printable(mark->reason));
}

Finding blame(const std::string& node, bool is_in_doubt) {
  if (is_in_doubt) {
    return {.name = "bad-node",
            .gravity = Gravity::notice,
            .cause = fmt::format(
                "The failures are mostly on node {}. That node may be bad, or it had the bad inputs.", node),
            .remedy = fmt::format(
                "Run one of them again with --exclude={}. If that works, tell the administrators.", node),
            .variant = node};
  }
  return {.name = "bad-node",
          .cause = fmt::format("Node {} seems to be bad: jobs fail there that do not fail elsewhere.", node),
          .remedy = fmt::format("Submit it again with --exclude={}, and tell the administrators.", node),
          .variant = node};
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
  const bool has_cause =
      std::ranges::any_of(exam.leads, [](const Lead& lead) { return lead.finding.is_failure(); });
  for (const Share& share : std::span{placement}.first(std::min(placement.size(), kMostNodes))) {
    const auto tallied = case_against(share.node, *job, surroundings.others);
    const auto mark = mark_against(share.node, *job, surroundings);
    if (!tallied && !mark) continue;
    // Tasks with neighbouring inputs share a node, and so do runs that were submitted together.
    const bool is_in_doubt = !mark && tallied->is_of_own_jobs && (job->array || has_cause);
    Finding& finding = exam.add(blame(printable(share.node), is_in_doubt)).finding;
    if (tallied) finding.facts.push_back(tallied->fact);
    if (mark) finding.facts.push_back(*mark);
    return;
  }
}

}  // namespace allot::advice
