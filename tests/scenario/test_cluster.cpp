#include "test_cluster.h"

namespace allot::test {
namespace {

Calendar calendar_of(const Site& site) {
  return Calendar::of(site.time_zone.empty() ? "UTC" : site.time_zone).value();
}

}  // namespace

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

Ask& Ask::in(std::string partition) {
  return with([&](auto& r) { r.partitions.push_back(std::move(partition)); });
}
Ask& Ask::qos(std::string name) {
  return with([&](auto& r) { r.qos = std::move(name); });
}
Ask& Ask::account(std::string name) {
  return with([&](auto& r) { r.account = std::move(name); });
}
Ask& Ask::constraint(std::string text) {
  return with([&](auto& r) { r.resources.constraint = std::move(text); });
}
Ask& Ask::gpus(std::uint32_t count, std::string model) {
  return with([&](auto& r) { r.resources.gpus = GpuRequest{.count = count, .model = std::move(model)}; });
}
Ask& Ask::licences(std::string text) {
  return with([&](auto& r) { r.licences = std::move(text); });
}
Ask& Ask::reservation(std::string name) {
  return with([&](auto& r) { r.reservation = std::move(name); });
}

Ask& Ask::array(std::uint32_t first, std::uint32_t last, std::uint32_t throttle) {
  return with([&](auto& r) { r.array = ArrayRequest{IndexSet::range(first, last), throttle}; });
}

Ask& Ask::after(Condition::Kind kind, JobId other, std::optional<std::uint32_t> task) {
  return with([&](auto& r) { r.dependency.conditions.push_back({kind, other, task}); });
}

TestCluster::TestCluster(Site site, Instant start) : source_{std::move(site)}, now_(start) { restart(); }

void TestCluster::restart(Millis away) {
  now_ += away;
  errands_.clear();
  const JobId next{saved_.empty() ? 1 : number(saved_.rbegin()->first) + 1};
  core_ = std::make_unique<core::Core>(source_, calendar_of(source_.declared), retired_, next);
  for (const auto& [name, status] : statuses_) core_->restore(status);
  for (const auto& [user, person] : people_) core_->restore(person);
  for (const auto& [payer, consumption] : consumptions_) core_->restore(consumption);
  core_->restore(forecasts_);
  for (const auto& [run, job] : attempts_) {
    if (job->settled()) core_->remember(*job);
  }
  for (const auto& [id, job] : saved_) core_->restore(*job);
  for (const auto& [key, step] : steps_) {
    if (!step.end) core_->restore(step);
  }
  core_->start(now_);
  for (const Node& node : core_->site().nodes) say_hello(node.name);
  settle();
}

void TestCluster::say_hello(const std::string& node) {
  const Machine& own = machine(node);
  if (!own.powered || !own.linked) return;
  due_reports_.push_back(
      {node,
       report::Hello{"boot " + std::to_string(own.boots), {own.runs.begin(), own.runs.end()}, own.hardware}});
}

void TestCluster::cut_off(const std::string& node, bool noticed) {
  machine(node).linked = false;
  if (noticed) hear({node, report::Silent{}});
}

void TestCluster::reconnect(const std::string& node) {
  machine(node).linked = true;
  say_hello(node);
  settle();
}

void TestCluster::cut_power(const std::string& node) {
  machine(node).powered = false;
  machine(node).runs.clear();
  hear({node, report::Silent{}});
}

void TestCluster::boot(const std::string& node) {
  machine(node).powered = true;
  machine(node).runs.clear();
  ++machine(node).boots;
  reconnect(node);
}

void TestCluster::end_errands(bool succeeded) {
  for (const core::Errand& errand : std::exchange(errands_, {})) {
    for (const std::string& node : errand.nodes) {
      if (succeeded && errand.kind != ErrandKind::power_on) cut_power(node);
    }
    core_->hear(now_, core::ErrandResult{errand.kind, errand.nodes, succeeded});
    settle();
  }
}

std::optional<Cause> TestCluster::change(const NodeChange& change, UserId caller) {
  const auto rejection = core_->change(now_, caller, change);
  settle();
  return rejection ? std::optional{rejection->cause} : std::nullopt;
}

void TestCluster::introduce(UserId user, std::string name, std::vector<std::string> groups) {
  core_->learn({user, std::move(name), std::move(groups)});
  settle();
}

std::optional<Cause> TestCluster::amend(std::vector<Amendment> amendments, UserId caller) {
  const auto rejection =
      core_->amend(now_, caller, core_->site().revision, std::move(amendments), {.action = "Test"});
  settle();
  return rejection ? std::optional{rejection->cause} : std::nullopt;
}

std::optional<Cause> TestCluster::reconfigure(Site site, UserId caller) {
  const std::size_t declared = site.nodes.size();
  const Calendar calendar = calendar_of(site);
  if (const auto rejection = core_->redeclare(now_, caller, std::move(site), calendar))
    return rejection->cause;
  retired_.assign(core_->site().nodes.begin() + static_cast<std::ptrdiff_t>(declared),
                  core_->site().nodes.end());
  settle();
  return std::nullopt;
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
  EXPECT_FALSE(change(NodeChange{{name}, availability, "test"}));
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
    now_ = std::clamp(core_->next_wake().value_or(until), now_, until);
    settle();
  }
}

void TestCluster::settle() {
  do {
    for (Report& report : std::exchange(due_reports_, {})) core_->hear(now_, std::move(report));
    save(core_->advance(now_));
    audit();
    after_each_turn();
  } while (!due_reports_.empty() || core_->next_wake().value_or(Instant::max()) <= now_);
}

void TestCluster::save(core::Effects effects) {
  for (const auto& [run, job] : effects.journal.jobs) saved_[run.job] = attempts_[run] = job;
  for (const auto& [key, step] : effects.journal.steps) steps_.insert_or_assign(key, step);
  for (const auto& [name, status] : effects.journal.nodes) statuses_[name] = status;
  if (effects.journal.site) source_ = *effects.journal.site;
  for (const auto& [user, person] : effects.journal.people) people_[user] = person;
  for (const auto& [payer, consumption] : effects.journal.consumption) consumptions_[payer] = consumption;
  for (const PolicyChange& change : effects.journal.policy_changes) policy_changes_.push_back(change);
  if (effects.journal.forecasts) forecasts_ = *effects.journal.forecasts;
  if (const auto& news = effects.experience) {
    experience_.users.insert(experience_.users.end(), news->users.begin(), news->users.end());
    experience_.usual_stay = news->usual_stay;
  }
  letters_.insert(letters_.end(), effects.letters.begin(), effects.letters.end());
  if (effects.plan) plan_ = std::move(*effects.plan);
  for (core::Errand& errand : effects.errands) errands_.push_back(std::move(errand));
  for (Order& order : effects.orders) {
    if (machine(order.node).powered && machine(order.node).linked) obey(order);
    orders_.push_back(std::move(order));
  }
}

void TestCluster::obey(const Order& order) {
  const auto* control = std::get_if<order::Control>(&order.body);
  if (std::holds_alternative<order::Launch>(order.body)) {
    EXPECT_TRUE(launched_.emplace(order.node, order.run).second)
        << "job " << number(order.run.job) << " was launched twice";
    machine(order.node).runs.insert(order.run);
  } else if (std::holds_alternative<order::Forget>(order.body)) {
    machine(order.node).runs.erase(order.run);
  } else if (std::holds_alternative<order::Enlist>(order.body)) {
    say_hello(order.node);
  } else if (control != nullptr && control->stop && prompt_nodes) {
    due_reports_.push_back({order.node, report::RunEnded{order.run, now_, Ending::stopped, {.signal = 15}}});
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
  for (const Node& node : core_->site().nodes) {
    EXPECT_TRUE(core_->nodes()[*core_->nodes().find(node.name)].held == held[node.name]) << node.name;
    EXPECT_LE(held[node.name].memory_mib, core::capacity(node).memory_mib) << node.name;
  }
}

Rejection TestCluster::wait(JobId id) const {
  if (state(id) != JobState::pending) throw std::runtime_error("the job is not pending");
  return record(id).wait.value_or(plan_.of(record(id)).wait);
}

std::uint32_t TestCluster::priority(JobId id) const {
  return core_->ranking()->priority(record(id), now_, nullptr);
}

std::optional<Forecast> TestCluster::forecast(JobId id) const { return plan_.of(record(id)).forecast; }

std::optional<Forecast> TestCluster::likely(JobId id) {
  return core_->foresee(now_).forecast(id, forecast(id));
}

Snapshot TestCluster::snapshot() const {
  Snapshot snapshot{.time = now_,
                    .site = core_->site(),
                    .experience = experience_,
                    .ranked_at = plan_.ranked_at,
                    .bookings = plan_.rooms};
  for (const auto& [name, status] : statuses_) snapshot.nodes.push_back(status);
  for (const auto& [user, person] : people_) snapshot.people.push_back(person);
  for (const auto& [payer, consumption] : consumptions_) snapshot.consumptions.push_back(consumption);
  for (const auto& [id, job] : saved_) {
    if (job->settled()) continue;
    QueueRow& row = snapshot.jobs.emplace_back(QueueRow{*job});
    if (job->state != JobState::pending) continue;
    row.job.wait = wait(id);
    if (!job->wait) row.forecast = forecast(id);
  }
  return snapshot;
}

ShareRow TestCluster::share(const std::string& account, const std::string& user) const {
  core::People people;
  for (const auto& [id, person] : people_) people.learn(person);
  for (ShareRow& row : core::share_rows(*core_->ranking()->rules(), people, consumptions_, now_)) {
    if (row.account == account && row.user == user) return std::move(row);
  }
  throw std::runtime_error("the tree has no such row");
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
