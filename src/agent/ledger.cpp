#include "agent/ledger.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/overloaded.h"
#include "model/limits.h"

namespace allot::agent {
namespace {

void add(Actions& actions, Actions more) {
  for (Action& action : more) actions.push_back(std::move(action));
}

// A supervisor writes Started before anything else. So without it and without a supervisor, nothing has run
// and nothing will: the launch can be dropped, for the controller to send again.
bool never_began(const Found& found) {
  const auto is_launched = [](const host::Record& record) {
    return std::holds_alternative<host::Launched>(record);
  };
  return !found.supervised && std::all_of(found.journal.begin(), found.journal.end(), is_launched);
}

// Whether this is the first time.
bool mark_reported(std::vector<bool>& reported, StepId step) {
  const std::size_t index = step == StepId::batch ? 0 : std::size_t{number(step)} + 1;
  if (index > limits::kStepsPerRun) return false;
  if (index >= reported.size()) reported.resize(index + 1);
  if (reported[index]) return false;
  reported[index] = true;
  return true;
}

}  // namespace

Actions Ledger::recover(const std::vector<Found>& spool, const std::vector<std::string>& nodes,
                        report::Hello machine) {
  machine_ = std::move(machine);
  Actions actions;
  Actions reports;
  for (const Found& found : spool) {
    if (never_began(found)) {
      actions.emplace_back(action::Erase{found.key});
      continue;
    }
    runs_.emplace(found.key, Entry{});
    const bool is_over =
        !found.journal.empty() && std::holds_alternative<report::RunEnded>(found.journal.back());
    for (const host::Record& record : found.journal) {
      if (!is_over || !std::holds_alternative<report::Unkillable>(record))
        add(reports, heard(found.key, record));
    }
    if (!found.supervised) add(reports, supervisor_gone(found.key, {}));
  }
  for (const std::string& node : nodes) actions.emplace_back(hello(node));
  add(actions, std::move(reports));
  return actions;
}

Report Ledger::hello(const std::string& node) const {
  report::Hello hello = machine_;
  for (auto run = runs_.lower_bound({node}); run != runs_.end() && run->first.node == node; ++run) {
    hello.runs.push_back(run->first.run);
  }
  return {node, std::move(hello)};
}

Actions Ledger::ordered(Order order) {
  const RunKey key{order.node, order.run};
  const auto run = runs_.find(key);
  const auto in_phase = [&](Phase phase) { return run != runs_.end() && run->second.phase == phase; };
  Actions actions;
  const auto instruct = [&](auto& instruction) {
    if (in_phase(Phase::supervised)) actions.emplace_back(action::Instruct{key, std::move(instruction)});
  };
  const auto launch = [&](order::Launch& launching) {
    if (run != runs_.end()) return instruct(launching.control);
    runs_.emplace(key, Entry{.launched = {.owner = launching.job.user()}});
    actions.emplace_back(action::Spawn{key, std::move(launching)});
  };
  const auto forget = [&](order::Forget& /*forget*/) {
    if (!in_phase(Phase::ended)) return;
    runs_.erase(run);
    actions.emplace_back(action::Erase{key});
  };
  const auto enlist = [&](order::Enlist& /*enlist*/) {
    const Report greeting = hello(key.node);
    actions.emplace_back(greeting);
    for (const RunId each : std::get<report::Hello>(greeting.body).runs)
      actions.emplace_back(action::Repeat{{key.node, each}});
  };
  std::visit(Overloaded{launch, forget, enlist, [](order::Brief& /*brief*/) {},
                        [](order::Reboot& /*reboot*/) {}, [](order::Appraise& /*appraise*/) {}, instruct},
             order.body);
  return actions;
}

Actions Ledger::heard(const RunKey& key, const host::Record& record) {
  const auto run = runs_.find(key);
  if (run == runs_.end() || run->second.phase == Phase::ended) return {};
  Entry& entry = run->second;
  if (const auto* launched = std::get_if<host::Launched>(&record)) entry.launched = *launched;
  if (const auto* step = std::get_if<report::StepEnded>(&record)) {
    if (mark_reported(entry.steps_reported, step->step)) return {Report{key.node, *step}};
  }
  if (const auto* stuck = std::get_if<report::Unkillable>(&record); stuck != nullptr && !entry.unkillable) {
    entry.unkillable = *stuck;
    return {Report{key.node, *stuck}};
  }
  if (const auto* ended = std::get_if<report::RunEnded>(&record)) {
    entry.unkillable.reset();
    entry.phase = Phase::ended;
    entry.end = *ended;
    return {Report{key.node, *ended}};
  }
  return {};
}

Actions Ledger::supervisor_gone(const RunKey& key, const std::vector<host::Record>& journal) {
  Actions actions;
  for (const host::Record& record : journal) add(actions, heard(key, record));
  if (const auto run = runs_.find(key); run != runs_.end() && run->second.phase == Phase::supervised) {
    run->second.phase = Phase::sweeping;
    actions.emplace_back(action::Sweep{key, run->second.launched});
  }
  return actions;
}

Actions Ledger::repeated(const RunKey& key, const std::vector<host::Record>& journal) {
  const auto run = runs_.find(key);
  if (run == runs_.end()) return {};
  Actions actions;
  for (const host::Record& record : journal) {
    if (const auto* step = std::get_if<report::StepEnded>(&record))
      actions.emplace_back(Report{key.node, *step});
  }
  if (run->second.unkillable) actions.emplace_back(Report{key.node, *run->second.unkillable});
  if (run->second.end) actions.emplace_back(Report{key.node, *run->second.end});
  return actions;
}

Actions Ledger::swept(const RunKey& key, Instant now, std::string drain_reason) {
  const auto run = runs_.find(key);
  if (run == runs_.end() || run->second.phase != Phase::sweeping) return {};
  const std::string& began_in = run->second.launched.boot_id;
  const report::RunEnded lost{
      .run = key.run,
      .time = now,
      .ending = began_in.empty() || began_in == machine_.boot_id ? Ending::lost : Ending::rebooted,
      .failure = fmt::format("the job's supervisor on {} vanished", key.node),
      .drain_reason = std::move(drain_reason)};
  Actions actions{action::Save{key, lost}};
  add(actions, heard(key, lost));
  return actions;
}

std::optional<std::string> Ledger::why_no_attach(const RunKey& key, UserId caller, UserId agent_user) const {
  const auto run = runs_.find(key);
  if (run == runs_.end() || run->second.phase != Phase::supervised) {
    return fmt::format("job {} is not running on {}", number(key.run.job), key.node);
  }
  if (caller != run->second.launched.owner && caller != UserId::root && caller != agent_user) {
    return "Access/permission denied";
  }
  return std::nullopt;
}

bool Ledger::busy() const {
  return std::any_of(runs_.begin(), runs_.end(),
                     [](const auto& run) { return run.second.phase != Phase::ended; });
}

}  // namespace allot::agent
