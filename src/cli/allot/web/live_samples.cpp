#include "cli/allot/web/live_samples.h"

#include "base/os/aside.h"
#include "cli/sstat/steps.h"
#include "web/source.h"

namespace allot::cli::dashboard {
namespace {

constexpr Seconds kPatience{1};
constexpr std::size_t kMostOpen = 64;

}  // namespace

std::optional<LiveSamples::Answer> LiveSamples::ask(RunId run, const std::string& node) {
  const std::lock_guard lock{mutex_};
  std::erase_if(
      open_, [](const auto& each) { return each.second.wait_for(Millis{0}) == std::future_status::ready; });
  if (open_.contains({run, node}) || open_.size() >= kMostOpen) return std::nullopt;
  auto answer = run_aside([run, node]() -> std::optional<NodeSamples> {
    auto report = sstat::ask_supervisor(run, node);
    if (!report) return std::nullopt;
    return NodeSamples{node, std::move(report->samples)};
  });
  if (!answer.valid()) return std::nullopt;
  return open_[{run, node}] = answer.share();
}

std::vector<NodeSamples> LiveSamples::of(const Job& job) {
  const std::vector<std::string>& nodes = job.run->busy_nodes;
  std::vector<Answer> answers;
  for (std::size_t at = 0; at < std::min(nodes.size(), web::kNodesSampled); ++at) {
    if (auto answer = ask(job.run_id(), nodes[at])) answers.push_back(std::move(*answer));
  }
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  std::vector<NodeSamples> samples;
  for (const Answer& answer : answers) {
    if (answer.wait_until(deadline) == std::future_status::ready && answer.get())
      samples.push_back(*answer.get());
  }
  return samples;
}

}  // namespace allot::cli::dashboard
