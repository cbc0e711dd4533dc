// What each reason for waiting means for this job.
#include <fmt/core.h>

#include "advice/prose.h"
#include "advice/why/on_slurm.h"
#include "advice/why/parts.h"
#include "base/text/hostlist.h"
#include "base/text/strings.h"
#include "model/limits.h"
#include "model/setback.h"
#include "words/refusal.h"
#include "words/slurm_words.h"

namespace allot::advice {
namespace {

using Kind = Condition::Kind;

constexpr std::size_t kConditionsShown = 5;

// Says why in `summary`, which "Job 12 " is put before.
class Explainer {
 public:
  Explainer(const Waiting& waiting, Why& answer)
      : waiting_(waiting),
        job_(waiting.job()),
        wait_(waiting.wait()),
        answer_(answer),
        selector_(selector_text(job_)) {}

  std::string summary() {
    switch (wait_.cause) {
      case Cause::resources:
      case Cause::priority: return for_its_turn();
      case Cause::dependency:
      case Cause::dependency_failed: return for_other_jobs();
      case Cause::begin_time: return for_its_time();
      case Cause::held_by_user: return held_by_user();
      case Cause::held_by_admin: return held_by_administrator();
      case Cause::array_throttle: return for_its_own_tasks();
      case Cause::nodes_unavailable: return for_absent_nodes();
      case Cause::maintenance:
      case Cause::nodes_reserved:
      case Cause::reservation_not_open: return for_a_reservation();
      case Cause::licences_busy: return for_licences();
      case Cause::path_not_mounted: return for_a_file_system();
      case Cause::policy_limit: return wait_.outlook == Outlook::not_now ? for_a_limit() : for_the_rules();
      default: return for_the_rules();
    }
  }

 private:
  void add(std::string evidence) { answer_.evidence.push_back(std::move(evidence)); }
  void add(const std::vector<std::string>& more) {
    answer_.evidence.insert(answer_.evidence.end(), more.begin(), more.end());
  }
  void offer(std::string purpose, std::string command) {
    answer_.steps.push_back({std::move(purpose), std::move(command)});
  }

  [[nodiscard]] std::string support() const {
    const std::string& contact = waiting_.snapshot.site.support;
    return contact.empty() ? "the administrators" : "the administrators (" + contact + ')';
  }

  std::string for_its_turn() {
    const auto& rivals = waiting_.rivals();
    add(node_evidence(waiting_));
    add(rival_evidence(waiting_, rivals));
    std::uint64_t ahead = 0;
    for (const core::Rival& rival : rivals) ahead += task_count(*rival.job);
    if (ahead == 0 || wait_.cause == Cause::resources)
      return ahead == 0 ? "is next in line, and waits for running jobs to make room"
                        : "waits for running jobs to make room";
    return fmt::format("waits its turn: {} {} ahead of it", counted(ahead, "job"), ahead == 1 ? "is" : "are");
  }

  [[nodiscard]] std::string state_of(const Condition& condition) const {
    std::uint64_t waiting = 0;
    const Job* running = nullptr;
    const Job* pending = nullptr;
    for (const QueueRow& row : waiting_.snapshot.jobs) {
      const auto tasks =
          condition.task ? std::optional{IndexSet::range(*condition.task, *condition.task)} : std::nullopt;
      if (!selects({condition.job, tasks}, row.job)) continue;
      (row.job.run ? running : pending) = &row.job;
      waiting += task_count(row.job);
    }
    if (waiting > 1) return "it has " + counted(waiting, "unfinished task");
    if (pending != nullptr)
      return "it is waiting itself, as " + (waiting_.hearsay != nullptr
                                                ? printable(waiting_.hearsay->reason_of(pending->id))
                                                : reason_code(*pending));
    if (running == nullptr) return "it has ended";
    return running->due()
               ? "it is running, and ends " + when_text(*running->due(), waiting_.now()) + " at the latest"
               : "it is running";
  }

  [[nodiscard]] std::string namesakes() const {
    std::vector<std::string> earlier;
    for (const QueueRow& row : waiting_.snapshot.jobs) {
      const Job& other = row.job;
      if (other.user() == job_.user() && other.request().name == job_.request().name &&
          other.submission->id < job_.submission->id)
        earlier.push_back(job_name(other));
    }
    return "With --dependency=singleton, it waits for its owner's earlier jobs of the same name: " +
           listed(earlier, kConditionsShown) + '.';
  }

  [[nodiscard]] std::string condition_text(const Condition& condition) const {
    if (condition.kind == Kind::singleton) return namesakes();
    const std::string other =
        fmt::format("{}{}", number(condition.job), condition.task ? fmt::format("_{}", *condition.task) : "");
    if (condition.failed)
      return fmt::format("Job {} had to {}, and it did not.", other,
                         condition.kind == Kind::after_not_ok ? "fail" : "succeed");
    constexpr std::array kMust{"start", "end", "succeed", "fail", "succeed, task by task"};
    const std::string delay =
        condition.delay > Minutes{0} ? ", " + span_text(condition.delay) + " before this one" : "";
    return fmt::format("Job {} must {}{}: {}.", other, kMust.at(number(condition.kind)), delay,
                       state_of(condition));
  }

  std::string for_other_jobs() {
    std::vector<Condition> conditions = job_.awaited.conditions;
    std::ranges::stable_partition(conditions, &Condition::failed);
    for (std::size_t at = 0; at < std::min(conditions.size(), kConditionsShown); ++at)
      add(condition_text(conditions[at]));
    if (conditions.size() > kConditionsShown)
      add("It has " + counted(conditions.size() - kConditionsShown, "more condition") + '.');
    if (job_.awaited.any_suffices && conditions.size() > 1) add("Any one of these is enough.");
    const bool has_failed = wait_.cause == Cause::dependency_failed;
    if (!conditions.empty() && conditions.front().kind != Kind::singleton) {
      offer(has_failed ? "To see what became of that job" : "To ask the same of that job",
            fmt::format("allot {} {}", has_failed ? "doctor" : "why", number(conditions.front().job)));
    }
    offer("To run it regardless", fmt::format("scontrol update JobId={} Dependency=", selector_));
    if (!has_failed) return "waits for other jobs, by its --dependency";
    offer("To give it up", "scancel " + selector_);
    return "waits for a dependency that can no longer be met";
  }

  std::string for_its_time() {
    const auto begin = job_.request().begin;
    if (!begin || *begin <= waiting_.now()) return "is on its way back into the queue";
    if (waiting_.hearsay != nullptr && job_.attempt > 0)
      return "was preempted or requeued, and Slurm's pause after that ends " +
             when_and_how_soon(*begin, waiting_.now());
    return "waits for the time of its --begin, which comes " + when_and_how_soon(*begin, waiting_.now());
  }

  std::string held_by_user() {
    offer("To release it", "scontrol release " + selector_);
    if (job_.wait && job_.wait->subject == kHeldBySetback) {
      add("It may have run already: look at its output before you release it.");
      return "was put on hold when the cluster's records were set back, as by a restore";
    }
    if (job_.failed_prologs < limits::kFailedPrologs)
      return "is held, by its owner or by --hold, and waits to be released";
    add("Each of those nodes was drained for it. Tell " + support() + " before you release it.");
    return fmt::format("was put on hold, since the site's prolog failed for it {} times",
                       job_.failed_prologs);
  }

  std::string held_by_administrator() {
    const bool may_release = waiting_.snapshot.site.is_administrator(waiting_.asker);
    offer(may_release ? "To release it" : "Only " + support() + " can release it, with",
          "scontrol release " + selector_);
    return "is held by an administrator, and waits to be released";
  }

  std::string for_its_own_tasks() {
    std::vector<JobPtr> running;
    for (const QueueRow& row : waiting_.snapshot.jobs) {
      if (row.job.run && row.job.submission->id == job_.submission->id)
        running.push_back(std::make_shared<const Job>(row.job));
    }
    add(holder_evidence(waiting_, std::move(running), "those places"));
    offer("To let twice as many run", fmt::format("scontrol update JobId={} ArrayTaskThrottle={}",
                                                  number(job_.submission->id), 2 * wait_.allowed));
    return fmt::format("waits for its own tasks: its --array allows {} at once (%{})", wait_.allowed,
                       wait_.allowed);
  }

  std::string for_absent_nodes() {
    add(outage_evidence(waiting_, expand_hostlist(wait_.subject).value_or(std::vector<std::string>{})));
    add(node_evidence(waiting_));
    offer("To see when they are back", "sinfo -R");
    return "needs nodes that are out of service";
  }

  std::string for_a_reservation() {
    const std::string name = printable(wait_.subject);
    if (wait_.cause != Cause::reservation_not_open) add(node_evidence(waiting_));
    if (const std::string text = reservation_evidence(waiting_, wait_.subject);
        std::ranges::count(answer_.evidence, text) == 0)
      add(text);
    if (wait_.cause == Cause::reservation_not_open)
      return "waits for its reservation, " + name + ", to begin";
    const auto limit = job_.request().time_limit;
    return fmt::format("would run into {} {}: it {}",
                       wait_.cause == Cause::maintenance ? "the maintenance" : "the reservation", name,
                       limit ? "asks for " + span_text(*limit) : "has no time limit");
  }

  std::string for_licences() {
    const auto users = waiting_.inquiry.users_of(job_.id, wait_);
    add(holder_evidence(waiting_, users, "them"));
    if (users.empty()) {
      add("No running job has them, but they are kept for a job ahead, which is to start before this one "
          "would end.");
      add(rival_evidence(waiting_, waiting_.rivals()));
    }
    return fmt::format("waits for licenses: it needs {} of the {} for {}, and too few are free", wait_.asked,
                       wait_.allowed, printable(wait_.subject));
  }

  std::string for_a_limit() {
    add(holder_evidence(waiting_, waiting_.inquiry.users_of(job_.id, wait_), "that share"));
    return "is at a limit: " + details();
  }

  std::string for_a_file_system() {
    add(mount_evidence(waiting_));
    // An srun or salloc would keep to its own folder.
    if (job_.request().kind == JobKind::batch) {
      offer("To move it, name a folder that its nodes have (and StdOut= or StdErr= likewise)",
            fmt::format("scontrol update JobId={} WorkDir=FOLDER", selector_));
    }
    return for_the_rules();
  }

  // It was accepted under other rules, or its partition has been closed since.
  std::string for_the_rules() {
    if (wait_.outlook == Outlook::not_now) {
      add("That is for " + support() + " to change.");
      return "cannot start for now: " + details();
    }
    add(waiting_.hearsay != nullptr ? "Slurm keeps such a job in the queue, and does not refuse it."
                                    : "The site's rules or nodes have changed since it was submitted.");
    offer("To give it up", "scancel " + selector_);
    return (waiting_.hearsay != nullptr ? "cannot start: " : "can no longer start: ") + details();
  }

  [[nodiscard]] std::string details() const {
    std::string text = explain(wait_);
    if (text.empty()) return std::string(slurm_message(wait_.cause));
    if (text == printable(wait_.subject) && wait_.cause != Cause::path_not_mounted)
      return fmt::format("{} ({})", slurm_message(wait_.cause), text);
    return text.starts_with("asked ") ? "it " + text : text;
  }

  const Waiting& waiting_;
  const Job& job_;
  Rejection wait_;
  Why& answer_;
  std::string selector_;
};

}  // namespace

void explain_cause(const Waiting& waiting, Why& answer) {
  answer.summary = fmt::format("Job {} {}.", job_name(waiting.job()), Explainer{waiting, answer}.summary());
  if (waiting.job().attempt > 0)
    answer.evidence.push_back("It has run " + counted(waiting.job().attempt, "time") +
                              " before, and was put back in the queue.");
}

}  // namespace allot::advice
