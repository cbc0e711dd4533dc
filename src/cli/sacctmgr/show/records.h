// The rows that sacctmgr lists.
#pragma once

#include "cli/sacctmgr/directory.h"
#include "cli/sacctmgr/keywords.h"
#include "wire/calls.h"

namespace allot::cli::sacctmgr {

// Each string is a cell's text, and empty where it does not apply to the entity.
struct Record {
  std::string id;
  std::string name;
  std::string type;
  std::string description;
  std::string cluster;
  std::string control_host;
  std::string node_count;
  std::string cpu_count;
  std::string tres;
  std::string account;
  std::string organization;
  std::string parent_id;
  std::string parent_name;
  std::string user;
  std::string group;
  std::string default_account;
  std::string admin_level;
  std::string blocked;
  std::string exception;
  std::string until;
  std::string partition;
  std::string share;
  std::string qos;
  std::string qos_id;
  std::string default_qos;
  std::string priority;
  std::string grace_time;
  std::string preempt;
  std::string preempt_mode;
  std::string flags;
  std::string usage_factor;
  std::string time;
  std::string action;
  std::string actor;
  std::string objects;
  std::string details;
  Limits limits;
  const Membership* membership = nullptr;  // in the Directory, for the association of a user or a group
};

// Whether an association shows what it takes from the accounts above it.
enum class Inheritance : std::uint8_t { shown, hidden };

// In the order of the tree: each account's own, and then its members'.
[[nodiscard]] std::vector<Record> association_records(const Directory& directory, Inheritance inheritance);
// These two are in order of name.
[[nodiscard]] std::vector<Record> account_records(const Directory& directory);
[[nodiscard]] std::vector<Record> user_records(const Directory& directory);
[[nodiscard]] std::vector<Record> qos_records(const Site& site);
[[nodiscard]] std::vector<Record> tres_records(const Site& site);
[[nodiscard]] Record cluster_record(const Directory& directory, const std::string& host);
[[nodiscard]] Record transaction_record(const PolicyChange& change, const std::string& cluster);

}  // namespace allot::cli::sacctmgr
