// Samples the nodes into their history, and answers from that, on a thread that nothing else waits for.
//
// No fault of the history's file reaches the cluster. A damaged file is set aside and begun again. While one
// cannot be written, its samples are lost. If it cannot be opened, the history is kept in memory.
#pragma once

#include <thread>

#include "controller/mailbox.h"
#include "controller/reading/view.h"
#include "controller/replies.h"
#include "store/node_history.h"
#include "wire/monitor.h"

namespace allot::controller {

class Recorder {
 public:
  // Refers to the view, which must outlive it. Nothing is answered before start().
  explicit Recorder(View& view) : view_(view) {}
  ~Recorder() { stop(); }

  // The history is kept beside the store. `nodes` must last until stop().
  void start(const std::string& store_path, wire::OrderSink& nodes);
  void stop();

  // Any thread may call this.
  void answer(Caller caller, wire::monitor::AskHistory query);

 private:
  struct Question {
    Caller caller;
    wire::monitor::AskHistory query;
  };

  void run();
  void open();
  void set_aside(const Error& damage);
  void record(Instant now);
  [[nodiscard]] wire::Reply reply_to(const wire::monitor::AskHistory& query);

  View& view_;
  wire::OrderSink* nodes_ = nullptr;
  std::string path_;
  std::unique_ptr<store::NodeHistory> history_;  // null until the next sample, at first and after damage
  std::string trouble_;                          // of the last write, so that it is logged once
  Mailbox<Question> questions_;
  std::thread thread_;
};

}  // namespace allot::controller
