#include "overview/ledger.h"

#include <algorithm>
#include <numeric>

namespace allot::overview {
namespace {

using std::chrono::days;
using std::chrono::local_days;

constexpr std::size_t kVisitsKept = 100;
constexpr std::size_t kWastersShown = 20;
constexpr std::size_t kAccountsShown = 6;
constexpr days kWasteSpan{7};

double in_hours(Millis span) { return std::chrono::duration<double, std::ratio<3600>>{span}.count(); }

local_days day_of(Instant time, const Calendar& calendar) {
  return std::chrono::floor<days>(calendar.local(time));
}

double billed_hours(const Job& job, Instant now) {
  const Run& run = *job.run;
  const Instant until = job.outcome ? job.outcome->time : run.suspended_at.value_or(now);
  const std::uint64_t rate = run.billing ? *run.billing : totals(run.placement).cpus;
  return job.configuring() ? 0 : static_cast<double>(rate) * in_hours(until - run.start - run.suspended_for);
}

// A run that needed all of its memory, or all of its GPUs, has not wasted the CPUs that came with them.
double wasted_hours(const Job& job) {
  const Efficiency used = *efficiency_of(job);
  const bool has_gpus = totals(job.run->placement).gpus > 0;
  if (!used.cpu || (has_gpus && !used.gpu)) return 0;
  const double most = std::max({*used.cpu, used.memory.value_or(0), used.gpu.value_or(0)});
  return billed_hours(job, job.outcome->time) * (1 - most);
}

std::vector<AccountHours> largest(std::map<std::string, std::vector<double>> hours) {
  std::multimap<double, AccountHours, std::greater<>> by_size;
  for (auto& [name, each] : hours) {
    const double sum = std::accumulate(each.begin(), each.end(), 0.0);
    by_size.emplace(sum, AccountHours{name, std::move(each)});
  }
  std::vector<AccountHours> accounts;
  for (auto& [sum, account] : by_size) {
    if (accounts.size() < kAccountsShown) accounts.push_back(std::move(account));
  }
  return accounts;
}

}  // namespace

// Evenly over its stay, since it is not known when it was suspended.
void Ledger::bill(Days& days_billed, const Job& job, const Calendar& calendar, Instant now) {
  const double hours = billed_hours(job, now);
  const Instant end = job.outcome ? job.outcome->time : now;
  if (hours <= 0) return;
  for (Instant from = std::max(job.run->start, end - kLedgerSpan - days{1}); from < end;) {
    const local_days date = day_of(from, calendar);
    const Instant until = std::clamp(calendar.instant(date + days{1}), from + Millis{1}, end);
    const double part = hours * in_hours(until - from) / in_hours(end - job.run->start);
    Day& day = days_billed[date];
    day.by_account[job.request().account] += part;
    day.by_user[job.user()] += part;
    from = until;
  }
}

void Ledger::note_visits(const Job& job) {
  const Visit visit{job.outcome->time, job.run_id()};
  for (const Share& share : job.run->placement) {
    std::deque<Visit>& visits = visits_[share.node];
    visits.insert(std::ranges::upper_bound(visits, visit.end, {}, &Visit::end), visit);
    if (visits.size() > kVisitsKept) visits.pop_front();
  }
}

void Ledger::enter(const JobPtr& job, const Calendar& calendar) {
  if (!job->run) return;
  note_visits(*job);
  bill(days_, *job, calendar, job->outcome->time);
  const local_days date = day_of(job->outcome->time, calendar);
  auto& wasters = days_[date].wasters;
  if (const double hours = wasted_hours(*job); hours > 0) wasters.emplace(hours, job);
  if (wasters.size() > kWastersShown) wasters.erase(wasters.begin());
  days_.erase(days_.begin(), days_.lower_bound(date - kLedgerSpan));
}

Billing Ledger::billing(UserId user, const Queue& queue, const Calendar& calendar, Instant now) const {
  const auto count = static_cast<std::size_t>(kLedgerSpan.count());
  const local_days first = day_of(now, calendar) - kLedgerSpan + days{1};
  Billing billing{.own_hours = std::vector<double>(count)};
  for (days after{0}; after < kLedgerSpan; ++after) billing.days.push_back(calendar.instant(first + after));
  Days running;
  for (const auto& [key, job] : queue.running()) bill(running, *job, calendar, now);
  std::map<std::string, std::vector<double>> accounts;
  for (const Days* each : {&days_, &std::as_const(running)}) {
    for (auto day = each->lower_bound(first); day != each->lower_bound(first + kLedgerSpan); ++day) {
      const auto at = static_cast<std::size_t>((day->first - first).count());
      for (const auto& [account, hours] : day->second.by_account)
        accounts.try_emplace(account, count).first->second[at] += hours;
      if (const auto own = day->second.by_user.find(user); own != day->second.by_user.end())
        billing.own_hours[at] += own->second;
    }
  }
  billing.accounts = largest(std::move(accounts));
  return billing;
}

std::vector<Waste> Ledger::waste(const Informant& informant, Instant now) const {
  std::multimap<double, const Job*, std::greater<>> worst;
  for (const auto& [date, day] : days_) {
    for (const auto& [hours, job] : day.wasters) {
      if (job->outcome->time >= now - kWasteSpan) worst.emplace(hours, job.get());
    }
  }
  std::vector<Waste> list;
  for (const auto& [hours, job] : worst) {
    if (list.size() < kWastersShown) list.push_back({line_of(*job, informant), hours});
  }
  return list;
}

std::vector<Visit> Ledger::visits(const std::string& node, Instant since) const {
  const auto found = visits_.find(node);
  if (found == visits_.end()) return {};
  const auto first = std::ranges::lower_bound(found->second, since, {}, &Visit::end);
  return {found->second.rbegin(), std::make_reverse_iterator(first)};
}

}  // namespace allot::overview
