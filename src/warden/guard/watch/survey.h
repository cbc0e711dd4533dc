// What each user is doing on this host. A pass reads one small file for each of their processes, and looks
// closer only at a user who may be over a limit. What waits for a process or a file server is done aside.
#pragma once

#include "base/os/aside.h"
#include "host/cgroups/cgroup.h"
#include "host/io/event_loop.h"
#include "model/hosts/rules.h"
#include "warden/guard/judge.h"
#include "warden/guard/watch/programs.h"
#include "warden/guard/watch/sightings.h"

namespace allot::warden::guard {

struct Activity {
  Sightings processes;  // the listed programs too, but none of a job's
  Load load;            // exact only if it may be heavy; otherwise too high
  pid_t culprit = 0;    // adds most to a heavy load; 0 if the load is light
};

using Activities = std::map<UserId, Activity>;

class Survey {
 public:
  explicit Survey(host::CgroupPlace jobs) : jobs_(std::move(jobs)) {}

  void list(const std::vector<std::string>& programs);

  // Gives the time since the last pass. The first gives 0, and finds no use of the CPUs.
  // Requires: `rules` has a guard.
  Millis pass(const NodeRules& rules, const Judge& judge);

  // Of each user whom the rule binds, and who had a process in the last pass.
  [[nodiscard]] const Activities& activities() const { return activities_; }

 private:
  // How much of the memory that a user's processes have, added up, is not the same pages over again.
  struct Sharing {
    double distinct = 1;
    std::uint64_t of_bytes = 0;
    host::Clock::time_point measured;
    std::future<double> next;  // valid while it is being measured
  };
  // It holds for as long as the process neither runs nor changes in size.
  struct CloseLook {
    std::uint64_t started = 0;
    std::uint64_t resident_bytes = 0;
    std::optional<std::uint64_t> held_bytes;  // nothing for an exempt program
  };
  struct Burden {
    pid_t pid = 0;
    Millis cpu{0};
    std::uint64_t bytes = 0;
  };

  [[nodiscard]] std::map<UserId, std::vector<Burden>> take_sightings(const NodeRules& rules);
  [[nodiscard]] CloseLook look_at(const NodeRules& rules, const Burden& burden) const;
  void look_closer(const NodeRules& rules, UserId user, std::vector<Burden>& burdens);
  [[nodiscard]] double distinct_part(UserId user, const std::vector<Burden>& burdens, std::uint64_t total);
  [[nodiscard]] static Load load_of(const std::vector<Burden>& burdens, Millis length);

  host::CgroupPlace jobs_;
  std::vector<std::string> listed_;
  Programs programs_;
  std::future<Programs> next_programs_;
  std::map<pid_t, CloseLook> looks_;
  std::map<pid_t, CloseLook> last_looks_;
  Sightings last_;
  std::optional<host::Clock::time_point> last_time_;
  Activities activities_;
  std::map<UserId, Sharing> sharing_;
};

// What the user typed to start the culprit, as words. Empty if it has gone.
[[nodiscard]] std::vector<std::string> command_behind(const Activity& activity);

}  // namespace allot::warden::guard
