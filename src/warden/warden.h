// Keeps the hosts' rules on an agent's own host, and knows which of them it cannot. For the agent's thread.
//
// The rules are kept in the spool, so that they hold from the agent's start, before the controller answers.
#pragma once

#include <mutex>

#include "host/io/event_loop.h"
#include "host/spool.h"
#include "wire/links.h"

namespace allot::warden {

class Enforcer;

class Warden {
 public:
  // Puts in force the rules that the last agent knew. The first three must outlive it.
  Warden(host::EventLoop& loop, const host::Spool& spool, wire::ReportSink& controller, std::string node,
         const host::CgroupPlace& jobs_cgroup);
  ~Warden();

  void brief(std::shared_ptr<const NodeRules> rules);

  // Null if there are none.
  [[nodiscard]] const std::shared_ptr<const NodeRules>& rules() const { return rules_; }
  // All the reasons in one line.
  [[nodiscard]] std::optional<std::string> breach() const;
  // From any thread.
  void describe(wire::HostState& state) const;

 private:
  void follow(std::shared_ptr<const NodeRules> rules);
  void note_breach(std::size_t source, std::optional<std::string> reason);

  const host::Spool& spool_;
  wire::ReportSink& controller_;
  std::string node_;
  std::shared_ptr<const NodeRules> rules_;
  bool following_ = false;

  mutable std::mutex mutex_;                     // guards the next two
  std::map<std::size_t, std::string> breaches_;  // by enforcer; one past those is the warden's own
  bool briefed_ = false;

  std::vector<std::unique_ptr<Enforcer>> enforcers_;
};

}  // namespace allot::warden
