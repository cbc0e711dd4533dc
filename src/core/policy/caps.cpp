#include "core/policy/caps.h"

#include <algorithm>

namespace allot::core {
namespace {

using Holder = LimitName::Holder;
using Measure = LimitName::Measure;
using Scope = LimitName::Scope;

class Collector {
 public:
  explicit Collector(const Submission& submission) : submission_(submission) {}

  // Adds those of the limits on one job or one user that no earlier holder has set.
  void add_inherited(Holder holder, std::string_view name, const Limits& limits, TallyKey user_tally) {
    const std::size_t earlier = caps_.size();
    if (limits.time && !submission_.time_granted) {
      caps_.push_back(
          {{holder, Scope::per_job, Measure::time}, name, static_cast<std::uint64_t>(limits.time->count())});
    }
    for (const auto& [resource, count] : limits.per_job) {
      if (!submission_.size_granted)
        caps_.push_back({{holder, Scope::per_job, Measure::resource, resource}, name, count});
    }
    add(holder, Scope::per_user, name, limits.per_user, user_tally);
    const auto first_new = caps_.begin() + static_cast<std::ptrdiff_t>(earlier);
    const auto is_set_already = [&](const Cap& cap) {
      return std::any_of(caps_.begin(), first_new, [&](const Cap& other) {
        return other.limit ==
               LimitName{other.limit.holder, cap.limit.scope, cap.limit.measure, cap.limit.resource};
      });
    };
    caps_.erase(std::remove_if(first_new, caps_.end(), is_set_already), caps_.end());
  }

  void add(Holder holder, Scope scope, std::string_view name, const Allowance& allowance, TallyKey tally) {
    if (const auto most = allowance.submitted_jobs)
      caps_.push_back({{holder, scope, Measure::submitted_jobs}, name, *most, tally});
    if (const auto most = allowance.running_jobs)
      caps_.push_back({{holder, scope, Measure::running_jobs}, name, *most, tally});
    for (const auto& [resource, count] : allowance.resources) {
      caps_.push_back({{holder, scope, Measure::resource, resource}, name, count, tally});
    }
  }

  void add_qos(const Qos& qos, const Account* account) {
    add_inherited(Holder::qos, qos.name, qos.limits, {.qos = &qos, .user = submission_.owner.user});
    add(Holder::qos, Scope::per_account, qos.name, qos.limits.per_account, {.qos = &qos, .account = account});
    add(Holder::qos, Scope::total, qos.name, qos.limits.total, {.qos = &qos});
  }

  [[nodiscard]] std::vector<Cap>& caps() { return caps_; }

 private:
  const Submission& submission_;
  std::vector<Cap> caps_;
};

// A name that the cluster does not check must not be a way round the limits of `normal`.
const Qos& qos_of(const Rules& rules, const Submission& submission) {
  const Qos* named = rules.qos(submission.request.qos);
  return named != nullptr ? *named : *rules.qos(kNormalQos);
}

}  // namespace

Rejection Cap::rejection(std::uint64_t asked, std::uint64_t used) const {
  const Outlook outlook = asked > allowed ? Outlook::never : Outlook::not_now;
  if (is_licence_count()) {
    return {outlook == Outlook::never ? Cause::licence_count : Cause::licences_busy, outlook, asked, allowed,
            std::string(holder)};
  }
  return {Cause::policy_limit, outlook, asked, allowed, std::string(holder), limit, used};
}

const Limits* exception_for(const Rules& rules, const Person& owner, const Submission& submission) {
  const User* user = rules.user(owner.name);
  return user != nullptr && submission.time < user->exception_until.value_or(Instant::max())
             ? &user->exception
             : nullptr;
}

std::vector<Cap> caps_of(const Rules& rules, const Person& owner, const Submission& submission,
                         const Partition& partition) {
  const auto lineage = rules.lineage(submission.request.account);
  const Account* account = lineage.front();
  const TallyKey member{.account = account, .user = owner.user};
  Collector own{submission};
  if (const Limits* exception = exception_for(rules, owner, submission)) {
    own.add_inherited(Holder::exception, rules.user(owner.name)->name, *exception, {.user = owner.user});
  }
  Collector of_partition = own;  // an exception lifts these too, and nothing else does
  const auto excepted = static_cast<std::ptrdiff_t>(own.caps().size());

  const Qos& qos = qos_of(rules, submission);
  own.add_qos(qos, account);
  if (const Membership* membership = rules.membership(owner, account->name)) {
    own.add_inherited(Holder::membership, account->name, membership->entitlement.limits, member);
    own.add(Holder::membership, Scope::total, account->name, membership->entitlement.limits.total, member);
  }
  for (const Account* each : lineage) {
    own.add_inherited(Holder::account, each->name, each->entitlement.limits, member);
    own.add(Holder::account, Scope::total, each->name, each->entitlement.limits.total, {.account = each});
  }
  if (const Qos* further = rules.qos(partition.qos); further != nullptr && further != &qos) {
    of_partition.add_qos(*further, account);
    own.caps().insert(own.caps().end(), of_partition.caps().begin() + excepted, of_partition.caps().end());
  }
  return std::move(own.caps());
}

std::vector<TallyKey> tallies_of(const Rules& rules, const Submission& submission,
                                 const std::vector<std::string>& partitions) {
  const UserId user = submission.owner.user;
  const auto lineage = rules.lineage(submission.request.account);
  std::vector<TallyKey> keys;
  const auto add_if = [&](bool wanted, TallyKey key) {
    if (wanted && std::find(keys.begin(), keys.end(), key) == keys.end()) keys.push_back(key);
  };
  const auto add_qos = [&](const Qos* qos) {
    if (qos == nullptr) return;
    add_if(is_limited(qos->limits.per_user), {.qos = qos, .user = user});
    add_if(is_limited(qos->limits.per_account), {.qos = qos, .account = lineage.front()});
    add_if(is_limited(qos->limits.total), {.qos = qos});
  };
  add_qos(&qos_of(rules, submission));
  for (const std::string& name : partitions) {
    if (const Partition* partition = rules.partition(name)) add_qos(rules.qos(partition->qos));
  }
  for (const Account* each : lineage) add_if(is_limited(each->entitlement.limits.total), {.account = each});
  add_if(rules.limits_members(), {.account = lineage.front(), .user = user});
  add_if(rules.limits_members(), {.user = user});
  add_if(!submission.request.licences.empty(), {});
  return keys;
}

}  // namespace allot::core
