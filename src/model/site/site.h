// What a cluster consists of, and its rules: the site file, with what commands have added.
#pragma once

#include <algorithm>
#include <memory>

#include "model/site/cluster.h"
#include "model/site/mail.h"
#include "model/site/policy.h"
#include "model/site/problems.h"
#include "model/site/scheduling.h"
#include "model/site/upkeep.h"

namespace allot {

struct HostRules;

enum class PartitionState : std::uint8_t {
  up,
  down,      // takes jobs, and starts none
  drain,     // starts jobs, and takes no more
  inactive,  // neither
};

struct Partition {
  std::string name;
  std::vector<std::string> nodes;
  std::optional<Minutes> max_time;
  // With neither this nor default_memory_per_node_mib: the least that any of its nodes has for each CPU.
  std::uint64_t default_memory_per_cpu_mib = 0;
  std::uint32_t line = 0;  // see policy.h
  std::string description;
  bool all_nodes = false;  // Nodes=ALL: `nodes` is kept equal to the site's compute nodes
  bool is_default = false;
  PartitionState state = PartitionState::up;
  std::optional<Minutes> default_time;  // else the longest that the job may have
  std::uint32_t min_nodes = 0;
  std::optional<std::uint32_t> max_nodes;
  std::optional<std::uint64_t> default_memory_per_node_mib;
  std::optional<std::uint64_t> max_memory_per_cpu_mib;  // a job that asks for more gets more CPUs
  std::optional<std::uint64_t> max_memory_per_node_mib;
  bool exclusive = false;                   // every job gets whole nodes
  std::vector<std::string> allow_groups;    // an empty list allows all
  std::vector<std::string> allow_accounts;  // accounts count with those beneath them
  std::vector<std::string> deny_accounts;
  std::vector<std::string> allow_qos;
  std::vector<std::string> deny_qos;
  std::string qos;             // whose limits hold for every job here, besides the job's own; may be empty
  std::uint32_t tier = 1;      // jobs of a higher tier go first, whatever their priority
  std::uint32_t priority = 1;  // its share of the highest partition's is the job's partition factor
  PreemptMode preempt_mode = PreemptMode::off;  // of its jobs, for jobs of a higher tier
  Seconds grace{0};
  std::vector<Weight> billing;  // if empty, a job is billed its CPUs

  static void fields(auto& s, auto& f) {
    f(1, s.name)(2, s.nodes)(3, s.max_time)(4, s.default_memory_per_cpu_mib)(5, s.line)(6, s.description);
    f(7, s.all_nodes)(8, s.is_default)(9, s.state)(10, s.default_time)(11, s.min_nodes)(12, s.max_nodes);
    f(13, s.default_memory_per_node_mib)(14, s.max_memory_per_cpu_mib)(15, s.max_memory_per_node_mib);
    f(16, s.exclusive)(17, s.allow_groups)(18, s.allow_accounts)(19, s.deny_accounts)(20, s.allow_qos);
    f(21, s.deny_qos)(22, s.qos)(23, s.tier)(24, s.priority)(25, s.preempt_mode)(26, s.grace)(27, s.billing);
  }
};

// How the ranks of a step find each other: Open MPI needs the first service, and MPICH the second.
enum class MpiSupport : std::uint8_t { none, pmix, pmi2, both };

// The core completes what it is given, and so the commands always see: account `root` and QOS `normal`, one
// default partition, each partition's default memory, and `priority` unless jobs go in order of submission.
struct Site {
  std::string name;
  std::vector<Node> nodes;
  std::vector<Partition> partitions;    // the first is the default, unless one says that it is
  UserId administrator = UserId::root;  // whoever started the cluster
  Seconds kill_wait{30};                // between SIGTERM and SIGKILL
  Seconds min_job_age{300};             // how long a finished job stays in the queue's listings

  std::string file;            // the site file's absolute path; empty if there is none
  std::uint64_t revision = 0;  // changes whenever the rest does
  std::vector<std::string> administrator_names;
  std::vector<UserId> administrators;  // those of the names that existed when the file was read
  std::string time_zone;               // "Europe/Berlin"; empty for the machine's
  std::vector<std::string> variables;  // "NAME=value", for every job whose own environment lacks NAME
  bool requeue_by_default = true;
  std::optional<PriorityWeights> priority;
  Seconds half_life = std::chrono::days{7};  // of fair-share usage; 0 if it never decays
  std::vector<Qos> qos;
  std::vector<Account> accounts;
  std::vector<Membership> memberships;
  std::vector<User> users;
  std::vector<Licence> licences;
  std::vector<Reservation> reservations;
  std::vector<Switch> switches;
  MpiSupport mpi = MpiSupport::none;  // for an srun without --mpi
  NodeUpkeep upkeep;
  FailurePolicy failure;
  PowerPolicy power;
  SchedulingPolicy policy = SchedulingPolicy::backfill;
  std::string controller_node;  // on a cluster of many machines; it is never powered off
  MailPolicy mail;
  std::vector<KnownProblem> problems;
  std::string support;                          // whom users should write to
  std::shared_ptr<const HostRules> host_rules;  // null if it has none: see model/hosts/rules.h
  std::optional<Seconds> keep_history;  // how long a job stays in the store after its end; else for ever

  [[nodiscard]] bool is_administrator(UserId user) const {
    return user == UserId::root || user == administrator ||
           std::find(administrators.begin(), administrators.end(), user) != administrators.end();
  }
  // Requires: the core has completed the site.
  [[nodiscard]] const Partition& default_partition() const {
    return *std::find_if(partitions.begin(), partitions.end(),
                         [](const Partition& each) { return each.is_default; });
  }
  static void fields(auto& s, auto& f) {
    f(1, s.name)(2, s.nodes)(3, s.partitions)(4, s.administrator)(5, s.kill_wait)(6, s.min_job_age);
    f(7, s.file)(8, s.revision)(9, s.administrator_names)(10, s.administrators)(11, s.time_zone);
    f(12, s.variables)(13, s.requeue_by_default)(14, s.priority)(15, s.half_life)(16, s.qos)(17, s.accounts);
    f(18, s.memberships)(19, s.users)(20, s.licences)(21, s.reservations)(22, s.switches);
    f(23, s.mpi)(24, s.upkeep)(25, s.failure)(26, s.power)(27, s.policy)(28, s.controller_node);
    f(29, s.mail)(30, s.problems)(31, s.support)(32, s.host_rules)(33, s.keep_history);
  }
};

// Under the predictive policy the age factor carries the predictions, and so weighs as much as fair share.
[[nodiscard]] inline PriorityWeights usual_weights(SchedulingPolicy policy) {
  PriorityWeights weights;
  if (policy == SchedulingPolicy::predictive) weights.age = weights.fair_share;
  return weights;
}

// The node, partition, QOS, account, user, licence or reservation of that name. Null if there is none.
template <class Thing>
[[nodiscard]] const Thing* named(const std::vector<Thing>& things, std::string_view name) {
  const auto found =
      std::find_if(things.begin(), things.end(), [&](const Thing& each) { return each.name == name; });
  return found == things.end() ? nullptr : &*found;
}

}  // namespace allot
