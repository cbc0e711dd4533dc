// The controller: the core, run against the real clock and the store, with readers beside it.
#pragma once

#include <functional>
#include <memory>

#include "base/result.h"
#include "store/store.h"
#include "wire/links.h"

namespace allot::controller {

class Controller : public wire::CallSink, public wire::ReportSink {
 public:
  // Stores the site in place of the one that was declared before, keeping what commands made.
  // Loads the queue from the store, which is then the controller's alone, and must outlive it. Calls and
  // reports queue up until start(). `on_shutdown` is called, on any thread, when an administrator asks for
  // that.
  [[nodiscard]] static Result<std::unique_ptr<Controller>> open(store::Store& store, const Site& site,
                                                                std::function<void()> on_shutdown);

  // The site's, and those that it has lost while jobs still run there.
  [[nodiscard]] virtual std::vector<std::string> node_names() = 0;
  // By its return, the reports so far have been acted on. `nodes` must last until stop().
  [[nodiscard]] virtual Result<> start(wire::OrderSink& nodes, wire::DaemonFacts facts) = 0;
  // No order is sent after this returns. Calls and reports are still accepted, and ignored.
  virtual void stop() = 0;
};

}  // namespace allot::controller
