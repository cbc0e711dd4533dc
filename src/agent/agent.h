// The agent of one host: it starts a supervisor for each run, passes orders and reports between those and
// the controller, and finds them again after a restart. model/orders.h gives the protocol.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/os/fd.h"
#include "wire/links.h"

namespace allot::agent {

struct Settings {
  std::string spool_dir;           // created if missing; this agent's alone
  std::string supervisor_program;  // an absolute path
  std::string socket;              // given to jobs as ALLOT_SOCKET
  std::vector<std::string> nodes;  // all that this host stands for
  bool real_hardware = false;      // the one node is detect_hardware()'s, so jobs are bound to their CPUs
  std::optional<Node> hardware;    // for each Hello
};

// Runs on a thread of its own. Destroying it leaves the supervisors and their jobs running.
class Agent : public wire::OrderSink {
 public:
  // By its return, `controller` has been sent a Hello for each node. It must outlive the agent.
  [[nodiscard]] static Result<std::unique_ptr<Agent>> start(Settings settings, wire::ReportSink& controller);

  // Hands a command's connection to the run's supervisor if `caller` owns the run, or is root or the agent's
  // own user. Otherwise answers session::Failed. It sees the effect of all orders sent before it.
  virtual void attach(Identity caller, wire::call::Attach request, Fd connection) = 0;
  // The same for a leg of a tether, which is refused as host/io/tether.h says. It is also let through to a
  // run that has ended, whose supervisor may still have output.
  virtual void attach_leg(UserId caller, wire::call::Attach request, std::uint64_t tether, Fd leg) = 0;

  [[nodiscard]] virtual wire::Containment containment() const = 0;
  // Adds how this host keeps its rules.
  virtual void describe_host(wire::HostState& state) const = 0;
};

// The CPUs and memory that this process may use, as a node with no name.
[[nodiscard]] Result<Node> detect_hardware();

}  // namespace allot::agent
