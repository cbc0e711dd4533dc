// The controller: the core, run against the real clock and the store, with readers beside it.
#pragma once

#include <functional>
#include <memory>

#include "base/result.h"
#include "controller/declaration.h"
#include "store/store.h"
#include "wire/links.h"

namespace allot::controller {

class Controller : public wire::CallSink, public wire::ReportSink {
 public:
  // Stores the site in place of the one that was declared before, keeping what commands made.
  // Loads the queue from the store, which is then the controller's alone, and must outlive it. Calls and
  // reports queue up until start(). `on_shutdown` is called, on any thread, when an administrator asks for
  // that. `read_site` serves `scontrol reconfigure`.
  [[nodiscard]] static Result<std::unique_ptr<Controller>> open(store::Store& store, const Site& site,
                                                                std::function<void()> on_shutdown,
                                                                SiteReader read_site = read_declaration);

  // The site's, and those that it has lost while jobs still run there.
  [[nodiscard]] virtual std::vector<std::string> node_names() = 0;
  // By its return, the reports so far have been acted on. `nodes` must last until stop().
  [[nodiscard]] virtual Result<> start(wire::OrderSink& nodes, wire::DaemonFacts facts) = 0;
  // No order is sent after this returns. Calls and reports are still accepted, and ignored.
  virtual void stop() = 0;

  // For those who take calls from other hosts. Any thread may use these; the answers are as of the last
  // commit.
  [[nodiscard]] virtual std::shared_ptr<const Site> site() = 0;
  // Null if the queue does not have it.
  [[nodiscard]] virtual JobPtr job(JobId id) = 0;
  // A job counts until the mail of its end has been made there.
  [[nodiscard]] virtual bool has_job_on(UserId user, const std::string& node) = 0;
  // As call(), but the caller keeps only the groups that this host's directory agrees with.
  virtual void call_doubting_groups(Identity caller, wire::Call call,
                                    std::shared_ptr<wire::ReplySink> answer) = 0;
  // Declares the node at the end of the site file, and reads that again. `then` is called on any thread.
  virtual void add_to_site_file(Node node, std::function<void(const Result<>&)> then) = 0;
};

}  // namespace allot::controller
