// scancel: cancels or signals jobs and steps.
//
// As in Slurm, plainly cancelling jobs by id is silent about those that are unknown or finished. With a
// filter, a signal or a step, the ids are first looked up in the queue, and one that is not there is an
// error.
#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <map>
#include <span>

#include "base/text/strings.h"
#include "cli/commands.h"
#include "cli/common/console.h"
#include "cli/common/failure_text.h"
#include "cli/scancel/settings.h"
#include "words/slurm_words.h"

namespace allot::cli {
namespace {

using scancel::Settings;

// Slurm's error number for "Access/permission denied" is 2002, of which an exit status keeps this much.
constexpr int kDeniedStatus = 210;
// Keeps each call far below the size limit of a message.
constexpr std::size_t kJobsPerCall = 20'000;

std::string id_text(const JobOrStep& id) {
  return selector_text(id.job) + (id.step ? '.' + step_text(*id.step) : "");
}

// End of input is "no".
bool confirmed(const std::string& question) {
  for (;;) {
    print(question);
    std::fflush(stdout);
    const int first = std::getchar();
    for (int c = first; c != '\n' && c != EOF;) c = std::getchar();
    if (first == 'y' || first == 'Y') return true;
    if (first == 'n' || first == 'N' || first == EOF) return false;
  }
}

class Canceller {
 public:
  explicit Canceller(Settings settings) : settings_(std::move(settings)) {}

  int run() {
    if (settings_.clusters) {
      const auto cluster = ask<wire::ClusterState>(wire::call::QueryCluster{});
      if (!cluster) return report({slurm_message(cluster.error())});
      if (!check_clusters(*settings_.clusters, cluster->site.name)) return 1;
    }
    if (is_plain()) {
      apply(settings_.ids);
      return status_;
    }
    const auto jobs = live_jobs();
    if (!jobs) {
      print_bare_error("slurm_load_jobs error: " + slurm_message(jobs.error()));
      return 1;
    }
    apply(choose_targets(*jobs));
    if (jobs->empty() && settings_.verbose && !settings_.filters_text.empty()) {
      print_error("No active jobs match ALL job filters, including: " + settings_.filters_text);
    }
    return status_;
  }

 private:
  [[nodiscard]] bool is_plain() const {
    const auto& ids = settings_.ids;
    return settings_.filters_text.empty() && !settings_.signal && !settings_.interactive &&
           settings_.scope != SignalScope::batch_shell &&
           std::none_of(ids.begin(), ids.end(), [](const JobOrStep& id) { return id.step.has_value(); });
  }

  [[nodiscard]] bool ends_jobs() const { return settings_.signal.value_or(SIGKILL) == SIGKILL; }

  [[nodiscard]] bool passes_filters(const Job& job) const {
    const JobRequest& request = job.request();
    return passes(settings_.filter, job) &&
           settings_.wckey.value_or(request.labels.wckey) == request.labels.wckey &&
           settings_.reservation.value_or(request.reservation) == request.reservation;
  }

  // Those named, whatever the filters say, or else those that pass. The waiting ones come first, so that none
  // starts in the room that the others leave.
  [[nodiscard]] Answer<std::vector<Job>> live_jobs() const {
    const bool named = !settings_.ids.empty();
    wire::call::QueryQueue query{
        .filter = named ? JobFilter{.jobs = selectors_of(settings_.ids)} : settings_.filter,
        .unsettled_only = true};
    std::vector<Job> jobs;
    ALLOT_TRY(read_queue(std::move(query), [&](wire::QueueRows& part) {
      for (wire::QueueRow& row : part.rows) {
        // One that is on its way back to the queue can still be cancelled.
        const bool is_live = !is_over(row.job.state) || row.job.outcome->requeue;
        if (is_live && (named || passes_filters(row.job))) jobs.push_back(std::move(row.job));
      }
    }));
    std::stable_partition(jobs.begin(), jobs.end(),
                          [](const Job& job) { return job.state == JobState::pending; });
    return jobs;
  }

  std::vector<JobOrStep> choose_targets(const std::vector<Job>& jobs) {
    std::vector<JobOrStep> targets;
    if (settings_.ids.empty()) {
      for (const Job& job : jobs) consider(job, {selector_for(job)}, targets);
      return targets;
    }
    std::multimap<JobId, const Job*> by_id;
    for (const Job& job : jobs) {
      by_id.emplace(job.submission->id, &job);
      if (job.id != job.submission->id) by_id.emplace(job.id, &job);
    }
    for (const JobOrStep& id : settings_.ids) {
      std::optional<Cause> problem = Cause::unknown_job;
      for (auto [entry, end] = by_id.equal_range(id.job.job); entry != end; ++entry) {
        const Job& job = *entry->second;
        if (!selects(id.job, job)) continue;
        JobOrStep target{selector_for(job), id.step};
        if (id.job.tasks) target.job.tasks = target.job.tasks->intersection(*id.job.tasks);
        const bool reachable = !passes_filters(job) || consider(job, std::move(target), targets);
        problem = reachable || !problem ? std::nullopt : std::optional{Cause::not_running};
      }
      if (problem) complain(id, *problem, 1);
    }
    return targets;
  }

  // Adds the target unless the user declines it. False if the job has no processes yet for the signal to
  // reach.
  bool consider(const Job& job, JobOrStep target, std::vector<JobOrStep>& targets) const {
    if (!job.run && (target.step || !ends_jobs())) return false;
    if (settings_.interactive &&
        !confirmed(fmt::format("{} {}_id={} name={} partition={} [y/n]? ", ends_jobs() ? "Cancel" : "Signal",
                               target.step ? "step" : "job", id_text(target), printable(job.request().name),
                               partition_text(job)))) {
      return true;
    }
    targets.push_back(std::move(target));
    return true;
  }

  void apply(const std::vector<JobOrStep>& targets) {
    std::map<std::optional<StepId>, std::vector<JobSelector>> by_step;
    for (const JobOrStep& target : targets) {
      if (settings_.verbose) announce(target);
      by_step[target.step].push_back(target.job);
    }
    for (const auto& [step, selectors] : by_step) {
      for (std::span rest{selectors}; !rest.empty();) {
        const auto some = rest.first(std::min(rest.size(), kJobsPerCall));
        rest = rest.subspan(some.size());
        if (!send({some.begin(), some.end()}, step)) return;
      }
    }
  }

  // False if the cluster did not answer.
  bool send(std::vector<JobSelector> selectors, std::optional<StepId> step) {
    const JobOrStep first{selectors.front(), step};
    const auto changed =
        ask<wire::JobsChanged>(wire::call::ChangeJobs{{.jobs = std::move(selectors)}, change_for(step)});
    if (!changed) {
      print_kill_error(first, slurm_message(changed.error()));
      status_ = std::max(status_, 1);
      return false;
    }
    for (const ChangeResult& result : changed->results) {
      if (!result.rejection) continue;
      const Cause cause = result.rejection->cause;
      if (!is_gone(cause) || cause == Cause::unknown_step) {
        complain({result.target, step}, cause, cause == Cause::access_denied ? kDeniedStatus : 1);
        if (cause == Cause::over_limit) print_error(explain(*result.rejection));
      } else if (settings_.verbose) {
        complain({result.target, step}, cause, 0);
      }
    }
    return true;
  }

  [[nodiscard]] JobChange change_for(std::optional<StepId> step) const {
    const int signal = settings_.signal.value_or(SIGKILL);
    if (step) return change::Signal{signal, SignalScope::one_step, *step};
    if (settings_.signal || settings_.scope == SignalScope::batch_shell)
      return change::Signal{signal, settings_.scope};
    return change::Cancel{};
  }

  void announce(const JobOrStep& target) const {
    std::string_view what = "job";
    if (settings_.scope == SignalScope::batch_shell) what = "batch job";
    if (settings_.scope == SignalScope::everything) what = "full job";
    if (target.step) what = "step";
    const std::string action =
        settings_.signal ? fmt::format("Signal {} to", *settings_.signal) : "Terminating";
    print_note(fmt::format("{} {} {}", action, what, id_text(target)));
  }

  static bool is_gone(Cause cause) {
    return cause == Cause::unknown_job || cause == Cause::unknown_step || cause == Cause::already_finished;
  }

  static void print_kill_error(const JobOrStep& id, std::string_view message) {
    print_error(
        fmt::format("Kill job error on job {}id {}: {}", id.step ? "step " : "", id_text(id), message));
  }

  void complain(const JobOrStep& id, Cause cause, int status) {
    if (!settings_.quiet || !is_gone(cause)) print_kill_error(id, slurm_message(cause));
    status_ = std::max(status_, status);
  }

  Settings settings_;
  int status_ = 0;
};

}  // namespace

int scancel_main(int argc, char** argv) {
  auto settings = scancel::read_settings(argc, argv);
  return settings ? Canceller(std::move(*settings)).run() : settings.error().status;
}

}  // namespace allot::cli
