// What commands ask of the cluster, and what it answers.
//
// A connection carries one Request at a time. Each call below names its answer; any call may get a Refusal
// instead. Rows come as a series of replies, of which the final one is marked `last`.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "base/os/host_vitals.h"
#include "model/history.h"
#include "model/job/change.h"
#include "model/snapshot.h"

namespace allot::wire {

// Raised only for a change that an older reader would misunderstand; added fields do not need it.
inline constexpr std::uint32_t kProtocolVersion = 1;

namespace monitor {
struct Query;
struct Answer;
}  // namespace monitor

namespace call {

// Answer: Submitted, once the job is on disk. Repeating it with the same token gives the same job.
struct Submit {
  std::uint64_t token = 0;
  JobRequest request;
  Payload payload;
  bool test_only = false;  // nothing is created, and the answer has a forecast

  static void fields(auto& s, auto& f) { f(1, s.token)(2, s.request)(3, s.payload)(4, s.test_only); }
};

// Answer: JobReached, however long that takes. A job that ends has also "started".
struct AwaitJob {
  enum class Until : std::uint8_t { started, settled };
  JobId job{};
  Until until = Until::settled;  // an array is settled when all its tasks are; a requeued job is not

  static void fields(auto& s, auto& f) { f(1, s.job)(2, s.until); }
};

// Answer: QueueRows, in order of id. The queue holds live jobs and recently finished ones.
struct QueryQueue {
  JobFilter filter;
  bool unsettled_only = false;
  bool with_steps = false;  // those that are running

  static void fields(auto& s, auto& f) { f(1, s.filter)(2, s.unsettled_only)(3, s.with_steps); }
};

// Answer: HistoryRows, for live jobs too, in order of submission, array task and attempt.
using QueryHistory = HistoryQuery;

// Answer: ClusterState.
struct QueryCluster {
  // For a report: the maintenance in this period, in place of each reservation's next occurrence.
  std::optional<Window> maintenance_in;
  bool with_members = false;  // the site's memberships, users and known problems, which may be most of it

  static void fields(auto& s, auto& f) { f(1, s.maintenance_in)(2, s.with_members); }
};

// Answer: Associations: those in use, whether or not the site names them.
struct QueryAssociations {};

// Answer: Payload, to the job's owner or an administrator, for any job in the history.
struct QueryPayload {
  JobId job{};

  static void fields(auto& s, auto& f) { f(1, s.job); }
};

// Answer: JobsChanged, with one result for each of `filter.jobs` that has a job passing the rest of the
// filter, or no job at all. With no `filter.jobs`: one for each unfinished job that passes.
struct ChangeJobs {
  JobFilter filter;
  JobChange change;

  static void fields(auto& s, auto& f) { f(1, s.filter)(2, s.change); }
};

// Answer: Done.
struct ChangeNodes {
  NodeChange change;

  static void fields(auto& s, auto& f) { f(1, s.change); }
};

// Answer: StepCreated. Repeating it with the same token, while that step runs, gives the same step.
struct CreateStep {
  std::uint64_t token = 0;
  JobId job{};
  StepRequest request;
  bool wait = false;           // for its turn, however long; otherwise the refusal is `step_must_wait`
  std::string caller_address;  // set by the controller, on a cluster of many machines

  static void fields(auto& s, auto& f) {
    f(1, s.token)(2, s.job)(3, s.request)(4, s.wait)(5, s.caller_address);
  }
};

// Turns this connection into one with the run's supervisor on that node: see session.h. It then no longer
// depends on the daemon. The answer is a session message, not a Reply. On a cluster of many machines it is
// session::Elsewhere, unless the node is the caller's own host and Introduce has been answered.
struct Attach {
  RunId run;
  std::string node;
  bool introduced = false;

  static void fields(auto& s, auto& f) { f(1, s.run)(2, s.node)(3, s.introduced); }
};

// Answer: Introductions, once those nodes have every order so far. It is refused as `unavailable` while one
// is silent, and as `not_running` if the run has left it.
struct Introduce {
  RunId run;
  std::vector<std::string> nodes;

  static void fields(auto& s, auto& f) { f(1, s.run)(2, s.nodes); }
};

// Answer: Done, without the controller. The connection is then a leg of a tether (host/io/tether.h) to the
// supervisor that the ticket names.
struct Tunnel {
  std::string ticket;
  std::uint64_t tether = 0;  // chosen at random; a known one is resumed

  static void fields(auto& s, auto& f) { f(1, s.ticket)(2, s.tether); }
};

// Answer: HostState, from the daemon at the other end of the socket.
struct QueryHost {};

// Answer: JoinToken. Administrators only.
struct MakeToken {
  Seconds life{0};
  std::vector<std::string> hosts;     // if empty: any compute node that is neither enrolled nor trusted
  NodeRole role = NodeRole::compute;  // for a host that the site file lacks

  static void fields(auto& s, auto& f) { f(1, s.life)(2, s.hosts)(3, s.role); }
};

// Answer: Done, once those hosts' certificates, and with `tokens` every token, are void. Administrators only.
struct Revoke {
  std::vector<std::string> hosts;
  bool tokens = false;

  static void fields(auto& s, auto& f) { f(1, s.hosts)(2, s.tokens); }
};

// Answer: Enrolments. Administrators only.
struct QueryEnrolments {};

// Answer: Done; the daemon then exits, which closes the connection. Administrators only.
struct Shutdown {
  bool cancel_jobs = false;  // kill every job first; otherwise they go on without the daemon

  static void fields(auto& s, auto& f) { f(1, s.cancel_jobs); }
};

// Answer: Done. Administrators only. It makes all the amendments or none, and is refused as `stale_revision`
// unless the site is still the one that they were worked out from; so repeating it is harmless.
struct Amend {
  std::uint64_t revision = 0;
  std::vector<Amendment> amendments;
  PolicyChange record;

  static void fields(auto& s, auto& f) { f(1, s.revision)(2, s.amendments)(3, s.record); }
};

// Answer: Done, once the site file has been read again and is in force. Administrators only.
struct Reconfigure {};

// Answer: Shares, as of now.
struct QueryShares {};

// Answer: PolicyChanges, oldest first: the latest limits::kPolicyChangesShown of those in the window.
struct QueryPolicyChanges {
  std::optional<Instant> since;
  std::optional<Instant> until;

  static void fields(auto& s, auto& f) { f(1, s.since)(2, s.until); }
};

// Answer: SnapshotParts.
struct QuerySnapshot {
  bool with_jobs = true;

  static void fields(auto& s, auto& f) { f(1, s.with_jobs); }
};

// Answer: Monitored. monitor.h has the questions and their answers, which few files need to know.
struct Monitor {
  std::shared_ptr<const monitor::Query> query;

  [[nodiscard]] bool valid() const { return query != nullptr; }
  static void fields(auto& s, auto& f) { f(1, s.query); }
};

}  // namespace call

using Call =
    std::variant<call::Submit, call::AwaitJob, call::QueryQueue, call::QueryHistory, call::QueryCluster,
                 call::QueryAssociations, call::QueryPayload, call::ChangeJobs, call::ChangeNodes,
                 call::CreateStep, call::Attach, call::Shutdown, call::Amend, call::Reconfigure,
                 call::QueryShares, call::QueryPolicyChanges, call::Introduce, call::Tunnel, call::QueryHost,
                 call::MakeToken, call::Revoke, call::QueryEnrolments, call::QuerySnapshot, call::Monitor>;

struct Request {
  std::uint32_t version = kProtocolVersion;
  Call call;

  static void fields(auto& s, auto& f) { f(1, s.version)(2, s.call); }
};

struct Done {};

struct Submitted {
  JobId job{};
  std::string cluster;
  std::optional<Job> started;  // an allocation that did not have to wait
  std::optional<Forecast> forecast;
  std::vector<JobId> unknown_dependencies;  // ids that no job ever had; as in Slurm, they count as met
  std::optional<CpusRaised> cpus_raised;
  std::optional<Submission> admitted;  // for `test_only`: with the site's defaults and adjustments
  bool gets_no_mail = false;           // it asks for some, and the cluster sends none

  static void fields(auto& s, auto& f) {
    f(1, s.job)(2, s.cluster)(3, s.started)(4, s.forecast)(5, s.unknown_dependencies)(6, s.cpus_raised);
    f(7, s.admitted)(8, s.gets_no_mail);
  }
};

// For a settled array: the task with the worst ending.
struct JobReached {
  Job job;

  static void fields(auto& s, auto& f) { f(1, s.job); }
};

using allot::QueueRow;

struct QueueRows {
  std::string cluster;
  std::vector<QueueRow> rows;
  bool last = false;
  bool any_job_known = false;  // in the last reply: the queue has one of `filter.jobs`, whether shown or not

  static void fields(auto& s, auto& f) { f(1, s.cluster)(2, s.rows)(3, s.last)(4, s.any_job_known); }
};

struct SnapshotPart {
  std::optional<Snapshot> head;  // in the first part; it has all but the jobs
  std::vector<QueueRow> rows;
  bool last = false;

  static void fields(auto& s, auto& f) { f(1, s.head)(2, s.rows)(3, s.last); }
};

using allot::HistoryRow;

struct HistoryRows {
  std::string cluster;
  std::vector<HistoryRow> rows;
  bool last = false;

  static void fields(auto& s, auto& f) { f(1, s.cluster)(2, s.rows)(3, s.last); }
};

// How a host keeps jobs within their limits.
enum class Containment : std::uint8_t {
  polling,  // no cgroups: the supervisor follows the process tree and polls its memory
  cgroup_v1,
  cgroup_v2,
};

struct NodeState {
  NodeStatus status;
  std::uint32_t allocated_cpus = 0;
  std::uint64_t allocated_memory_mib = 0;
  std::uint32_t allocated_gpus = 0;
  bool completing = false;  // a job's processes are being ended there
  std::optional<HostVitals> host;
  // Of its agent, on a cluster of many machines, once that has connected.
  std::string address;  // "10.0.0.7:6818"
  std::string release;
  std::optional<Instant> agent_started;

  static void fields(auto& s, auto& f) {
    f(1, s.status)(2, s.allocated_cpus)(3, s.allocated_memory_mib)(4, s.allocated_gpus)(5, s.completing);
    f(6, s.host)(7, s.address)(8, s.release)(9, s.agent_started);
  }
};

struct DaemonFacts {
  std::string version;
  std::string host;
  std::uint32_t pid = 0;
  Instant started;
  std::string state_dir;
  std::string socket;
  Containment containment = Containment::polling;
  bool binds_cpus = false;  // the hardware is real, so each job is kept to its own cores

  static void fields(auto& s, auto& f) {
    f(1, s.version)(2, s.host)(3, s.pid)(4, s.started)(5, s.state_dir)(6, s.socket)(7, s.containment);
    f(8, s.binds_cpus);
  }
};

// A reservation that is not over for good.
struct ReservationState {
  std::string name;
  Window occurrence;  // the one under way, or else the next; it may end at Instant::max()

  static void fields(auto& s, auto& f) { f(1, s.name)(2, s.occurrence); }
};

struct ClusterState {
  Site site;
  std::vector<NodeState> nodes;  // in the order of site.nodes
  DaemonFacts daemon;
  std::uint64_t pending_jobs = 0;  // these two count each task of an array
  std::uint64_t running_jobs = 0;
  Quantities licences_used;
  std::vector<ReservationState> reservations;
  ForecastAccuracy forecasts;

  static void fields(auto& s, auto& f) {
    f(1, s.site)(2, s.nodes)(3, s.daemon)(4, s.pending_jobs)(5, s.running_jobs)(6, s.licences_used);
    f(7, s.reservations)(8, s.forecasts);
  }
};

using allot::Association;

struct Associations {
  std::string cluster;
  std::vector<Association> list;

  static void fields(auto& s, auto& f) { f(1, s.cluster)(2, s.list); }
};

struct JobsChanged {
  std::vector<ChangeResult> results;

  static void fields(auto& s, auto& f) { f(1, s.results); }
};

struct StepCreated {
  Job job;
  Step step;
  std::string cluster;
  MpiSupport mpi = MpiSupport::none;  // the site's default
  std::string caller_address;         // the number by which the nodes know srun's host; empty on one machine

  static void fields(auto& s, auto& f) {
    f(1, s.job)(2, s.step)(3, s.cluster)(4, s.mpi)(5, s.caller_address);
  }
};

// The tree from `root` down, each account followed by its users and then its accounts, both in order of name.
// A user is there if the site names them in the account, or if they have submitted a job under it.
struct Shares {
  std::string cluster;
  std::vector<ShareRow> rows;

  static void fields(auto& s, auto& f) { f(1, s.cluster)(2, s.rows); }
};

struct PolicyChanges {
  std::vector<PolicyChange> list;

  static void fields(auto& s, auto& f) { f(1, s.list); }
};

struct Introductions {
  std::vector<std::string> tickets;  // in the order asked for; empty for the caller's own host

  static void fields(auto& s, auto& f) { f(1, s.tickets); }
};

// From an agent, in place of any answer: it has no link to the controller, or has lost it during the call.
struct ControllerAway {
  std::string why;

  static void fields(auto& s, auto& f) { f(1, s.why); }
};

struct HostState {
  enum class Part : std::uint8_t { whole_cluster, controller, agent };
  Part part = Part::whole_cluster;
  DaemonFacts daemon;
  std::string controller_address;     // empty if there is no network
  std::string link_trouble;           // of an agent that is not connected
  bool awaits_rules = false;          // the controller has yet to tell this agent which hold on its host
  std::vector<std::string> breaches;  // those that it cannot keep, each with the cause

  static void fields(auto& s, auto& f) {
    f(1, s.part)(2, s.daemon)(3, s.controller_address)(4, s.link_trouble)(5, s.awaits_rules)(6, s.breaches);
  }
};

struct JoinToken {
  std::string text;
  Instant expires;

  static void fields(auto& s, auto& f) { f(1, s.text)(2, s.expires); }
};

struct Enrolment {
  std::string host;
  Instant expires;  // its certificate
  bool revoked = false;
  bool connected = false;
  std::string address;  // these two: as of its last connection to this controller process
  std::string release;

  static void fields(auto& s, auto& f) {
    f(1, s.host)(2, s.expires)(3, s.revoked)(4, s.connected)(5, s.address)(6, s.release);
  }
};

struct Enrolments {
  std::vector<Enrolment> list;

  static void fields(auto& s, auto& f) { f(1, s.list); }
};

struct Monitored {
  std::shared_ptr<const monitor::Answer> answer;

  [[nodiscard]] bool valid() const { return answer != nullptr; }
  static void fields(auto& s, auto& f) { f(1, s.answer); }
};

using Reply =
    std::variant<Refusal, Done, Submitted, JobReached, QueueRows, HistoryRows, ClusterState, Associations,
                 Payload, JobsChanged, StepCreated, Shares, PolicyChanges, Introductions, ControllerAway,
                 HostState, JoinToken, Enrolments, SnapshotPart, Monitored>;

}  // namespace allot::wire
