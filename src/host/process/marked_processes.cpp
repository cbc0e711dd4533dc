#include "host/process/marked_processes.h"

#include <set>

#include "host/process/processes.h"
#include "host/supervision.h"

namespace allot::host {

std::vector<pid_t> marked_processes(std::string_view mark, UserId owner) {
  auto others = processes_of(number(owner));
  std::set<pid_t> pids;
  std::set<pid_t> sessions;
  const auto take = [&](const auto& belongs) {
    return std::erase_if(others, [&](const Process& process) {
      if (process.zombie || !belongs(process)) return false;
      pids.insert(process.pid);
      sessions.insert(process.session);
      return true;
    });
  };
  take([&](const Process& process) { return variable_of(process.pid, kMarkVariable).starts_with(mark); });
  const auto related = [&](const Process& process) {
    return pids.contains(process.parent) || sessions.contains(process.session);
  };
  while (take(related) > 0) {
  }
  return {pids.begin(), pids.end()};
}

}  // namespace allot::host
