#include "warden/warden.h"

#include <spdlog/spdlog.h>

#include "base/text/strings.h"
#include "warden/enforcer.h"

namespace allot::warden {

Warden::Warden(host::EventLoop& loop, const host::Spool& spool, wire::ReportSink& controller,
               std::string node, const host::CgroupPlace& jobs_cgroup)
    : spool_(spool), controller_(controller), node_(std::move(node)) {
  const auto report = [this](decltype(Report::body) body) { controller_.send({node_, std::move(body)}); };
  for (const auto make : {enforce_private_tmp, enforce_ssh, enforce_guard, enforce_network,
                          enforce_file_systems, enforce_modules}) {
    const auto breach = std::bind_front(&Warden::note_breach, this, enforcers_.size());
    enforcers_.push_back(make({loop, spool, jobs_cgroup, report, breach}));
  }
  auto known = spool.rules();
  if (known) follow(std::move(*known));
  if (!known) note_breach(enforcers_.size(), "cannot read the hosts' rules: " + known.error().message);
}

Warden::~Warden() = default;

void Warden::brief(std::shared_ptr<const NodeRules> rules) {
  // In this order, so that the next agent still knows of a rule that this one did not live to undo.
  follow(std::move(rules));
  const auto kept = spool_.keep_rules(rules_.get());
  note_breach(enforcers_.size(),
              kept ? std::nullopt : std::optional{"cannot store the hosts' rules: " + kept.error().message});
  if (rules_) controller_.send({node_, report::Breach{breach()}});
  const std::lock_guard lock{mutex_};
  briefed_ = true;
}

void Warden::follow(std::shared_ptr<const NodeRules> rules) {
  static const NodeRules none;
  std::swap(rules, rules_);
  following_ = true;
  for (const auto& enforcer : enforcers_) enforcer->follow(rules_ ? *rules_ : none);
  following_ = false;
}

void Warden::note_breach(std::size_t source, std::optional<std::string> reason) {
  {
    const std::lock_guard lock{mutex_};
    const auto known = breaches_.find(source);
    if (reason) reason = printable(*reason);
    if (reason == (known == breaches_.end() ? std::nullopt : std::optional{known->second})) return;
    if (reason) {
      spdlog::error("{}", *reason);
      breaches_[source] = std::move(*reason);
    } else {
      spdlog::info("no longer so: {}", known->second);
      breaches_.erase(known);
    }
  }
  // A controller that has sent no rules may be too old to know this report.
  if (rules_ && briefed_ && !following_) controller_.send({node_, report::Breach{breach()}});
}

std::optional<std::string> Warden::breach() const {
  wire::HostState state;
  describe(state);
  return state.breaches.empty() ? std::nullopt : std::optional{join(state.breaches, "; ")};
}

void Warden::describe(wire::HostState& state) const {
  const std::lock_guard lock{mutex_};
  state.awaits_rules = !briefed_;
  for (const auto& [source, reason] : breaches_) state.breaches.push_back(reason);
}

}  // namespace allot::warden
