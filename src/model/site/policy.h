// Who may run what, and how much: QOS, accounts and their members, licences and reservations.
//
// Users and groups go by name here, since a site may name them before they exist. Each object has a `line`:
// where the site file declares it, or 0 if it is built in or a command made it. Commands change only those.
#pragma once

#include "base/ids.h"
#include "base/time.h"
#include "model/job/quantity.h"

namespace allot {

inline constexpr std::string_view kRootAccount = "root";  // every site has these two
inline constexpr std::string_view kNormalQos = "normal";

// What some jobs may have between them. An absent member is unlimited.
struct Allowance {
  std::optional<std::uint32_t> running_jobs;
  std::optional<std::uint32_t> submitted_jobs;  // running and waiting; each task of an array counts
  Quantities resources;                         // of the running ones

  static void fields(auto& s, auto& f) { f(1, s.running_jobs)(2, s.submitted_jobs)(3, s.resources); }
};

// Of `time`, `per_job` and `per_user`, the first that is set holds: the user's exception, the QOS's, the
// membership's, the account's, its parent's. Every `per_account` and `total` holds.
struct Limits {
  std::optional<Minutes> time;  // MaxWall
  Quantities per_job;           // MaxTRES
  Allowance per_user;           // a QOS's MaxJobsPU and so on; an account's or member's MaxJobs and MaxSubmit
  Allowance per_account;        // a QOS's MaxJobsPA and so on; unused elsewhere
  Allowance total;              // GrpJobs, GrpSubmit, GrpTRES; an account's includes those beneath it

  static void fields(auto& s, auto& f) {
    f(1, s.time)(2, s.per_job)(3, s.per_user)(4, s.per_account)(5, s.total);
  }
};

// What happens to a job that must give way. Only a batch job that allows it is ever requeued.
enum class PreemptMode : std::uint8_t { off, cancel, requeue };

struct Qos {
  std::string name;
  std::uint32_t line = 0;
  std::string description;
  std::uint32_t priority = 0;  // its share of the highest QOS's is the job's QOS factor
  Limits limits;
  std::vector<std::string> preempts;        // the QOS whose jobs give way to this one's
  std::optional<PreemptMode> preempt_mode;  // of its own jobs; absent ("cluster") is `requeue`
  Seconds grace{0};                         // of its own jobs
  double usage_factor = 1;                  // multiplies what its jobs add to fair-share usage
  bool over_partition_time = false;         // flag PartitionTimeLimit: the partition's limit does not hold
  bool over_partition_nodes = false;        // flag PartitionMaxNodes
  bool deny_on_limit = false;               // kept to be shown: allot always refuses what can never run

  static void fields(auto& s, auto& f) {
    f(1, s.name)(2, s.line)(3, s.description)(4, s.priority)(5, s.limits)(6, s.preempts)(7, s.preempt_mode);
    f(8, s.grace)(9, s.usage_factor)(10, s.over_partition_time)(11, s.over_partition_nodes);
    f(12, s.deny_on_limit);
  }
};

// What an account or a membership gives: Slurm's "association". What is empty comes from the account above.
struct Entitlement {
  std::uint32_t shares = 1;  // among its siblings; never inherited
  Limits limits;
  std::vector<std::string> qos;  // those that may be used; if nothing above says either, only the default
  std::string default_qos;  // if nothing above says: `normal` if that may be used, else the first of `qos`

  static void fields(auto& s, auto& f) { f(1, s.shares)(2, s.limits)(3, s.qos)(4, s.default_qos); }
};

struct Account {
  std::string name;
  std::uint32_t line = 0;
  std::string parent;  // empty only for `root`
  std::string description;
  std::string organization;
  Entitlement entitlement;

  static void fields(auto& s, auto& f) {
    f(1, s.name)(2, s.line)(3, s.parent)(4, s.description)(5, s.organization)(6, s.entitlement);
  }
};

// A user may use an account, or each member of a Unix group may. A user's own membership comes before a
// group's.
struct Membership {
  std::string account;
  std::string name;
  bool of_group = false;
  std::uint32_t line = 0;
  std::optional<Instant> until;  // from then on it has expired
  Entitlement entitlement;       // of each user

  static void fields(auto& s, auto& f) {
    f(1, s.account)(2, s.name)(3, s.of_group)(4, s.line)(5, s.until)(6, s.entitlement);
  }
};

// What holds for a user in every account. Most users need none.
struct User {
  std::string name;
  std::uint32_t line = 0;
  std::string default_account;         // else the first of Site::accounts of which they are a member
  std::optional<std::string> blocked;  // why: they can submit nothing, and their waiting jobs stay waiting
  // Its `time`, `per_job` and `per_user` replace those of the QOS and the account, and the partition's limits
  // on time and nodes.
  Limits exception;
  std::optional<Instant> exception_until;  // it holds for jobs submitted before then

  static void fields(auto& s, auto& f) {
    f(1, s.name)(2, s.line)(3, s.default_account)(4, s.blocked)(5, s.exception)(6, s.exception_until);
  }
};

struct Licence {
  std::string name;
  std::uint32_t line = 0;
  std::uint32_t count = 0;
  std::vector<std::string> accounts;  // these and those beneath them may use it; empty for all

  static void fields(auto& s, auto& f) { f(1, s.name)(2, s.line)(3, s.count)(4, s.accounts); }
};

// Hours that come round each week, by the site's clock. They last past midnight if `until` <= `from`.
struct WeeklyHours {
  std::uint8_t days = 0;  // on which they begin: bit 0 is Monday, bit 6 Sunday
  Seconds from{0};        // since midnight, below 24 hours
  Seconds until{0};       // since midnight, up to 24 hours

  static void fields(auto& s, auto& f) { f(1, s.days)(2, s.from)(3, s.until); }
};

// Whole nodes are set aside for some users, or for nobody. Other jobs run there only if they end before.
struct Reservation {
  std::string name;
  std::uint32_t line = 0;
  std::vector<std::string> nodes;
  std::uint32_t node_count = 0;  // only in a command's edit with no `nodes`: the cluster chooses so many
  std::string partition;         // to choose them from, or from which they all came; may be empty
  Instant start;
  std::optional<Instant> end;         // absent if it never ends
  std::optional<WeeklyHours> weekly;  // it holds only during these, between `start` and `end`
  std::vector<std::string> users;     // any of these three lets a job in
  std::vector<std::string> groups;
  std::vector<std::string> accounts;  // with those beneath them
  bool maintenance = false;           // flag MAINT
  bool automatic =
      false;  // flag MAGNETIC, and owners' hours: its users' jobs run there without --reservation
  bool ignore_jobs = false;  // flag IGNORE_JOBS: a command may make it over jobs that will still be running
  bool overlap = false;  // flag OVERLAP: a command may make it over another; `maintenance` allows that too

  static void fields(auto& s, auto& f) {
    f(1, s.name)(2, s.line)(3, s.nodes)(4, s.node_count)(5, s.partition)(6, s.start)(7, s.end)(8, s.weekly);
    f(9, s.users)(10, s.groups)(11, s.accounts)(12, s.maintenance)(13, s.automatic)(14, s.ignore_jobs);
    f(15, s.overlap);
  }
};

// A job's priority is the sum of these, each times a factor from 0 to 1, less its --nice.
struct PriorityWeights {
  std::uint32_t age = 1000;
  std::uint32_t fair_share = 10'000;
  std::uint32_t size = 0;
  std::uint32_t partition = 1000;
  std::uint32_t qos = 10'000;
  Seconds max_age = std::chrono::days{7};  // of waiting while eligible, at which the age factor reaches 1
  bool favour_small = false;

  static void fields(auto& s, auto& f) {
    f(1, s.age)(2, s.fair_share)(3, s.size)(4, s.partition)(5, s.qos)(6, s.max_age)(7, s.favour_small);
  }
};

// What the host's directory last said of a user who has called.
struct Person {
  UserId user{};
  std::string name;  // the number, if the directory has none
  std::vector<std::string> groups;
  std::vector<std::string> former_groups;  // kept by the core, to tell a lapsed member from a stranger

  friend bool operator==(const Person&, const Person&) = default;
  static void fields(auto& s, auto& f) { f(1, s.user)(2, s.name)(3, s.groups)(4, s.former_groups); }
};

}  // namespace allot
