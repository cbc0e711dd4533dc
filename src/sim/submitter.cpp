#include "sim/submitter.h"

namespace allot::sim {
namespace {

constexpr std::uint32_t kFirstUser = 1000;

UserId user_id(Name user) { return UserId{kFirstUser + number(user)}; }

JobRequest request_of(const Scenario& scenario, const Trace& trace, const TraceJob& job) {
  JobRequest request{.name = "job", .work_dir = "/", .requeue_left_to_site = true};
  if (job.limit) request.time_limit = std::chrono::ceil<Minutes>(*job.limit);
  if (scenario.is_pool) {
    request.resources.cpus_per_task = job.cpus;
    return request;
  }
  // With none, it would get the site's default and be cut short. So it asks for more than it can have.
  if (!job.limit) request.time_limit = std::max(core::kPlanningHorizon, std::chrono::ceil<Minutes>(job.run));
  const Site& site = scenario.site;
  const auto known = [&](const auto& things, Name name) {
    return named(things, trace.names[name]) != nullptr ? trace.names[name] : "";
  };
  request.resources = trace.resources[job.resources];
  request.account = known(site.accounts, job.account);
  request.qos = known(site.qos, job.qos);
  if (auto partition = known(site.partitions, job.partition); !partition.empty())
    request.partitions = {std::move(partition)};
  return request;
}

Result<JobRequest, Skip> as_advised(JobRequest request, const Refusal& refusal, const TraceJob& job) {
  const Rejection& why = refusal.rejections.front();
  const bool is_too_long = why.cause == Cause::time_limit || why.cause == Cause::no_gap ||
                           (why.limit && why.limit->measure == LimitName::Measure::time);
  if (is_too_long && refusal.rejections.size() == 1 && job.run <= Minutes(why.allowed)) {
    request.time_limit = Minutes(why.allowed);
  } else if (why.cause == Cause::qos_not_granted) {
    request.qos.clear();
  } else if (!refusal.alternatives.empty()) {
    const Alternative& other = refusal.alternatives.front();
    if (!other.partition.empty()) request.partitions = {other.partition};
    if (!other.qos.empty()) request.qos = other.qos;
    if (!other.account.empty()) request.account = other.account;
  } else if (is_too_long) {
    return tl::make_unexpected(Skip::too_long);
  } else {
    const bool is_too_wide =
        why.cause == Cause::node_count || why.cause == Cause::task_count || why.cause == Cause::cpus_per_task;
    return tl::make_unexpected(is_too_wide ? Skip::too_wide : Skip::refused);
  }
  return request;
}

}  // namespace

std::unique_ptr<core::Core> set_up(const Scenario& scenario, const Trace& trace) {
  Site site = scenario.site;
  const auto users = static_cast<std::uint32_t>(trace.users.all().size());
  site.administrators.clear();
  for (std::uint32_t user = 0; user < users && !scenario.is_pool; ++user)
    site.administrators.push_back(user_id(Name{user}));
  Calendar calendar = Calendar::of(site.time_zone).value_or(Calendar::utc());
  auto core = std::make_unique<core::Core>(SiteSource{std::move(site)}, std::move(calendar),
                                           std::vector<Node>{}, JobId{1});
  for (const Node& node : scenario.site.nodes) core->restore(NodeStatus{.name = node.name});
  for (std::uint32_t user = 0; user < users; ++user)
    core->restore(Person{user_id(Name{user}), trace.users[Name{user}]});
  return core;
}

Result<Submitted, LeftOut> submit(core::Core& core, const Scenario& scenario, const Trace& trace,
                                  const TraceJob& job) {
  constexpr int kMostTries = 4;
  if (scenario.is_pool && job.most_cpus > scenario.processors())
    return tl::make_unexpected(LeftOut{Skip::too_wide});
  Result<JobRequest, Skip> request = request_of(scenario, trace, job);
  for (int tries = 0; tries < kMostTries; ++tries) {
    const auto accepted = core.submit(job.submitted, {user_id(job.user)}, *request);
    if (accepted) return Submitted{accepted->submission->id, tries > 0};
    request = as_advised(std::move(*request), accepted.error(), job);
    if (!request) return tl::make_unexpected(LeftOut{request.error(), accepted.error().rejections.front()});
  }
  return tl::make_unexpected(LeftOut{});
}

}  // namespace allot::sim
