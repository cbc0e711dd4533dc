// Commit, then act.
//
// A turn takes all the inputs that have queued up, commits their effects together, and only then publishes
// the view, sends orders, begins errands, posts mail and answers callers, in that order. So nobody hears of a
// change that a crash could undo, and a caller that has its answer sees the change everywhere.
//
// It has no thread and is handed the time, so that the daemon and the simulation of faults both run it. One
// thread at a time may use it, but for expect().
#pragma once

#include "controller/turn/durable_core.h"
#include "controller/turn/waiters.h"

namespace allot::controller {

struct HangUp {
  std::shared_ptr<wire::ReplySink> answer;
};

using Input = std::variant<OpenCall, Report, core::ErrandResult, HangUp, Person>;

// Where the effects of a turn go, but for answers, which go to their callers.
class Outlets {
 public:
  virtual ~Outlets() = default;
  virtual void publish(ViewUpdate update) = 0;
  virtual void send(std::vector<Order> orders) = 0;
  // Its result is to come back as an input.
  virtual void run(core::Errand errand) = 0;
  virtual void mail(std::vector<Letter> letters) = 0;
  virtual void shut_down() = 0;
};

class Turns {
 public:
  // Publishes the first view. Refers to the outlets and the statistics, which must outlive it.
  Turns(DurableCore state, Outlets& outlets, Statistics& statistics);

  // Any thread must call this as it queues an input for a later turn.
  void expect(const Input& input);
  // The two halves of a turn, which must alternate. The first ends with the commit.
  void decide(Instant now, std::vector<Input> inputs);
  void act();

  // When a turn is due even with no input.
  [[nodiscard]] std::optional<Instant> next_turn();

 private:
  struct Answered {
    OpenCall call;
    wire::Reply reply;
  };
  struct Trouble {
    std::string message;
    Instant retry_at;
  };
  // A call's reply, or the job whose next change may let it have one, or neither if it has been seen to.
  using Handled = std::variant<wire::Reply, JobId, std::monostate>;

  void act_on(Committed committed);
  void send(std::vector<Order> orders);
  void give_up_turn(const Error& error);

  void take(OpenCall call);
  void take(News news);
  void take(Person person) { state_.learn(std::move(person)); }
  void take(const HangUp& hang_up);
  // The job that the call must wait for. If there is none, the call has been moved from.
  [[nodiscard]] std::optional<JobId> attempt(OpenCall& call);

  [[nodiscard]] Handled handle(const Caller& caller, wire::call::Submit& call);
  [[nodiscard]] Handled handle(const Caller& caller, const wire::call::AwaitJob& call);
  [[nodiscard]] Handled handle(const Caller& caller, const wire::call::ChangeJobs& call);
  [[nodiscard]] Handled handle(const Caller& caller, const wire::call::ChangeNodes& call);
  [[nodiscard]] Handled handle(const Caller& caller, const wire::call::CreateStep& call);
  [[nodiscard]] Handled handle(const Caller& caller, const wire::call::Shutdown& call);
  [[nodiscard]] Handled handle(const Caller& caller, wire::call::Amend& call);
  [[nodiscard]] Handled handle(const Caller& caller, Redeclare& call);
  void finish_closing();

  DurableCore state_;
  Outlets& outlets_;
  Statistics& statistics_;

  Instant now_;
  std::optional<Committed> committed_;  // and not yet acted on
  std::vector<Answered> answered_;      // in this turn
  Waiters waiters_;
  std::optional<Trouble> trouble_;  // the last commit failed
  std::vector<Caller> closers_;     // waiting for the jobs to end, so that the daemon can
  Instant closing_deadline_;

  std::mutex lost_links_mutex_;
  std::multiset<std::string> lost_links_;  // the nodes whose Silent is still queued
};

}  // namespace allot::controller
