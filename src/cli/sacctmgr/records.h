// The rows that sacctmgr lists. allot accepts any account, so accounts and users exist by having run jobs.
#pragma once

#include <string>
#include <vector>

#include "wire/calls.h"

namespace allot::cli::sacctmgr {

enum class Entity : std::uint8_t { account, association, cluster, qos, tres, user };

// Each member is a cell's text, and empty where it does not apply to the entity.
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
  std::string default_account;
  std::string admin_level;
  std::string partition;
  std::string share;
  std::string qos;
  std::string qos_id;
  std::string priority;
  std::string grace_time;
  std::string preempt_mode;
  std::string usage_factor;
};

struct NamedAssociation {
  std::string user;
  std::string account;  // empty for jobs that had none
  bool administrator = false;
};

// With `with_associations`, a user or an account has one record for each of its associations.
[[nodiscard]] std::vector<Record> records_of(Entity entity, bool with_associations,
                                             const wire::ClusterState& cluster,
                                             std::vector<NamedAssociation> in_use);

}  // namespace allot::cli::sacctmgr
