// The process that a host's supervisors come from. host/supervision.h has the protocol.
//
// Forking costs a quarter of what loading the program again does. It also means that a daemon keeps the
// supervisor of its own release, whatever is installed meanwhile. The nursery never reads a job.
//
// A supervisor whose run is over may wait for a moment as a spare, and is then given the next run of the same
// user. That saves a fork and an exit for each job in a stream of short ones.
#pragma once

#include <optional>
#include <span>

#include "host/spool.h"

namespace allot::supervisor {

struct Inheritance {
  host::RunFolder folder;
  Fd assignment;
  Fd listener;
};

class Nursery {
 public:
  // `argument` is the program's, and is written over.
  explicit Nursery(char* argument);

  // Returns in each new supervisor, which leads a session, with what it is to look after. In the nursery
  // itself it returns nothing, once the agent has gone.
  [[nodiscard]] std::optional<Inheritance> serve(Fd agent);

  // In a supervisor that has nothing left of its run: waits as a spare. Nothing if it is not needed.
  [[nodiscard]] std::optional<Inheritance> await_next_run();

 private:
  struct Request;

  [[nodiscard]] Inheritance take_on(Request request);
  void show_name(std::string_view name);

  std::string spool_;
  std::span<char> name_room_;
  Fd bench_;           // where a spare reports
  std::string owner_;  // of a supervisor's runs, as the agent spelt it
};

}  // namespace allot::supervisor
