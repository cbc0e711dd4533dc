// A machine and its rules, on which to replay a trace.
#pragma once

#include "model/site/site.h"

namespace allot::sim {

struct Scenario {
  std::string machine;  // as its user named it
  Site site;
  bool is_pool = false;     // of like processors, and so a job is only a count of them
  bool states_age = false;  // so that weight does not follow the policy

  [[nodiscard]] static Scenario pool(std::uint32_t processors);
  // Its nodes are always up, and its commands are never run.
  [[nodiscard]] static Scenario of(std::string machine, Site site);

  [[nodiscard]] Scenario under(SchedulingPolicy policy) const;
  [[nodiscard]] std::uint64_t processors() const;
};

}  // namespace allot::sim
