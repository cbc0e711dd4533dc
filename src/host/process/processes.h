// What /proc says about processes. One that is gone, or hidden from us, gives nothing or zeros.
#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host/cgroups/cgroup.h"
#include "model/job/usage.h"

namespace allot::host {

struct Process {
  pid_t pid = 0;
  std::string name;  // of its program, cut to 15 bytes
  pid_t parent = 0;
  pid_t group = 0;
  pid_t session = 0;
  bool zombie = false;
  Millis user_cpu{0};  // these two include the children that it has waited for
  Millis system_cpu{0};
};

// From the text of /proc/PID/stat.
[[nodiscard]] std::optional<Process> parse_process(std::string_view stat);
[[nodiscard]] std::optional<Process> find_process(pid_t pid);
[[nodiscard]] std::vector<Process> processes_of(uid_t user);

// A few of those that have not ended, as in "4711 (a.out), 4712 (dd)". Empty if all have.
[[nodiscard]] std::string name_living(const std::vector<pid_t>& pids);

// Whether it has a handler for the signal, or has blocked it as one does who reads signals in turn.
[[nodiscard]] bool handles_signal(pid_t pid, int signal);
// Whether its standard input is a pipe that has no name.
[[nodiscard]] bool reads_pipe(pid_t pid);

// CPU time and I/O, with those of the children that it has waited for.
[[nodiscard]] Usage usage_of(pid_t pid);

// Counts each page that the process has in full. That is quick, but after a fork() several have the same.
[[nodiscard]] MemoryReading resident_memory(pid_t pid);
// Its share of the anonymous and shared pages that it has. Takes time in proportion to their number.
[[nodiscard]] std::optional<std::uint64_t> proportional_memory(pid_t pid);

// As the process got it at its start; empty if it has none.
[[nodiscard]] std::string variable_of(pid_t pid, std::string_view name);

// Finds the descendants of this process, again and again. Others are read once, and then only listed.
class Descendants {
 public:
  // Each comes after its parent.
  [[nodiscard]] std::vector<Process> scan();

 private:
  std::map<pid_t, std::uint64_t> strangers_;  // with the inode of its folder, which a reused id does not keep
};

}  // namespace allot::host
