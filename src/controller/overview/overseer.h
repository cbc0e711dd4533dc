// Answers the dashboards' questions, on a thread of its own, so that they delay neither squeue nor sacct.
// It does nothing until it is asked.
#pragma once

#include <thread>

#include "controller/mailbox.h"
#include "controller/reading/view.h"
#include "controller/replies.h"
#include "overview/scene.h"
#include "store/job_lists.h"

namespace allot::controller {

class Overseer {
 public:
  // Refers to the view, which must outlive it. Nothing is answered before start().
  explicit Overseer(View& view) : view_(view) {}
  ~Overseer() { stop(); }

  void start(std::string store_path, wire::OrderSink& nodes);
  // Ends after the answer in hand. `nodes` must last until then.
  void stop();

  // Any thread may call it.
  void answer(Caller caller, overview::Question question);

 private:
  // One question, and what its answer needs besides its body.
  struct Asking {
    UserId reader{};
    Instant now = wall_clock();
    std::vector<std::string> gaps;
  };
  using Body = Result<decltype(overview::Overview::body), Rejection>;

  [[nodiscard]] Body reply(const overview::AskSite& asked, Asking& asking);
  [[nodiscard]] Body reply(const overview::AskCluster& asked, Asking& asking);
  [[nodiscard]] Body reply(const overview::AskPlan& asked, Asking& asking);
  [[nodiscard]] Body reply(const overview::AskJobs& asked, Asking& asking);
  [[nodiscard]] Body reply(const overview::AskJob& asked, Asking& asking);
  [[nodiscard]] Body reply(const overview::AskNode& asked, Asking& asking);
  [[nodiscard]] Body reply(const overview::AskUsage& asked, Asking& asking);

  // Calls back while the view is held.
  void with_scene(Instant now, const std::function<void(const overview::Scene&, const Sight&)>& use);
  // Reads some of the runs that ended before this controller started, and goes on between later questions.
  // Gives the time from which the ledger has them all.
  Instant extend_ledger();
  void require_ledger(Instant since, Asking& asking);

  View& view_;
  Mailbox<std::function<void()>> tasks_;
  // The rest is the thread's.
  std::string store_path_;
  wire::OrderSink* nodes_ = nullptr;
  std::unique_ptr<store::JobLists> lists_;
  std::optional<overview::Floor> floor_;
  bool is_extending_ = false;
  std::thread thread_;
};

}  // namespace allot::controller
