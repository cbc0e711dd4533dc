// Finds a node on which jobs fail at once through no fault of their own. Such a node is always free, so it
// can swallow a whole queue.
//
// Jobs are alike if they have the same owner and name. Like jobs testify against a node if they have failed
// fast there since its last success, have lately succeeded on at least as many other nodes as they have
// failed on, and have not lately failed on a node that then ran a job well. None of this is stored, and its
// size is bounded.
#pragma once

#include <map>
#include <set>

#include "model/job/job.h"

namespace allot::core {

class Evidence {
 public:
  struct Charge {
    std::string node;
    std::string reason;
  };

  // Takes in a run that has just settled, and gives the nodes against which there is now enough.
  [[nodiscard]] std::vector<Charge> weigh(const Job& job, Instant now);
  void acquit(const std::string& node) { strikes_.erase(node); }

 private:
  using Sort = std::pair<UserId, std::string>;
  struct Trial {
    std::string node;
    Instant time;
    bool succeeded = false;
  };
  struct History {
    std::vector<Trial> trials;  // the last on each of a few nodes, oldest first; never empty
    std::optional<Instant> failed_by_itself;
  };
  struct Strike {
    Sort sort;
    std::uint32_t count = 0;
    JobId latest;
    Instant time;
  };

  const History& note(const Sort& sort, Trial trial);
  void strike(const std::string& node, const Sort& sort, JobId job, Instant now);
  void excuse(const std::string& node);
  [[nodiscard]] bool testifies(const Strike& strike, const std::string& node, Instant now) const;
  [[nodiscard]] std::optional<Charge> charge_against(const std::string& node, Instant now) const;

  std::map<Sort, History> histories_;
  std::set<std::pair<Instant, Sort>> by_age_;
  std::map<std::string, std::vector<Strike>> strikes_;  // since the node's last success, oldest first
};

}  // namespace allot::core
