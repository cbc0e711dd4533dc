// The thread that runs the core against the real clock.
//
// It works in turns. A turn takes all the inputs that have queued up, commits their effects together, and
// only then publishes the view, sends orders, begins errands, posts mail and answers callers, in that order.
// So nobody hears of a change that a crash could undo, and a caller that has its answer sees the change
// everywhere.
#pragma once

#include <thread>

#include "controller/mail/postman.h"
#include "controller/mailbox.h"
#include "controller/turn/durable_core.h"
#include "controller/turn/errands.h"
#include "controller/turn/waiters.h"

namespace allot::controller {

struct HangUp {
  std::shared_ptr<wire::ReplySink> answer;
};

using Input = std::variant<OpenCall, Report, core::ErrandResult, HangUp, Person>;

class Scheduler {
 public:
  // Refers to the view, the postman and the statistics, which must outlive it. `on_shutdown` is called on its
  // thread.
  Scheduler(DurableCore state, View& view, Postman& postman, Statistics& statistics,
            std::function<void()> on_shutdown);
  ~Scheduler() { stop(); }

  // Any thread may call this at any time.
  void post(Input input) { inbox_.post(std::move(input)); }

  // Takes the first turn before it returns. `nodes` must last until stop(). The site's commands are told of
  // `socket`.
  void start(wire::OrderSink& nodes, std::string socket);
  // Ends after the turn in hand.
  void stop();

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

  [[nodiscard]] std::optional<Instant> next_turn();
  void take_turn(std::vector<Input> inputs);
  void act_on(Committed committed);
  void give_up_turn(const Error& error);

  void take(OpenCall call);
  void take(News news) { state_.hear(now_, std::move(news)); }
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
  View& view_;
  Postman& postman_;
  Statistics& statistics_;
  std::function<void()> on_shutdown_;
  wire::OrderSink* nodes_ = nullptr;
  Mailbox<Input> inbox_;
  std::optional<Errands> errands_;
  std::thread thread_;

  Instant now_;
  std::vector<Answered> answered_;  // in this turn
  Waiters waiters_;
  std::optional<Trouble> trouble_;  // the last commit failed
  std::vector<Caller> closers_;     // waiting for the jobs to end, so that the daemon can
  Instant closing_deadline_;
};

}  // namespace allot::controller
