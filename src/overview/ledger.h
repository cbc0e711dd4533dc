// What the runs of the last month add up to. Each is entered once, when it has ended, in any order.
// Its size depends on the nodes, users and accounts, and not on the jobs.
#pragma once

#include <deque>
#include <unordered_map>

#include "base/calendar.h"
#include "overview/lines.h"
#include "overview/queue.h"

namespace allot::overview {

inline constexpr std::chrono::days kLedgerSpan{30};

struct Visit {
  Instant end;
  RunId run;
};

class Ledger {
 public:
  // Requires: it is settled. One that never ran leaves no trace.
  void enter(const JobPtr& job, const Calendar& calendar);

  // Up to today, and with what the running jobs have cost so far.
  [[nodiscard]] Billing billing(UserId user, const Queue& queue, const Calendar& calendar, Instant now) const;
  // The runs of the last week that left the most billing hours unused, the worst first.
  [[nodiscard]] std::vector<Waste> waste(const Informant& informant, Instant now) const;
  // The last runs to end on that node, if they did since then, newest first.
  [[nodiscard]] std::vector<Visit> visits(const std::string& node, Instant since) const;

 private:
  struct Day {
    std::map<std::string, double> by_account;
    std::map<UserId, double> by_user;
    std::multimap<double, JobPtr> wasters;  // of those that ended on it
  };
  using Days = std::map<std::chrono::local_days, Day>;

  static void bill(Days& days, const Job& job, const Calendar& calendar, Instant now);
  void note_visits(const Job& job);

  Days days_;
  std::unordered_map<std::string, std::deque<Visit>> visits_;  // oldest first
};

}  // namespace allot::overview
