#include "test_cluster.h"

#include "base/check.h"

namespace allot::test {

Site nodes(std::uint32_t count, std::uint32_t cpus) {
  Site site{.name = "test", .partitions = {{.name = "main", .default_memory_per_cpu_mib = 1000}}};
  for (std::uint32_t index = 1; index <= count; ++index) {
    site.nodes.push_back(
        {.name = "n" + std::to_string(index), .cores_per_socket = cpus, .memory_mib = cpus * 1000ULL});
    site.partitions.front().nodes.push_back(site.nodes.back().name);
  }
  return site;
}

Ask& Ask::with(const std::function<void(JobRequest&)>& edit) {
  edit(request);
  return *this;
}

Ask& Ask::cpus(std::uint32_t count) {
  return with([&](auto& r) { r.resources.cpus_per_task = count; });
}
Ask& Ask::tasks(std::uint32_t count) {
  return with([&](auto& r) { r.resources.tasks = count; });
}
Ask& Ask::nodes(std::uint32_t count) {
  return with([&](auto& r) { r.resources.min_nodes = r.resources.max_nodes = count; });
}
Ask& Ask::memory(std::uint64_t mib) {
  return with([&](auto& r) { r.resources.memory = MemoryRequest{.mib = mib}; });
}
Ask& Ask::minutes(int count) {
  return with([&](auto& r) { r.time_limit = Minutes{count}; });
}

Ask& Ask::array(std::uint32_t first, std::uint32_t last, std::uint32_t throttle) {
  return with([&](auto& r) { r.array = ArrayRequest{IndexSet::range(first, last), throttle}; });
}

Ask& Ask::after(Condition::Kind kind, JobId other, std::optional<std::uint32_t> task) {
  return with([&](auto& r) { r.dependency.conditions.push_back({kind, other, task}); });
}

TestCluster::TestCluster(Site site) : site_(std::move(site)) { restart(); }

void TestCluster::restart() {
  const JobId next{saved_.empty() ? 1 : number(saved_.rbegin()->first) + 1};
  core_ = std::make_unique<core::Core>(site_, next);
  for (const auto& [name, status] : statuses_) core_->restore(status);
  for (const auto& [id, job] : saved_) ALLOT_CHECK(core_->restore(*job));
  for (const auto& [key, step] : steps_) {
    if (!step.end) core_->restore(step);
  }
  say_hello();
  settle();
}

void TestCluster::say_hello() {
  for (const Node& node : site_.nodes) {
    report::Hello hello{"first boot"};
    for (const auto& [name, run] : on_nodes_) {
      if (name == node.name) hello.runs.push_back(run);
    }
    core_->hear(now_, {node.name, hello});
  }
}

JobId TestCluster::submit(const Ask& ask, UserId owner) {
  const auto accepted = core_->submit(now_, {owner}, ask.request);
  if (!accepted)
    throw std::runtime_error("refused, cause " +
                             std::to_string(number(accepted.error().rejections[0].cause)));
  settle();
  return accepted->submission->id;
}

Refusal TestCluster::refused(const Ask& ask, UserId owner) {
  const auto accepted = core_->submit(now_, {owner}, ask.request);
  if (accepted) throw std::runtime_error("the job was accepted");
  return accepted.error();
}

std::optional<Cause> TestCluster::change(const JobSelector& target, const JobChange& change, UserId caller) {
  const auto rejection = core_->change(now_, caller, {.jobs = {target}}, change).at(0).rejection;
  settle();
  return rejection ? std::optional{rejection->cause} : std::nullopt;
}

void TestCluster::set_node(const std::string& name, Availability availability) {
  EXPECT_FALSE(core_->change(now_, UserId::root, NodeChange{{name}, availability, "test"}));
  settle();
}

Result<Step, Rejection> TestCluster::start_step(JobId id, const StepRequest& request) {
  auto step = core_->create_step(now_, record(id).user(), id, request, 0);
  settle();
  return step;
}

void TestCluster::finish(const Step& step, ExitStatus exit) {
  for (const Share& share : step.placement)
    hear({share.node, report::StepEnded{step.run, step.id, now_, Ending::exited, exit}});
}

void TestCluster::finish(JobId id, ExitStatus exit, Ending ending) {
  const Job job = record(id);
  for (const auto& node : job.run->busy_nodes)
    hear({node, report::RunEnded{job.run_id(), now_, ending, exit}});
}

void TestCluster::hear(Report report) {
  core_->hear(now_, std::move(report));
  settle();
}

void TestCluster::pass(Millis time) {
  const Instant until = now_ + time;
  while (now_ < until) {
    now_ = std::min(until, core_->next_wake().value_or(until));
    settle();
  }
}

void TestCluster::settle() {
  do {
    for (Report& report : std::exchange(due_reports_, {})) core_->hear(now_, std::move(report));
    save(core_->advance(now_));
    audit();
  } while (!due_reports_.empty() || core_->next_wake().value_or(Instant::max()) <= now_);
}

void TestCluster::save(core::Effects effects) {
  for (const auto& [run, job] : effects.journal.jobs) saved_[run.job] = job;
  for (const auto& [key, step] : effects.journal.steps) steps_.insert_or_assign(key, step);
  for (const auto& [name, status] : effects.journal.nodes) statuses_[name] = status;
  if (effects.plan) plan_ = std::move(*effects.plan);
  for (Order& order : effects.orders) {
    const std::pair stay{order.node, order.run};
    const auto* control = std::get_if<order::Control>(&order.body);
    if (std::holds_alternative<order::Launch>(order.body)) {
      EXPECT_TRUE(launched_.insert(stay).second) << "job " << number(order.run.job) << " was launched twice";
      on_nodes_.insert(stay);
    } else if (std::holds_alternative<order::Forget>(order.body)) {
      on_nodes_.erase(stay);
    } else if (control != nullptr && control->stop && prompt_nodes) {
      due_reports_.push_back(
          {order.node, report::RunEnded{order.run, now_, Ending::stopped, {.signal = 15}}});
    }
    orders_.push_back(std::move(order));
  }
}

void TestCluster::audit() const {
  std::map<std::string, core::Amounts> held;
  std::set<std::pair<std::string, std::uint32_t>> gpus;
  core::Census census;
  for (const auto& [id, job] : saved_) {
    if (job->state == JobState::pending) census.pending_tasks += job->array ? job->array->tasks.size() : 1;
    if (!job->run || job->settled()) continue;
    ++census.running_jobs;
    for (const std::string& node : job->run->busy_nodes) {
      const Share& share = *share_on(job->run->placement, node);
      const auto cpus = job->state == JobState::suspended ? 0 : share.cpus.size();
      held[node] += {static_cast<std::int64_t>(cpus), static_cast<std::int64_t>(share.memory_mib),
                     static_cast<std::int64_t>(share.gpus.size())};
      for (const auto gpu : share.gpus.values()) EXPECT_TRUE(gpus.emplace(node, gpu).second);
    }
  }
  EXPECT_EQ(core_->census().pending_tasks, census.pending_tasks);
  EXPECT_EQ(core_->census().running_jobs, census.running_jobs);
  for (const Node& node : site_.nodes) {
    EXPECT_TRUE(core_->nodes()[*core_->nodes().find(node.name)].held == held[node.name]) << node.name;
    EXPECT_LE(held[node.name].memory_mib, core::capacity(node).memory_mib) << node.name;
  }
}

Cause TestCluster::reason(JobId id) const {
  if (state(id) != JobState::pending) throw std::runtime_error("the job is not pending");
  if (const auto& wait = record(id).wait) return wait->cause;
  return plan_.contains(id) ? plan_.at(id).wait.cause : Cause::priority;
}

std::optional<Forecast> TestCluster::forecast(JobId id) const {
  return plan_.contains(id) ? plan_.at(id).forecast : std::nullopt;
}

JobId TestCluster::task(JobId array, std::uint32_t index) const {
  for (const auto& [id, job] : saved_) {
    if (selects({array, IndexSet::range(index, index)}, *job)) return id;
  }
  throw std::runtime_error("no record has that task");
}

std::vector<JobId> TestCluster::in_state(JobState wanted) const {
  std::vector<JobId> found;
  for (const auto& [id, job] : saved_) {
    if (job->state == wanted) found.push_back(id);
  }
  return found;
}

}  // namespace allot::test
