// Answers the calls that change nothing, on threads that the scheduler never waits for.
//
// A long answer is made a part at a time, as its caller takes it, so a slow caller holds no thread.
#pragma once

#include <thread>

#include "controller/mailbox.h"
#include "controller/overview/overseer.h"
#include "controller/reading/view.h"
#include "controller/replies.h"
#include "controller/watch/gauges.h"
#include "controller/watch/recorder.h"
#include "controller/watch/statistics.h"
#include "store/history.h"

namespace allot::controller {

class Readers {
 public:
  // Refers to both, which must outlive it. Nothing is answered before start().
  Readers(View& view, Statistics& statistics)
      : view_(view), statistics_(statistics), gauges_(view), recorder_(view) {}
  ~Readers() { stop(); }

  [[nodiscard]] Result<> start(const std::string& store_path, wire::OrderSink& nodes,
                               wire::DaemonFacts facts);
  // Ends after the answers in hand. `nodes` must last until then.
  void stop();

  // Any thread may call these.
  void serve(Caller caller, wire::call::QueryQueue query);
  void serve(Caller caller, wire::call::QuerySnapshot query);
  void serve(Caller caller, wire::call::QueryHistory query);
  void serve(Caller caller, wire::call::QueryCluster query);
  void serve(Caller caller, wire::call::QueryAssociations query);
  void serve(Caller caller, wire::call::QueryPayload query);
  void serve(Caller caller, wire::call::QueryShares query);
  void serve(Caller caller, wire::call::QueryPolicyChanges query);
  void serve(Caller caller, const wire::call::Monitor& call);

 private:
  using ViewTask = std::function<void()>;
  using HistoryTask = std::function<void(store::History&)>;
  struct QueueStream;
  struct HistoryStream;

  void send_next(const std::shared_ptr<QueueStream>& stream);
  void send_next(const std::shared_ptr<HistoryStream>& stream, store::History& history);

  // One for each of wire::monitor::Query.
  void answer(Caller caller, wire::monitor::AskHistory query);
  void answer(Caller caller, wire::monitor::AskMetrics query);
  void answer(Caller caller, wire::monitor::AskDiagnosis query);
  void answer(Caller caller, overview::Question query) {
    overseer_.answer(std::move(caller), std::move(query));
  }

  View& view_;
  Statistics& statistics_;
  Gauges gauges_;  // for view_tasks_
  Recorder recorder_;
  Overseer overseer_{view_};
  wire::OrderSink* nodes_ = nullptr;
  wire::DaemonFacts facts_;
  // Apart, so that a long look into the history does not delay squeue.
  Mailbox<ViewTask> view_tasks_;
  Mailbox<HistoryTask> history_tasks_;
  std::vector<std::thread> threads_;
};

}  // namespace allot::controller
