// Carries out what the ledger decides, against the real spool, supervisors and cgroups. For one thread.
#pragma once

#include <atomic>
#include <map>
#include <set>

#include "agent/agent.h"
#include "agent/appraiser.h"
#include "agent/caretaker.h"
#include "agent/ledger.h"
#include "agent/nursery.h"
#include "agent/sweeper.h"
#include "host/io/channel.h"
#include "host/spool.h"
#include "warden/warden.h"

namespace allot::agent {

// What an agent settles once, when it starts.
struct Ground {
  Settings settings;
  host::Spool spool;
  Nursery nursery;
  host::CgroupPlace cgroup_root;
  std::vector<std::uint32_t> os_cpus;
};

struct Visitor {
  UserId user{};
  RunKey key;
  Fd connection;
  std::optional<std::uint64_t> tether;
};

class Keeper {
 public:
  Keeper(host::EventLoop& loop, Ground ground, wire::ReportSink& controller);
  ~Keeper();

  // Takes over the runs in the spool, and says Hello.
  [[nodiscard]] Result<> recover();
  void obey(std::vector<Order> orders);
  void admit(Visitor visitor);
  // These two are for any thread.
  void describe(wire::HostState& state) const;
  // Whether a run holds some. One that was taken over from an earlier agent is assumed to.
  [[nodiscard]] bool may_use_gpus() const { return runs_with_gpus_ > 0; }

 private:
  struct Supervisor {
    Supervisor(host::EventLoop& loop, Fd socket, host::Callback on_change)
        : link(loop, std::move(socket), std::move(on_change)) {}

    host::Channel link;
    bool reported_end = false;
    bool has_gpus = false;
  };

  void carry_out(Actions actions);
  void follow_rules(std::shared_ptr<const NodeRules> rules);
  void repeat_journal(const RunKey& key);
  void spawn(const RunKey& key, order::Launch launch);
  void link(const RunKey& key, Fd socket, bool has_gpus);
  void hear(const RunKey& key);
  void sweep(const RunKey& key, const host::Launched& launched);
  [[nodiscard]] Caretaker& caretaker_of(const std::string& node);
  void await_answer(const std::string& node);
  void admit_waiting();

  host::EventLoop& loop_;
  Ground ground_;
  wire::ReportSink& controller_;
  std::string boot_id_;
  Ledger ledger_;
  std::map<RunKey, Supervisor> supervisors_;
  std::atomic<std::size_t> runs_with_gpus_ = 0;

  std::map<RunKey, Sweeper> sweepers_;
  std::map<std::string, Caretaker> caretakers_;  // by node
  std::optional<warden::Warden> warden_;  // only where the host is one node, and so has rules of its own
  Appraiser appraiser_;
  bool told_of_open_gpus_ = false;
  std::map<std::string, host::CgroupPlace> earlier_roots_;  // of agents that ran in other cgroups

  // Orders that the last agent took with it come again in answer to the Hello. Until then a command might be
  // told that its job or step does not exist, so it waits.
  std::set<std::string> unanswered_nodes_;
  std::vector<Visitor> waiting_;
  host::Timer answer_timer_;
};

}  // namespace allot::agent
