// The rules that Slurm lacks, and that its limits and QOS can stand in for.
#include <fmt/core.h>

#include <span>

#include "base/text/repeats.h"
#include "base/text/shell.h"
#include "base/text/strings.h"
#include "core/policy/access.h"
#include "slurm/export/translation.h"

namespace allot::slurm::exporting {
namespace {

// Site::memberships is in order of user.
std::span<Membership> memberships_of(Site& site, const std::string& user) {
  const auto found = std::ranges::equal_range(site.memberships, user, {}, &Membership::name);
  return {found.begin(), found.end()};
}

void lower_to(Quantities& limits, const Resource& resource, std::uint64_t most) {
  set_count(limits, resource, std::min(most, count_of(limits, resource).value_or(most)));
}

bool overlap(const Quantities& a, const Quantities& b) {
  return std::ranges::any_of(a, [&](const Quantity& each) { return count_of(b, each.resource).has_value(); });
}

bool overlap(const Allowance& a, const Allowance& b) {
  return (a.running_jobs && b.running_jobs) || (a.submitted_jobs && b.submitted_jobs) ||
         overlap(a.resources, b.resources);
}

bool overlap(const Limits& a, const Limits& b) {
  return (a.time && b.time) || overlap(a.per_job, b.per_job) || overlap(a.per_user, b.per_user) ||
         overlap(a.per_account, b.per_account) || overlap(a.total, b.total);
}

// The names of the accounts for which, or for whose members, `test` holds.
template <class Test>
std::vector<std::string> accounts_where(const Site& site, Test test) {
  std::vector<std::string> names;
  for (const Account& each : site.accounts) {
    if (test(each.entitlement.limits)) names.push_back(each.name);
  }
  for (const Membership& each : site.memberships) {
    if (test(each.entitlement.limits)) names.push_back(each.account);
  }
  drop_repeats(names);
  return names;
}

// An association has no MaxTRESPU, but a user's own GrpTRES comes to the same.
void spread_per_user_resources(Translation& work) {
  const auto has_some = [](const Limits& limits) { return !limits.per_user.resources.empty(); };
  for (const std::string& account : accounts_where(work.site, has_some)) {
    work.notes.push_back(
        {Topic::per_user_resources,
         {"accounts", account, "per_user"},
         fmt::format(
             "Slurm's accounts cannot limit the resources of each user. In {} and beneath it, each "
             "member has such a limit as their own GrpTRES, and a QOS's per_user does not replace it.",
             account),
         "Give each new member the same GrpTRES."});
  }
  for (Membership& member : work.site.memberships) {
    Limits& limits = member.entitlement.limits;
    Quantities most = std::exchange(limits.per_user.resources, {});
    for (const Account* above : work.rules.lineage(member.account)) {
      for (const auto& [resource, count] : above->entitlement.limits.per_user.resources)
        set_count(most, resource, count_of(most, resource).value_or(count));
    }
    for (const auto& [resource, count] : most) lower_to(limits.total.resources, resource, count);
  }
  for (Account& each : work.site.accounts) each.entitlement.limits.per_user.resources.clear();
}

void restrict_licence(Translation& work, const Licence& licence) {
  const Resource resource{Resource::Kind::licence, licence.name};
  const auto is_denied = [&](const std::string& account) {
    return !work.rules.is_within(account, licence.accounts);
  };
  // A limit on one of these would also reach the accounts that may use the licence.
  std::set<std::string> above_allowed;
  for (const std::string& allowed : licence.accounts) {
    for (const Account* each : work.rules.lineage(allowed)) above_allowed.insert(each->name);
  }
  for (Account& each : work.site.accounts) {
    if (is_denied(each.name) && !above_allowed.contains(each.name) && above_allowed.contains(each.parent))
      lower_to(each.entitlement.limits.total.resources, resource, 0);
  }
  for (Membership& each : work.site.memberships) {
    if (is_denied(each.account) && above_allowed.contains(each.account) && each.name != kRootAccount)
      lower_to(each.entitlement.limits.total.resources, resource, 0);
  }
  work.notes.push_back(
      {Topic::licence_accounts,
       {"licences", licence.name, "accounts"},
       fmt::format("Slurm cannot keep licence {} for {}. The other accounts have a limit of 0 on it instead, "
                   "which a new account will lack.",
                   licence.name, some_of(licence.accounts)),
       fmt::format("Give each new account that may not use it GrpTRES=license/{}=0.", licence.name)});
}

void block(Translation& work, const User& user) {
  // A QOS's GrpSubmitJobs would replace the user's, so then only the lack of an association keeps them out.
  const bool removed = std::ranges::any_of(
      work.site.qos, [](const Qos& each) { return each.limits.total.submitted_jobs.has_value(); });
  for (Membership& each : memberships_of(work.site, user.name)) {
    each.entitlement.limits.total.running_jobs = 0;
    each.entitlement.limits.total.submitted_jobs = 0;
  }
  if (removed)
    std::erase_if(work.site.memberships, [&](const Membership& each) { return each.name == user.name; });
  work.notes.push_back(
      {Topic::blocked_user,
       {"users", user.name, "blocked"},
       fmt::format("Slurm cannot block a user. {} {} instead, and is not told the reason.", user.name,
                   removed ? "is in no account" : "has GrpJobs=0 and GrpSubmitJobs=0"),
       removed
           ? "To lift the block, add them to their accounts."
           : fmt::format("To lift the block, run `sacctmgr modify user {} set GrpJobs=-1 GrpSubmitJobs=-1`.",
                         shell_word(user.name))});
}

void replace_limits(Limits& limits, const Limits& by) {
  if (by.time) limits.time = by.time;
  if (by.per_user.running_jobs) limits.per_user.running_jobs = by.per_user.running_jobs;
  if (by.per_user.submitted_jobs) limits.per_user.submitted_jobs = by.per_user.submitted_jobs;
  for (const auto& [resource, count] : by.per_job) set_count(limits.per_job, resource, count);
  for (const auto& [resource, count] : by.per_user.resources)
    set_count(limits.per_user.resources, resource, count);
}

// A copy of `usual` with the user's exception, which every list that has `usual` has too. Returns its name.
std::string add_own_qos(Site& site, const Qos& usual, const User& user) {
  Qos own = usual;
  own.name = usual.name + '-' + to_lower(user.name);
  std::ranges::replace_if(
      own.name, [](char c) { return std::isalnum(static_cast<unsigned char>(c)) == 0; }, '-');
  while (named(site.qos, own.name) != nullptr) own.name += '_';
  own.description = fmt::format("{} with the exception for {}", usual.name, user.name);
  replace_limits(own.limits, user.exception);
  own.over_partition_time |= user.exception.time.has_value();
  own.over_partition_nodes |= count_of(user.exception.per_job, {Resource::Kind::node}).has_value();

  const auto add_beside = [&](std::vector<std::string>& names) {
    if (core::lists(names, usual.name)) names.push_back(own.name);
  };
  for (Qos& each : site.qos) add_beside(each.preempts);
  for (Partition& each : site.partitions) {
    add_beside(each.allow_qos);
    add_beside(each.deny_qos);
  }
  site.qos.push_back(own);
  return own.name;
}

// Returns the QOS that were made for it.
std::vector<std::string> grant_exception(Translation& work, const User& user) {
  const Person stranger{.user = UserId{1}};
  const core::Access access{work.rules, stranger, false, work.origin.now};
  std::map<std::string, std::string> own;  // by the QOS that each stands in for
  std::vector<std::string> made;
  for (Membership& member : memberships_of(work.site, user.name)) {
    Entitlement& given = member.entitlement;
    if (given.qos.empty()) given.qos = access.usable_qos(member.account);
    if (given.default_qos.empty())
      given.default_qos = access.qos("", member.account).value_or(given.qos.front());
    std::string& name = own[given.default_qos];
    if (name.empty()) {
      name = add_own_qos(work.site, *work.rules.qos(given.default_qos), user);
      made.push_back(name);
    }
    given.qos.push_back(name);
    given.default_qos = name;
  }
  return made;
}

void translate_exception(Translation& work, const User& user) {
  Note note{.topic = Topic::exception, .key = {"users", user.name, "exception"}};
  const bool expired = work.origin.now >= user.exception_until.value_or(Instant::max());
  const auto made = expired ? std::vector<std::string>{} : grant_exception(work, user);
  if (made.empty()) {
    note.difference = fmt::format("The exception for {} is left out, since {}.", user.name,
                                  expired ? "it has ended" : "they are in no account today");
    note.remedy = "If it is needed after all, mend that and export again.";
  } else {
    note.difference = fmt::format(
        "Slurm has no exceptions. {} has a default QOS of their own instead, {}. It never expires, counts "
        "its "
        "totals apart, and does not reach a job that names another QOS.",
        user.name, some_of(made));
    note.remedy =
        fmt::format("{}, give them their usual default QOS again, and delete that one.",
                    user.exception_until ? "At " + clock_text(work, *user.exception_until) : "To end it");
  }
  work.notes.push_back(std::move(note));
}

// Where allot holds a job to two limits of one kind, Slurm goes by the first alone.
void note_replaced_limits(Translation& work) {
  const Site& site = work.site;
  for (const Qos& qos : site.qos) {
    const auto accounts =
        accounts_where(site, [&](const Limits& limits) { return overlap(qos.limits.total, limits.total); });
    if (accounts.empty()) continue;
    work.notes.push_back(
        {Topic::overlapping_totals,
         {"qos", qos.name, "total"},
         fmt::format("Under Slurm, a total of QOS {} replaces the same total of {} for its jobs.", qos.name,
                     some_of(accounts)),
         "If both must hold, put the QOS's limit on the accounts, or make it per_account."});
  }
  for (const Partition& partition : site.partitions) {
    const Qos* own = named(site.qos, partition.qos);
    if (own == nullptr) continue;
    auto replaced = accounts_where(site, [&](const Limits& limits) { return overlap(own->limits, limits); });
    for (std::string& name : replaced) name.insert(0, "account ");
    for (const Qos& each : site.qos) {
      if (&each != own && overlap(own->limits, each.limits)) replaced.push_back("QOS " + each.name);
    }
    if (replaced.empty()) continue;
    work.notes.push_back(
        {Topic::partition_qos,
         {"partitions", partition.name, "qos"},
         fmt::format("In partition {}, Slurm lets a limit of QOS {} replace the same limit of {}, "
                     "even a stricter one.",
                     partition.name, own->name, some_of(replaced)),
         "Give a QOS whose limits are to count instead the flag OverPartQOS."});
  }
}

void note_gpu_models(Translation& work) {
  const auto names_a_model = [](const Limits& limits) {
    const auto is_model = [](const Quantity& each) {
      return each.resource.kind == Resource::Kind::gpu && !each.resource.name.empty();
    };
    return std::ranges::any_of(limits.per_job, is_model) ||
           std::ranges::any_of(limits.per_user.resources, is_model) ||
           std::ranges::any_of(limits.per_account.resources, is_model) ||
           std::ranges::any_of(limits.total.resources, is_model);
  };
  const auto note = [&](const char* table, const char* kind, const std::string& name) {
    work.notes.push_back(
        {Topic::gpu_models,
         {table, name},
         fmt::format("Slurm holds a job to the limits of {} {} on a model of GPU only if the job "
                     "names that model.",
                     kind, name),
         "Limit GPUs of any model as well, or give each model a partition with a QOS."});
  };
  for (const Qos& each : work.site.qos) {
    if (names_a_model(each.limits)) note("qos", "QOS", each.name);
  }
  for (const std::string& name : accounts_where(work.site, names_a_model)) note("accounts", "account", name);
}

}  // namespace

void translate_limits(Translation& work) {
  spread_per_user_resources(work);
  for (const Licence& each : work.rules.site().licences) {
    if (!each.accounts.empty()) restrict_licence(work, each);
  }
  for (const User& user : work.rules.site().users) {
    const Limits& own = user.exception;
    if (own.time || !own.per_job.empty() || core::is_limited(own.per_user)) translate_exception(work, user);
    if (user.blocked) block(work, user);
  }
  note_replaced_limits(work);
  note_gpu_models(work);
}

}  // namespace allot::slurm::exporting
