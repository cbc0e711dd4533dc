#include "sim/replay.h"

#include <queue>

#include "sim/submitter.h"

namespace allot::sim {
namespace {

// Weekly hours give the core something to wake for without end.
constexpr std::chrono::days kLongestStandstill{60};
// A forecast plays the whole queue forward. Where that would take most of the time, only a sample is made.
constexpr std::uint64_t kLooksForForecasts = 200'000'000;
constexpr std::uint64_t kFurtherLooksForEachJob = 500;
constexpr Instant kNever = Instant::max();

class Replayer {
 public:
  Replayer(const Trace& trace, const Scenario& scenario)
      : trace_(trace), scenario_(scenario), core_(set_up(scenario, trace)), next_(trace.jobs.begin()) {
    result_.skipped = trace.skipped;
  }

  Replay run(std::atomic<std::uint64_t>& progress) && {
    for (now_ = next_moment(); now_ != kNever; now_ = next_moment()) {
      for (; next_end() <= now_; endings_.pop()) end(endings_.top().second, Ending::exited);
      for (; next_ != trace_.jobs.end() && next_->submitted <= now_; ++next_, ++progress) arrive(*next_);
      decide();
      take_forecasts();
    }
    if (const auto stuck = std::erase_if(result_.fates, [](const Fate& each) { return each.end == kNever; }))
      result_.skipped[Skip::never_started] = stuck;
    return std::move(result_);
  }

 private:
  using Due = std::pair<Instant, RunId>;

  [[nodiscard]] Fate& fate(JobId id) { return result_.fates[number(id) - 1]; }
  [[nodiscard]] Instant next_end() const { return endings_.empty() ? kNever : endings_.top().first; }

  [[nodiscard]] Instant next_moment() const {
    const Instant event = std::min(next_end(), next_ == trace_.jobs.end() ? kNever : next_->submitted);
    if (core_->census().pending_tasks == 0 && endings_.empty()) return event;
    const Instant wake = std::max(now_, core_->next_wake().value_or(kNever));
    return wake < event && (!endings_.empty() || wake < last_event_ + kLongestStandstill) ? wake : event;
  }

  void arrive(const TraceJob& job) {
    last_event_ = now_;
    const auto submitted = submit(*core_, scenario_, trace_, job);
    if (!submitted) {
      ++result_.skipped[submitted.error().skip];
      if (const auto& why = submitted.error().why) result_.refusals.try_emplace(why->cause, *why);
      return;
    }
    if (submitted->was_changed) ++result_.changed_on_advice;
    result_.fates.push_back({&job, kNever, kNever, now_, {now_, now_}});
    newcomers_.insert(newcomers_.end(), submitted->id);
  }

  // A run that was stopped is still among the endings.
  void end(RunId run, Ending ending) {
    const JobPtr job = core_->job(run.job);
    if (!job || job->run_id() != run || !job->run || job->settled()) return;
    last_event_ = now_;
    if (job->state == JobState::preempted) ++result_.preemptions;
    fate(run.job).end = job->outcome && job->outcome->requeue ? kNever : now_;
    for (const std::string& node : job->run->busy_nodes)
      core_->hear(now_, {node, report::RunEnded{run, now_, ending}});
  }

  void decide() {
    for (bool again = true; again;) {
      again = false;
      for (const Order& order : core_->advance(now_).orders) {
        const auto* launch = std::get_if<order::Launch>(&order.body);
        if (launch != nullptr && order.node == launch->job.run->placement.front().node) begin(order.run);
        const auto* control = std::get_if<order::Control>(&order.body);
        if (control == nullptr || !control->stop) continue;
        end(order.run, Ending::stopped);
        again = true;
      }
      again = again || core_->next_wake().value_or(kNever) <= now_;
    }
  }

  void begin(RunId run) {
    Fate& own = fate(run.job);
    own.start = now_;
    endings_.emplace(now_ + own.job->run, run);
    newcomers_.erase(run.job);
  }

  void take_forecasts() {
    const std::set<JobId> waiting = std::exchange(newcomers_, {});
    unforeseen_ += waiting.size();
    if (waiting.empty() ||
        forecast_looks_ > kLooksForForecasts + (kFurtherLooksForEachJob * result_.fates.size()))
      return;
    const double weight =
        static_cast<double>(std::exchange(unforeseen_, 0)) / static_cast<double>(waiting.size());
    for (const JobId id : waiting) fate(id).forecast_weight = weight;
    const std::uint64_t before = core_->nodes().looks();
    for (const auto& [id, start] : core_->foresee(now_, waiting).starts) {
      fate(id).forecast = start.likely;
      fate(id).range = start.range;
    }
    forecast_looks_ += core_->nodes().looks() - before;
  }

  const Trace& trace_;
  const Scenario& scenario_;
  std::unique_ptr<core::Core> core_;
  std::vector<TraceJob>::const_iterator next_;
  Instant now_;
  Instant last_event_;
  std::priority_queue<Due, std::vector<Due>, std::greater<>> endings_;
  std::set<JobId> newcomers_;
  std::uint64_t forecast_looks_ = 0;
  std::uint64_t unforeseen_ = 0;  // since the last that was
  Replay result_;
};

}  // namespace

Replay replay(const Trace& trace, const Scenario& scenario, std::atomic<std::uint64_t>& progress) {
  return Replayer{trace, scenario}.run(progress);
}

}  // namespace allot::sim
