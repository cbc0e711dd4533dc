// The agent's bookkeeping: which runs this host has, and what must be done about each thing that happens.
// Like the core it is pure, with no clock, I/O or thread. Actions are to be carried out in their order.
//
//   supervised --RunEnded--> ended --Forget--> gone
//       \--supervisor_gone--> sweeping --swept--> ended, as lost or rebooted
#pragma once

#include <map>
#include <optional>
#include <variant>
#include <vector>

#include "host/supervision.h"

namespace allot::agent {

using host::RunKey;

namespace action {

// Record the launch, then start a supervisor. If that fails, hand the ledger a RunEnded that says so.
struct Spawn {
  RunKey key;
  order::Launch launch;
};

struct Instruct {
  RunKey key;
  host::Instruction instruction;
};

// Kill what a vanished supervisor left, and call swept() once it is all gone and the epilog has run.
struct Sweep {
  RunKey key;
  host::Launched launched;
};

// Add to the run's journal an ending that no supervisor wrote.
struct Save {
  RunKey key;
  report::RunEnded ended;
};

// Remove the run from the spool.
struct Erase {
  RunKey key;
};

// Read the run's journal, and call repeated().
struct Repeat {
  RunKey key;
};

}  // namespace action

using Action = std::variant<action::Spawn, action::Instruct, action::Sweep, action::Save, action::Erase,
                            action::Repeat, Report>;
using Actions = std::vector<Action>;

// A run in the spool, as an agent finds it when it starts.
struct Found {
  RunKey key;
  bool supervised = false;  // asked before the journal is read, so that it is complete if not
  std::vector<host::Record> journal;
};

class Ledger {
 public:
  // Takes over from the agent before, and says Hello for each node. Call it once, first. `machine` has
  // all of a Hello but its runs.
  [[nodiscard]] Actions recover(const std::vector<Found>& spool, const std::vector<std::string>& nodes,
                                report::Hello machine);

  [[nodiscard]] Actions ordered(Order order);
  // A record may come more than once.
  [[nodiscard]] Actions heard(const RunKey& key, const host::Record& record);
  [[nodiscard]] Actions supervisor_gone(const RunKey& key, const std::vector<host::Record>& journal);
  // Reports again what a controller that was out of reach may have missed.
  [[nodiscard]] Actions repeated(const RunKey& key, const std::vector<host::Record>& journal);
  [[nodiscard]] Actions swept(const RunKey& key, Instant now, std::string drain_reason = {});

  // Why `caller` may not talk to the run's supervisor, if so.
  [[nodiscard]] std::optional<std::string> why_no_attach(const RunKey& key, UserId caller,
                                                         UserId agent_user) const;
  // Whether any run may still have processes.
  [[nodiscard]] bool busy() const;

 private:
  enum class Phase : std::uint8_t { supervised, sweeping, ended };

  struct Entry {
    Phase phase = Phase::supervised;
    host::Launched launched;
    std::vector<bool> steps_reported;  // the batch script's first, then by id
    std::optional<report::Unkillable> unkillable;
    std::optional<report::RunEnded> end;  // a full disk may have kept it from the journal
  };

  [[nodiscard]] Report hello(const std::string& node) const;

  std::map<RunKey, Entry> runs_;
  report::Hello machine_;
};

}  // namespace allot::agent
