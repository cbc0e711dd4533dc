// What a dashboard asks of a cluster, and the answers. Each has a bounded size, however long the queue and
// the history are.
#pragma once

#include <variant>

#include "model/job/job.h"

namespace allot::overview {

struct Amounts {
  std::uint64_t cpus = 0;
  std::uint64_t memory_mib = 0;
  std::uint64_t gpus = 0;

  Amounts& operator+=(const Amounts& more) {
    cpus += more.cpus;
    memory_mib += more.memory_mib;
    gpus += more.gpus;
    return *this;
  }
  static void fields(auto& s, auto& f) { f(1, s.cpus)(2, s.memory_mib)(3, s.gpus); }
};

// Each task of an array counts.
struct Load {
  std::uint64_t running = 0;
  std::uint64_t pending = 0;

  static void fields(auto& s, auto& f) { f(1, s.running)(2, s.pending); }
};

struct Count {
  std::string name;
  std::uint64_t jobs = 0;

  static void fields(auto& s, auto& f) { f(1, s.name)(2, s.jobs); }
};

// The shares of its request that a run used, from 0 to 1. Absent where unmeasured.
struct Efficiency {
  std::optional<double> cpu;
  std::optional<double> memory;
  std::optional<double> time;
  std::optional<double> gpu;

  static void fields(auto& s, auto& f) { f(1, s.cpu)(2, s.memory)(3, s.time)(4, s.gpu); }
};

// A job, the waiting tasks of an array, or a whole array.
struct JobLine {
  std::string id;    // "12", "12_3" or "12_[4-9]"
  std::string link;  // "12" or "12_3"
  std::string name;
  std::string user;
  std::string partition;
  std::string state;
  std::string reason;  // of a waiting job
  std::uint32_t nodes = 0;
  std::string node_list;
  Amounts asked;
  std::optional<Minutes> time_limit;
  Instant submitted;
  std::optional<Instant> start;  // of a waiting job, the forecast
  std::optional<Instant> end;
  std::optional<Efficiency> efficiency;
  std::vector<Count> tasks;  // of a whole array, by state

  static void fields(auto& s, auto& f) {
    f(1, s.id)(2, s.link)(3, s.name)(4, s.user)(5, s.partition)(6, s.state)(7, s.reason)(8, s.nodes);
    f(9, s.node_list)(10, s.asked)(11, s.time_limit)(12, s.submitted)(13, s.start)(14, s.end);
    f(15, s.efficiency)(16, s.tasks);
  }
};

enum class NodeLook : std::uint8_t { idle, mixed, allocated, drained, down, off, booting, reserved };

struct NodeCell {
  std::string name;
  NodeLook look = NodeLook::idle;
  std::uint32_t cpus = 0;
  std::uint32_t allocated_cpus = 0;

  static void fields(auto& s, auto& f) { f(1, s.name)(2, s.look)(3, s.cpus)(4, s.allocated_cpus); }
};

// Answer: SiteView.
struct AskSite {};

struct SiteView {
  std::string name;
  std::string support;
  bool administrator = false;

  static void fields(auto& s, auto& f) { f(1, s.name)(2, s.support)(3, s.administrator); }
};

// Answer: ClusterView.
struct AskCluster {};

struct SwitchGroup {
  std::string name;                  // empty for the nodes that are on no switch
  std::vector<std::uint32_t> nodes;  // places in ClusterView::nodes

  static void fields(auto& s, auto& f) { f(1, s.name)(2, s.nodes); }
};

struct PartitionView {
  std::string name;
  bool is_default = false;
  std::optional<Minutes> max_time;
  Amounts total;
  Amounts allocated;
  Load load;
  std::vector<SwitchGroup> switches;

  static void fields(auto& s, auto& f) {
    f(1, s.name)(2, s.is_default)(3, s.max_time)(4, s.total)(5, s.allocated)(6, s.load)(7, s.switches);
  }
};

struct ClusterView {
  Amounts total;
  Amounts allocated;
  Load load;
  std::vector<NodeCell> nodes;  // the compute nodes
  std::vector<PartitionView> partitions;
  std::vector<Count> reasons;    // the commonest first
  std::vector<JobLine> waiting;  // those that will start next
  std::vector<JobLine> running;  // those that started last

  static void fields(auto& s, auto& f) {
    f(1, s.total)(2, s.allocated)(3, s.load)(4, s.nodes)(5, s.partitions)(6, s.reasons)(7, s.waiting);
    f(8, s.running);
  }
};

// Answer: PlanView, from now on.
struct AskPlan {
  std::string partition;  // empty for the default
  Seconds span{0};
  std::uint32_t from = 0;  // the first row, among the partition's nodes

  static void fields(auto& s, auto& f) { f(1, s.partition)(2, s.span)(3, s.from); }
};

struct Stay {
  std::string link;
  std::string name;
  std::string user;
  UserId owner{};
  bool planned = false;
  Window window;  // it ends at Instant::max() if there is no time limit
  std::uint32_t cpus = 0;

  static void fields(auto& s, auto& f) {
    f(1, s.link)(2, s.name)(3, s.user)(4, s.owner)(5, s.planned)(6, s.window)(7, s.cpus);
  }
};

struct Closure {
  enum class Kind : std::uint8_t { reservation, maintenance, owners };
  std::string name;
  Kind kind = Kind::reservation;
  Window window;  // it may end at Instant::max()

  static void fields(auto& s, auto& f) { f(1, s.name)(2, s.kind)(3, s.window); }
};

struct PlanRow {
  NodeCell node;
  std::vector<Stay> stays;
  std::vector<Closure> closures;
  std::vector<std::uint32_t> vacant_cpus;  // its part of each of PlanView::vacancies

  static void fields(auto& s, auto& f) { f(1, s.node)(2, s.stays)(3, s.closures)(4, s.vacant_cpus); }
};

// From `time` until the next step.
struct FreeStep {
  Instant time;
  std::uint64_t cpus = 0;

  static void fields(auto& s, auto& f) { f(1, s.time)(2, s.cpus); }
};

// What a job of that length could have at once, without delaying a planned one.
struct Vacancy {
  Minutes time_limit{0};
  std::uint32_t whole_nodes = 0;
  std::uint64_t cpus = 0;
  std::uint32_t most_cpus_on_a_node = 0;

  static void fields(auto& s, auto& f) {
    f(1, s.time_limit)(2, s.whole_nodes)(3, s.cpus)(4, s.most_cpus_on_a_node);
  }
};

struct PlanView {
  std::string partition;
  std::vector<std::string> partitions;
  std::uint32_t node_count = 0;
  std::uint32_t from = 0;
  std::vector<PlanRow> rows;
  std::vector<FreeStep> free;  // these two are of all its nodes
  std::vector<Vacancy> vacancies;

  static void fields(auto& s, auto& f) {
    f(1, s.partition)(2, s.partitions)(3, s.node_count)(4, s.from)(5, s.rows)(6, s.free)(7, s.vacancies);
  }
};

enum class Stage : std::uint8_t { any, waiting, running, failed, done };

// Answer: JobList: a user's jobs and whole arrays, newest first.
struct AskJobs {
  UserId user{};
  std::string search;          // a part of a name, an id or a partition, in any letter case
  Stage stage = Stage::any;    // of an array: that of any of its tasks
  std::optional<JobId> array;  // its tasks in their order, in place of the user's jobs
  std::uint32_t from = 0;

  static void fields(auto& s, auto& f) { f(1, s.user)(2, s.search)(3, s.stage)(4, s.array)(5, s.from); }
};

struct JobList {
  std::vector<JobLine> jobs;
  std::uint32_t from = 0;
  bool more = false;
  Load load;  // all of the user's

  static void fields(auto& s, auto& f) { f(1, s.jobs)(2, s.from)(3, s.more)(4, s.load); }
};

// Answer: JobView.
struct AskJob {
  JobSelector job;  // a job, a whole array, or one task

  static void fields(auto& s, auto& f) { f(1, s.job); }
};

struct JobView {
  JobLine line;
  Job job;  // of a whole array, one of its records: a waiting one if there is any

  [[nodiscard]] bool valid() const { return job.submission != nullptr; }
  static void fields(auto& s, auto& f) { f(1, s.line)(2, s.job); }
};

// Answer: NodeView.
struct AskNode {
  std::string name;
  Seconds span{0};

  static void fields(auto& s, auto& f) { f(1, s.name)(2, s.span); }
};

struct NodeView {
  std::string name;
  NodeLook look = NodeLook::idle;
  std::string reason;
  std::vector<std::string> partitions;
  std::vector<std::string> features;
  std::string leaf_switch;
  Amounts total;
  Amounts allocated;
  std::optional<std::uint64_t> load_hundredths;
  std::optional<std::uint64_t> available_memory_mib;
  std::vector<JobLine> jobs;  // newest first

  static void fields(auto& s, auto& f) {
    f(1, s.name)(2, s.look)(3, s.reason)(4, s.partitions)(5, s.features)(6, s.leaf_switch)(7, s.total);
    f(8, s.allocated)(9, s.load_hundredths)(10, s.available_memory_mib)(11, s.jobs);
  }
};

// Answer: UsageView.
struct AskUsage {
  UserId user{};

  static void fields(auto& s, auto& f) { f(1, s.user); }
};

struct ShareLine {
  std::string account;
  std::string user;  // empty for the account itself
  bool mine = false;
  std::uint32_t depth = 0;
  double share = 0;  // these two are of the whole cluster's
  double usage = 0;
  double usage_hours = 0;
  std::optional<double> factor;

  static void fields(auto& s, auto& f) {
    f(1, s.account)(2, s.user)(3, s.mine)(4, s.depth)(5, s.share)(6, s.usage)(7, s.usage_hours)(8, s.factor);
  }
};

struct AccountHours {
  std::string name;
  std::vector<double> hours;

  static void fields(auto& s, auto& f) { f(1, s.name)(2, s.hours); }
};

// Billing hours on each day.
struct Billing {
  std::vector<Instant> days;
  std::vector<double> own_hours;
  std::vector<AccountHours> accounts;  // the largest first

  static void fields(auto& s, auto& f) { f(1, s.days)(2, s.own_hours)(3, s.accounts); }
};

struct Waste {
  JobLine job;
  double hours = 0;

  static void fields(auto& s, auto& f) { f(1, s.job)(2, s.hours); }
};

struct UsageView {
  std::vector<ShareLine> shares;
  Billing billing;
  bool has_waste = false;  // the user is an administrator
  std::vector<Waste> waste;

  static void fields(auto& s, auto& f) { f(1, s.shares)(2, s.billing)(3, s.has_waste)(4, s.waste); }
};

// An unknown partition, node or job is refused as such.
struct Question {
  std::variant<AskSite, AskCluster, AskPlan, AskJobs, AskJob, AskNode, AskUsage> body;

  static void fields(auto& s, auto& f) { f(1, s.body); }
};

struct Overview {
  std::variant<SiteView, ClusterView, PlanView, JobList, JobView, NodeView, UsageView> body;
  Instant time;
  std::vector<std::string> gaps;  // a sentence on each thing that it lacks, with nobody's name

  static void fields(auto& s, auto& f) { f(1, s.body)(2, s.time)(3, s.gaps); }
};

}  // namespace allot::overview
