#include "core/admit/admission.h"

#include "base/text/repeats.h"
#include "core/admit/names.h"
#include "core/admit/verdict.h"
#include "core/admit/well_formed.h"
#include "core/policy/access.h"
#include "model/hosts/job_paths.h"
#include "model/hosts/rules.h"

namespace allot::core {
namespace {

constexpr std::size_t kMostAlternatives = 4;
constexpr std::size_t kMostTrials = 128;  // in the search for them
constexpr Minutes kUsualSwitchWait{5};

using Judgement = Result<Admitted, Refusal>;

tl::unexpected<Refusal> refuse(Rejection rejection) {
  return tl::make_unexpected(Refusal{{std::move(rejection)}});
}

std::string default_partition(const Site& site, const JobRequest& request) {
  const Reservation* reservation = named(site.reservations, request.reservation);
  if (reservation != nullptr && named(site.partitions, reservation->partition) != nullptr)
    return reservation->partition;
  return site.default_partition().name;
}

// The defaults that depend on neither the owner nor the partition.
void complete(JobRequest& request, const Site& site) {
  if (request.partitions.empty()) request.partitions = {default_partition(site, request)};
  if (std::exchange(request.requeue_left_to_site, false)) request.requeue = site.requeue_by_default;
  if (request.kind != JobKind::batch) request.requeue = false;
  if (request.resources.gpus && request.resources.gpus->count == 0) request.resources.gpus.reset();
  if (!request.resources.switches) request.switch_wait.reset();
  if (request.resources.switches && !request.switch_wait) request.switch_wait = kUsualSwitchWait;
  drop_repeats(request.partitions);
  drop_repeats(request.resources.required_nodes);
  drop_repeats(request.resources.excluded_nodes);
}

// All that is judged without a look at the owner or the nodes.
Result<void, Refusal> prepare(JobRequest& request, const Ground& ground, Instant now) {
  complete(request, ground.site());
  if (auto fault = fault_in(request)) return refuse(std::move(*fault));
  ALLOT_TRY(check_names(ground, request));
  request.resources.file_systems = file_systems_needed(host_rules_of(ground.site()), request);
  if (misses_deadline(request, std::max(now, request.begin.value_or(now)))) return refuse({Cause::deadline});
  return {};
}

// Admits one owner's job, and variations of it.
class Gate {
 public:
  Gate(const Ground& ground, UserId owner, Instant now, const std::optional<Readmission>& again)
      : ground_(ground),
        owner_(ground.people[owner]),
        now_(now),
        again_(again),
        access_(*ground.rules, owner_, ground.site().is_administrator(owner), now) {}

  [[nodiscard]] Judgement admit(Submission submission, Advice advice) const {
    ALLOT_TRY(settle_account_and_qos(submission.request));
    std::optional<Judgement> first;
    std::vector<std::string> willing;
    for (const std::string& name : submission.request.partitions) {
      Judgement judgement =
          fit_to(ground_, owner_, submission, name, standing_in(name), now_, first ? Advice::none : advice);
      if (judgement) willing.push_back(name);
      if (!first || (judgement && !*first)) first = std::move(judgement);
    }
    if (!*first) return std::move(*first);
    Submission& admitted = (*first)->submission;
    admitted.request.partitions = std::move(willing);
    if (auto full = too_many_submitted(admitted)) return refuse(std::move(*full));
    return std::move(*first);
  }

  [[nodiscard]] std::vector<Alternative> alternatives(const Submission& refused) const {
    std::vector<Alternative> found;
    for (const Alternative& each : variations(refused.request)) {
      const auto is_implied = [&](const Alternative& simpler) {
        return (simpler.partition.empty() || simpler.partition == each.partition) &&
               (simpler.qos.empty() || simpler.qos == each.qos) &&
               (simpler.account.empty() || simpler.account == each.account);
      };
      if (std::any_of(found.begin(), found.end(), is_implied)) continue;
      Submission varied = refused;
      if (!each.partition.empty()) varied.request.partitions = {each.partition};
      if (!each.qos.empty()) varied.request.qos = each.qos;
      if (!each.account.empty()) varied.request.account = each.account;
      if (admit(std::move(varied), Advice::none)) found.push_back(each);
      if (found.size() == kMostAlternatives) break;
    }
    return found;
  }

  [[nodiscard]] std::optional<Rejection> why_not_again() const {
    const Submission& submission = *again_->job.submission;
    const auto account = access_.account(submission.request.account, submission.request.qos);
    const auto qos = account ? access_.qos(submission.request.qos, submission.request.account) : account;
    return qos ? too_many_submitted(submission) : qos.error().rejections.front();
  }

 private:
  [[nodiscard]] Standing standing_in(const std::string& partition) const {
    return again_ && lists(again_->job.request().partitions, partition) ? Standing::waiting_there
                                                                        : Standing::arriving;
  }

  [[nodiscard]] Result<void, Refusal> settle_account_and_qos(JobRequest& request) const {
    const Rules& rules = *ground_.rules;
    const bool any_will_do = again_ && again_->by_administrator;
    const bool same_account = again_ && request.account == again_->job.request().account &&
                              (any_will_do || !grows(again_->job.request(), request));
    if (const Account* given = any_will_do ? rules.account(request.account) : nullptr) {
      request.account = given->name;
    } else if (!same_account) {
      auto account = access_.account(request.account, request.qos);
      ALLOT_TRY(account);
      request.account = std::move(*account);
    }
    if (const Qos* given = any_will_do ? rules.qos(request.qos) : nullptr) {
      request.qos = given->name;
    } else if (!same_account || request.qos != again_->job.request().qos) {
      auto qos = access_.qos(request.qos, request.account);
      ALLOT_TRY(qos);
      request.qos = std::move(*qos);
    }
    return {};
  }

  [[nodiscard]] std::optional<Rejection> too_many_submitted(const Submission& submission) const {
    const Rules& rules = *ground_.rules;
    const JobRequest& request = submission.request;
    std::uint64_t jobs = request.array ? request.array->tasks.size() : 1;
    std::vector<TallyKey> counted;
    if (again_) {
      const Job& job = again_->job;
      jobs = task_count(job);
      if (counts_as_submitted(job)) counted = tallies_of(rules, *job.submission, job.request().partitions);
    }
    for (const std::string& name : request.partitions) {
      const Partition* partition = rules.partition(name);
      if (partition == nullptr) continue;
      for (const Cap& cap : caps_of(rules, owner_, submission, *partition)) {
        if (cap.limit.measure != LimitName::Measure::submitted_jobs) continue;
        if (std::find(counted.begin(), counted.end(), *cap.tally) != counted.end()) continue;
        const std::uint64_t used = ground_.tallies.submitted(*cap.tally);
        if (used + jobs > cap.allowed) return cap.rejection(jobs, used);
      }
    }
    return std::nullopt;
  }

  // The least change first.
  [[nodiscard]] std::vector<Alternative> variations(const JobRequest& request) const {
    std::vector<Alternative> all;
    const auto add = [&](Alternative each) {
      if (all.size() < kMostTrials) all.push_back(std::move(each));
    };
    const auto own = access_.account(request.account, request.qos);
    const auto own_qos = own ? access_.usable_qos(*own) : std::vector<std::string>{};
    const auto accounts = access_.usable_accounts();
    const auto& partitions = ground_.site().partitions;
    for (const std::string& qos : own_qos) add({.qos = qos});
    for (const Partition& partition : partitions) add({.partition = partition.name});
    for (const std::string& account : accounts) add({.account = account});
    for (const std::string& account : accounts) {
      for (const std::string& qos : access_.usable_qos(account)) add({.qos = qos, .account = account});
    }
    for (const Partition& partition : partitions) {
      for (const std::string& qos : own_qos) add({.partition = partition.name, .qos = qos});
    }
    return all;
  }

  const Ground& ground_;
  Person owner_;
  Instant now_;
  const std::optional<Readmission>& again_;
  Access access_;
};

}  // namespace

bool is_resized(const JobRequest& before, const JobRequest& after) {
  return after.resources != before.resources || after.licences != before.licences;
}

bool grows(const JobRequest& before, const JobRequest& after) {
  return is_resized(before, after) ||
         after.time_limit.value_or(Minutes::max()) > before.time_limit.value_or(Minutes::max());
}

std::optional<Rejection> why_not_requeue(const Ground& ground, const Job& job, Instant now) {
  const std::optional<Readmission> again{{job}};
  return Gate{ground, job.user(), now, again}.why_not_again();
}

Instant latest_start(const JobRequest& request) {
  return *request.deadline - request.time_min.value_or(request.time_limit.value_or(Minutes{0}));
}

bool misses_deadline(const JobRequest& request, Instant start) {
  return request.deadline && start > latest_start(request);
}

Judgement admit(const Ground& ground, Submission submission, Instant now,
                const std::optional<Readmission>& again) {
  JobRequest& request = submission.request;
  ALLOT_TRY(prepare(request, ground, now));

  const Gate gate{ground, submission.owner.user, now, again};
  Judgement judgement = gate.admit(submission, Advice::nearest);
  if (judgement || again) return judgement;
  Refusal& refusal = judgement.error();
  if (refusal.choices.empty() || refusal.rejections.front().cause == Cause::path_not_mounted)
    refusal.alternatives = gate.alternatives(submission);
  if (!refusal.nearest) return judgement;
  // Lowering what did not fit the nodes may still leave it over a limit of its QOS.
  request = *refusal.nearest;
  if (!gate.admit(std::move(submission), Advice::none)) refusal.nearest.reset();
  return judgement;
}

Judgement admit_without_advice(const Ground& ground, Submission submission, Instant now) {
  ALLOT_TRY(prepare(submission.request, ground, now));
  const std::optional<Readmission> first_time;
  const Gate gate{ground, submission.owner.user, now, first_time};
  return gate.admit(std::move(submission), Advice::none);
}

}  // namespace allot::core
