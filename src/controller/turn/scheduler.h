// The thread that takes the controller's turns, against the real clock.
#pragma once

#include <thread>

#include "controller/mail/postman.h"
#include "controller/mailbox.h"
#include "controller/turn/errands.h"
#include "controller/turn/turns.h"

namespace allot::controller {

class Scheduler final : private Outlets {
 public:
  // Refers to the view, the postman and the statistics, which must outlive it. `on_shutdown` is called on its
  // thread.
  Scheduler(DurableCore state, View& view, Postman& postman, Statistics& statistics,
            std::function<void()> on_shutdown);
  ~Scheduler() override { stop(); }

  // Any thread may call this at any time.
  void post(Input input);

  // Takes the first turn before it returns. `nodes` must last until stop(). The site's commands are told of
  // `socket`.
  void start(wire::OrderSink& nodes, std::string socket);
  // Ends after the turn in hand.
  void stop();

 private:
  void take_turn(std::vector<Input> inputs);

  void publish(ViewUpdate update) override { view_.publish(std::move(update)); }
  void send(std::vector<Order> orders) override { nodes_->send(std::move(orders)); }
  void run(core::Errand errand) override { errands_->run(std::move(errand)); }
  void mail(std::vector<Letter> letters) override;
  void shut_down() override { on_shutdown_(); }

  View& view_;
  Postman& postman_;
  Statistics& statistics_;
  std::function<void()> on_shutdown_;
  wire::OrderSink* nodes_ = nullptr;
  Turns turns_;
  Mailbox<Input> inbox_;
  std::optional<Errands> errands_;
  std::thread thread_;
};

}  // namespace allot::controller
