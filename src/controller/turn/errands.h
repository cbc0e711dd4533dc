// Runs the site's fence and power commands on a thread of its own, so that a slow one holds up no turn.
#pragma once

#include <functional>
#include <memory>

#include "core/errand.h"

namespace allot::controller {

class Errands {
 public:
  using Done = std::function<void(core::ErrandResult)>;

  // The commands get `socket` as ALLOT_SOCKET. `done` is called once for each, on any thread.
  Errands(std::string socket, Done done);
  // Kills the commands that still run, and gives no result for them.
  ~Errands();

  // One thread at a time may call this. A fence begins at once, and a few other commands at a time.
  void run(core::Errand errand);

 private:
  class Runner;

  std::string socket_;
  Done done_;
  std::unique_ptr<Runner> runner_;  // from the first errand on; most clusters never have one
};

}  // namespace allot::controller
