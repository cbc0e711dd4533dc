#include "cluster/hub/vouching.h"

#include "base/overloaded.h"

namespace allot::cluster {
namespace {

namespace c = wire::call;

template <class... Kinds, class Variant>
bool is_one_of(const Variant& value) {
  return (std::holds_alternative<Kinds>(value) || ...);
}

bool is_public(const wire::Call& call) {
  return is_one_of<c::QueryQueue, c::QueryHistory, c::QueryCluster, c::QueryAssociations, c::QueryShares,
                   c::QueryPolicyChanges, c::AwaitJob, c::QuerySnapshot, c::Monitor>(call);
}

// What any job's script may do to its own job. None of it needs an administrator's rights.
bool stays_within_job(const wire::Call& call, const std::function<bool(JobId)>& is_there) {
  const auto changes = [&](const c::ChangeJobs& changing) {
    const auto& jobs = changing.filter.jobs;
    return is_one_of<change::Cancel, change::Signal, change::Requeue>(changing.change) && !jobs.empty() &&
           std::all_of(jobs.begin(), jobs.end(), [&](const JobSelector& each) { return is_there(each.job); });
  };
  return std::visit(Overloaded{changes, [&](const c::CreateStep& step) { return is_there(step.job); },
                               [&](const c::Introduce& meeting) { return is_there(meeting.run.job); },
                               [](const auto& /*other*/) { return false; }},
                    call);
}

Result<Belief> judge_strictly(const Site& site, const std::string& host, UserId caller,
                              const wire::Call& call, const Evidence& evidence) {
  const Node* node = named(site.nodes, host);
  if (node == nullptr) return fail("the site file does not declare " + host);
  if (node->trusted) return Belief::whole;
  if (site.is_administrator(caller)) {
    if (stays_within_job(call, evidence.has_job_there)) return Belief::user_only;
    return fail(host +
                " is not trusted to speak for an administrator; do this on the controller's host, or give " +
                host + " `trusted = true` in the site file");
  }
  if (node->role != NodeRole::compute || evidence.has_any_job_there()) return Belief::user_only;
  return fail(host +
              " is a compute node, and speaks only for users who have a job on it; do this on a login host");
}

}  // namespace

Result<Belief> judge(const Site& site, const std::string& host, UserId caller, const wire::Call& call,
                     const Evidence& evidence) {
  auto belief = judge_strictly(site, host, caller, call, evidence);
  if (!belief && is_public(call)) return Belief::anonymous;
  return belief;
}

}  // namespace allot::cluster
