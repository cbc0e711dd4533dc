// allot's own cluster as the dashboard's source.
#include <array>

#include "advice/prose.h"
#include "cli/allot/web/live_samples.h"
#include "cli/allot/web/sources.h"
#include "cli/common/failure_text.h"
#include "cli/common/monitoring.h"

namespace allot::cli::dashboard {
namespace {

web::Failure failure_of(const Rejection& rejection) {
  const std::string said = slurm_message(CallFailure{Refusal{{rejection}}});
  switch (rejection.cause) {
    case Cause::unknown_job: return no_such("job");
    case Cause::unknown_node: return no_such("node");
    case Cause::unknown_partition: return no_such("partition");
    case Cause::access_denied:
    case Cause::not_vouched: return {web::Status::forbidden, advice::sentence(said)};
    case Cause::unavailable:
    case Cause::malformed: return unavailable({said});
    default: return {web::Status::conflict, advice::sentence(said)};
  }
}

template <class T>
web::Outcome<T> as_outcome(Answer<T> answer) {
  if (answer) return std::move(*answer);
  if (const auto* refusal = std::get_if<Refusal>(&answer.error()))
    return tl::make_unexpected(failure_of(refusal->rejections.front()));
  // Commands begin as Slurm's do, for the sake of scripts. A person needs only the rest.
  constexpr std::string_view kLead = "(connect failure): ";
  const std::string& said = std::get<Error>(answer.error()).message;
  const std::size_t lead = said.find(kLead);
  return tl::make_unexpected(unavailable(
      {lead == std::string::npos ? said
                                 : "the cluster cannot be reached: " + said.substr(lead + kLead.size())}));
}

std::vector<NodeSamples> stored_samples(const Job& job) {
  // An array's own id would name all its tasks.
  const JobSelector selector =
      job.array ? JobSelector{job.submission->id, job.array->tasks} : JobSelector{job.id};
  std::vector<NodeSamples> all;
  std::ignore = read_history({.filter = {.jobs = {selector}}, .with_steps = false, .with_samples = true},
                             [&](wire::HistoryRows& part) {
                               for (HistoryRow& row : part.rows) all = std::move(row.samples);
                             });
  std::vector<NodeSamples> samples;
  for (const Share& share : job.run->placement) {
    if (samples.size() == web::kNodesSampled) break;
    const auto found = std::ranges::find(all, share.node, &NodeSamples::node);
    if (found != all.end()) samples.push_back(std::move(*found));
  }
  return samples;
}

class OwnSource final : public CommonSource {
 public:
  OwnSource() : CommonSource(advice::Engine::allot) {}

  [[nodiscard]] web::Tempo tempo() const override { return {.refresh = Seconds{2}, .advice = Seconds{5}}; }

  web::Outcome<overview::Overview> ask(const overview::Question& question) override {
    return as_outcome(ask_monitor<overview::Overview>(question));
  }

  web::Outcome<web::Stamped<HistorySeries>> history(const std::string& node, Instant since) override {
    auto series = as_outcome(ask_monitor<HistorySeries>(wire::monitor::AskHistory{node, since}));
    ALLOT_TRY(series);
    return web::Stamped<HistorySeries>{std::move(*series), wall_clock()};
  }

  std::vector<NodeSamples> samples(const Job& job) override {
    return job.outcome ? stored_samples(job) : live_samples_.of(job);
  }

  web::Outcome<> act(const JobSelector& job, web::Action action) override {
    const std::array<JobChange, 3> changes{change::Cancel{}, change::PutOnHold{}, change::Release{}};
    const auto changed = as_outcome(
        cli::ask<wire::JobsChanged>(wire::call::ChangeJobs{{.jobs = {job}}, changes.at(number(action))}));
    ALLOT_TRY(changed);
    for (const ChangeResult& result : changed->results) {
      if (result.rejection) return tl::make_unexpected(failure_of(*result.rejection));
    }
    return {};
  }

 private:
  LiveSamples live_samples_;
};

}  // namespace

std::unique_ptr<web::Source> own_source() { return std::make_unique<OwnSource>(); }

}  // namespace allot::cli::dashboard
