// The rules that Slurm cannot express, or expresses only in part.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace allot::slurm::exporting {

enum class Topic : std::uint8_t {
  // Who may run
  group_members,
  open_access,
  expiry,
  blocked_user,
  exception,
  administrators,
  user_name,
  licence_accounts,
  // Limits
  per_user_resources,
  overlapping_totals,
  gpu_models,
  default_time,
  partition_qos,
  partition_accounts,
  memory_per_node,
  preemption,
  preemption_signal,
  // Reservations
  weekly_hours,
  reservation_dates,
  reservation_users,
  time_zone,
  // Machines
  node_role,
  node_trust,
  gpu_devices,
  switches,
  site_command,
  fence,
  failing_nodes,
  boot_time,
  host_rule,
  // The rest
  scheduling_policy,
  mpi,
  variables,
  mail,
  known_problems,
  description,
  value_range,
  submission,
};

[[nodiscard]] std::string_view name_of(Topic topic);

// Where the site file says something, such as {"users", "ada", "blocked"}. Under "nodes" comes a node's name.
using KeyPath = std::vector<std::string>;

struct Note {
  Topic topic = Topic::submission;
  KeyPath key;             // empty if it is about no part of the file
  std::string difference;  // this and `remedy` are whole sentences
  std::string remedy;
  std::uint32_t line = 0;  // 0 if the file leaves the key to its default
};

using Notes = std::vector<Note>;

// Gives each note that has no line that of its key in `text`, or else of the nearest table around it. Then
// sorts them by line, with those that have none last.
void place_notes(Notes& notes, std::string_view text);

// "a, b and c". A long list is cut short, with a count of the rest.
[[nodiscard]] std::string some_of(std::vector<std::string> names);

}  // namespace allot::slurm::exporting
