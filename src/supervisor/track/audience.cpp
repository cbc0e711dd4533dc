#include "supervisor/track/audience.h"

#include <map>
#include <set>

namespace allot::supervisor {
namespace {

// Empty if no program handles the signal.
std::set<pid_t> ancestors_of_handlers(const std::vector<Listener>& processes) {
  std::map<pid_t, pid_t> parents;
  for (const Listener& process : processes) parents.emplace(process.pid, process.parent);
  std::set<pid_t> ancestors;
  for (const Listener& process : processes) {
    if (!process.handles_signal || process.is_script) continue;
    pid_t pid = process.parent;
    while (ancestors.insert(pid).second && parents.contains(pid)) pid = parents.at(pid);
  }
  return ancestors;
}

}  // namespace

std::vector<pid_t> audience_among(const std::vector<Listener>& processes) {
  const std::set<pid_t> waiting = ancestors_of_handlers(processes);
  std::vector<pid_t> pids;
  for (const Listener& process : processes) {
    const bool serves = process.is_script || process.reads_pipe || waiting.contains(process.pid);
    if (serves && !process.handles_signal && !waiting.empty()) continue;
    pids.insert(process.is_script ? pids.begin() : pids.end(), process.pid);
  }
  return pids;
}

}  // namespace allot::supervisor
