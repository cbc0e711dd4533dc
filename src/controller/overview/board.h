// The part of the view that serves dashboards. Each change of a job costs it a few look-ups, so that no
// question has to go through the whole queue or history. It is guarded like the rest of the view.
#pragma once

#include "core/forecast/foresight.h"
#include "core/policy/rules.h"
#include "core/queue/plan.h"
#include "overview/ledger.h"
#include "wire/calls.h"

namespace allot::controller {

class Board {
 public:
  using Jobs = std::map<JobId, JobPtr>;

  // `before` is the record that it replaces in the view, or null.
  void note(const Job* before, const JobPtr& job, const Calendar& calendar);

  [[nodiscard]] const overview::Queue& queue() const { return queue_; }
  // How many tasks wait for each reason.
  [[nodiscard]] std::map<std::string, std::uint64_t> reasons(const core::Plan& plan, const Jobs& jobs) const;

  // Null unless the view has seen each of the array's tasks, or it has been remembered.
  [[nodiscard]] const overview::ArrayTally* tally_of(JobId array) const;
  // Requires: the array is over.
  void remember(JobId array, overview::ArrayTally tally);

  // It has the runs that have ended since ledger_start(). Earlier ones are in the store.
  [[nodiscard]] const overview::Ledger& ledger() const { return ledger_; }
  [[nodiscard]] Instant ledger_start() const { return ledger_start_; }
  // Does nothing unless the window ends at ledger_start(). `runs` are those that ended in it.
  void extend_ledger(Window window, const std::vector<JobPtr>& runs, const Calendar& calendar);

 private:
  void count_waiting(const Job& job, bool is_added);
  void forget_old_arrays(JobId but);

  overview::Queue queue_;
  std::map<std::string, std::uint64_t> held_;        // tasks that wait for something of their own, by reason
  std::map<core::Shape, std::uint64_t> contenders_;  // the other waiting tasks
  std::map<JobId, overview::ArrayTally> arrays_;
  overview::Ledger ledger_;
  Instant ledger_start_ = wall_clock();
};

// The view, for as long as it is held.
struct Sight {
  const std::shared_ptr<const core::Rules>& rules;
  const std::shared_ptr<const core::Plan>& plan;
  const std::shared_ptr<const core::Foresight>& foresight;
  const Board::Jobs& jobs;
  const std::vector<wire::NodeState>& nodes;
  const core::People& people;
  Board& board;
};

}  // namespace allot::controller
