// The sections of a guide. One that has no blocks is not for that site.
#pragma once

#include "guide/examples/examples.h"

namespace allot::guide {

[[nodiscard]] Section quick_reference(const Survey& survey, Examples& examples);

// machines.cpp
[[nodiscard]] Section hardware(const Survey& survey, Examples& examples);
[[nodiscard]] Section features_and_switches(const Survey& survey, Examples& examples);

// partitions.cpp
[[nodiscard]] Section partitions(const Survey& survey, Examples& examples);
[[nodiscard]] Section limits(const Survey& survey, Examples& examples);

// qos.cpp, accounts.cpp
[[nodiscard]] Section qos_and_preemption(const Survey& survey, Examples& examples);
[[nodiscard]] Section accounts(const Survey& survey, Examples& examples);
[[nodiscard]] Section licences(const Survey& survey, Examples& examples);

// waiting.cpp
[[nodiscard]] Section waiting_and_billing(const Survey& survey, Examples& examples);
[[nodiscard]] Section reservations(const Survey& survey, Examples& examples);

// hosts.cpp
[[nodiscard]] Section login_nodes(const Survey& survey, Examples& examples);
[[nodiscard]] Section file_systems(const Survey& survey, Examples& examples);
[[nodiscard]] Section node_rules(const Survey& survey, Examples& examples);

// software.cpp
[[nodiscard]] Section modules(const Survey& survey, Examples& examples);
[[nodiscard]] Section parallel_programs(const Survey& survey, Examples& examples);
[[nodiscard]] Section known_problems(const Survey& survey, Examples& examples);
[[nodiscard]] Section help(const Survey& survey, Examples& examples);

// What the quick reference says as well.

// "Monday 2030-03-04 at 08:00 until Wednesday 2030-03-06 at 18:00", with "from" before it.
[[nodiscard]] std::string period_text(const Survey& survey, const Reservation& reservation);
// " (Europe/Berlin time)", or nothing if the site names no zone.
[[nodiscard]] Text zone_text(const Survey& survey);
[[nodiscard]] Names hosts_with_role(const Survey& survey, NodeRole role);
// A user's own cluster has nobody to ask.
[[nodiscard]] inline bool has_staff(const Survey& survey) {
  return !survey.scheduler.is_allot() || !survey.site().file.empty() || !survey.site().support.empty();
}
[[nodiscard]] inline Text support_text(const Survey& survey) {
  return survey.site().support.empty() ? "the cluster's administrators" : survey.site().support;
}
// Whether a job that fits an earlier gap starts there.
[[nodiscard]] inline bool fills_gaps(const Survey& survey) {
  return survey.scheduler.backfills && survey.site().policy != SchedulingPolicy::fcfs;
}

}  // namespace allot::guide
