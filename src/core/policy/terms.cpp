#include "core/policy/terms.h"

#include <cmath>

#include "model/site/occurrences.h"

namespace allot::core {
namespace {

using Kind = Resource::Kind;
using Checked = Result<void, Rejection>;

tl::unexpected<Rejection> refuse(Cause cause, std::string_view subject) {
  return tl::make_unexpected(Rejection{.cause = cause, .subject = std::string(subject)});
}

bool is_in_any(const Person& person, const std::vector<std::string>& groups) {
  return std::any_of(groups.begin(), groups.end(),
                     [&](const std::string& each) { return lists(person.groups, each); });
}

// A job would otherwise escape the limits of an account or a QOS that the site file has dropped or renamed.
Checked check_still_declared(const Rules& rules, const JobRequest& request) {
  const Site& site = rules.site();
  if (site.file.empty()) return {};
  if (site.accounts.size() > 1 && !request.account.empty() && rules.account(request.account) == nullptr)
    return refuse(Cause::unknown_account, request.account);
  if (site.qos.size() > 1 && rules.qos(request.qos) == nullptr)
    return refuse(Cause::unknown_qos, request.qos);
  return {};
}

Checked check_access(const Rules& rules, const Person& owner, const JobRequest& request,
                     const Partition& partition) {
  if (!partition.allow_groups.empty() && !is_in_any(owner, partition.allow_groups) &&
      !rules.site().is_administrator(owner.user)) {
    return refuse(Cause::partition_denies_group, partition.name);
  }
  if ((!partition.allow_accounts.empty() && !rules.is_within(request.account, partition.allow_accounts)) ||
      rules.is_within(request.account, partition.deny_accounts)) {
    return refuse(Cause::partition_denies_account, partition.name);
  }
  if ((!partition.allow_qos.empty() && !lists_in_any_case(partition.allow_qos, request.qos)) ||
      lists_in_any_case(partition.deny_qos, request.qos)) {
    return refuse(Cause::partition_denies_qos, partition.name);
  }
  return {};
}

Checked add_licences(Terms& terms, const Rules& rules, const JobRequest& request) {
  if (request.licences.empty()) return {};
  auto asked = parse_licences(request.licences);
  if (!asked) return refuse(Cause::bad_licences, asked.error().message);
  for (const Quantity& each : *asked) {
    const Licence* licence = named(rules.site().licences, each.resource.name);
    if (licence == nullptr) return refuse(Cause::unknown_licence, each.resource.name);
    if (!licence->accounts.empty() && !rules.is_within(request.account, licence->accounts)) {
      return refuse(Cause::licence_denied, licence->name);
    }
    terms.caps.push_back({{.measure = LimitName::Measure::resource, .resource = each.resource},
                          licence->name,
                          licence->count,
                          TallyKey{}});
  }
  terms.licences = std::move(*asked);
  return {};
}

bool is_for(const Reservation& reservation, const Rules& rules, const Person& owner,
            const JobRequest& request) {
  return lists(reservation.users, owner.name) ||
         lists(reservation.users, std::to_string(number(owner.user))) ||
         is_in_any(owner, reservation.groups) || rules.is_within(request.account, reservation.accounts);
}

Checked add_reservations(Terms& terms, const Rules& rules, const Person& owner, const JobRequest& request,
                         Instant now) {
  const auto& all = rules.site().reservations;
  const Reservation* own = named(all, request.reservation);
  if (!request.reservation.empty()) {
    if (own == nullptr || !next_occurrence(*own, rules.calendar(), now)) {
      return refuse(Cause::unknown_reservation, request.reservation);
    }
    if (!is_for(*own, rules, owner, request) && !rules.site().is_administrator(owner.user)) {
      return refuse(Cause::reservation_denied, own->name);
    }
    terms.reservation = own;
  }
  for (const Reservation& each : all) {
    const bool overlaid = own != nullptr && (own->maintenance || own->overlap) && !each.maintenance;
    const bool welcome = &each == own || overlaid || (each.automatic && is_for(each, rules, owner, request));
    if (!welcome && now < each.end.value_or(Instant::max())) terms.barriers.push_back(&each);
  }
  return {};
}

void add_partition_limits(Terms& terms, const Rules& rules, const Person& owner,
                          const Submission& submission) {
  const Partition& partition = *terms.partition;
  const Limits* exception = exception_for(rules, owner, submission);
  const Qos* qos = rules.qos(submission.request.qos);
  terms.bounds = {partition.min_nodes, partition.max_nodes, partition.max_memory_per_cpu_mib,
                  partition.max_memory_per_node_mib, partition.exclusive};
  if (submission.size_granted || (qos != nullptr && qos->over_partition_nodes) ||
      (exception != nullptr && count_of(exception->per_job, {Kind::node}))) {
    terms.bounds.max_nodes.reset();
  }
  const bool time_lifted = submission.time_granted || (qos != nullptr && qos->over_partition_time) ||
                           (exception != nullptr && exception->time);
  if (!time_lifted) terms.partition_time = partition.max_time;
}

}  // namespace

std::optional<Minutes> Terms::longest_time() const {
  std::optional<Minutes> longest = partition_time;
  for (const Cap& cap : caps) {
    if (cap.limit.measure != LimitName::Measure::time) continue;
    longest = std::min(longest.value_or(Minutes::max()), Minutes(cap.allowed));
  }
  return longest;
}

std::optional<Rejection> Terms::over_time(const JobRequest& request) const {
  const auto least = request.time_min ? request.time_min : request.time_limit;
  const auto longest = longest_time();
  if (!least || !longest || *least <= *longest) return std::nullopt;
  const auto asked = static_cast<std::uint64_t>(least->count());
  const auto allowed = static_cast<std::uint64_t>(longest->count());
  for (const Cap& cap : caps) {
    if (cap.limit.measure == LimitName::Measure::time && cap.allowed == allowed)
      return cap.rejection(asked, 0);
  }
  return Rejection{Cause::time_limit, Outlook::never, asked, allowed, partition->name};
}

Result<Terms, Rejection> terms_of(const Rules& rules, const Person& owner, const Submission& submission,
                                  std::string_view partition, Instant now) {
  const JobRequest& request = submission.request;
  Terms terms{.partition = rules.partition(partition)};
  if (terms.partition == nullptr) return refuse(Cause::unknown_partition, partition);
  if (const User* user = rules.user(owner.name); user != nullptr && user->blocked) {
    return refuse(Cause::user_blocked, *user->blocked);
  }
  ALLOT_TRY(check_still_declared(rules, request));
  ALLOT_TRY(check_access(rules, owner, request, *terms.partition));
  add_partition_limits(terms, rules, owner, submission);
  terms.caps = caps_of(rules, owner, submission, *terms.partition);
  ALLOT_TRY(add_licences(terms, rules, request));
  ALLOT_TRY(add_reservations(terms, rules, owner, request, now));
  return terms;
}

std::optional<Instant> end_of_switch_wait(const JobRequest& request, Instant eligible) {
  return request.switch_wait ? std::optional{eligible + *request.switch_wait} : std::nullopt;
}

std::optional<std::uint64_t> billing_of(const Partition& partition, const Quantities& held) {
  if (partition.billing.empty()) return std::nullopt;
  constexpr double kRoundingError = 1e-9;  // ten CPUs at 0.1 each make 1
  constexpr double kMost = 1e15;
  double sum = kRoundingError;
  for (const auto& [resource, each] : partition.billing) {
    sum += each * static_cast<double>(count_of(held, resource).value_or(0));
  }
  return static_cast<std::uint64_t>(std::floor(std::min(sum, kMost)));
}

Quantities quantities_of(const Totals& totals, const Quantities& licences) {
  Quantities held{
      {{Kind::cpu}, totals.cpus}, {{Kind::memory}, totals.memory_mib}, {{Kind::node}, totals.nodes}};
  if (totals.gpus > 0) held.push_back({{Kind::gpu}, totals.gpus});
  held.insert(held.end(), licences.begin(), licences.end());
  return held;
}

Quantities licences_of(const JobRequest& request) {
  return request.licences.empty() ? Quantities{} : parse_licences(request.licences).value_or(Quantities{});
}

}  // namespace allot::core
