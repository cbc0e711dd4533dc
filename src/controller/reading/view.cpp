#include "controller/reading/view.h"

#include <algorithm>

#include "model/site/occurrences.h"

namespace allot::controller {
namespace {

std::vector<wire::ReservationState> next_occurrences(Instant now, const core::Rules& rules) {
  std::vector<wire::ReservationState> found;
  for (const Reservation& each : rules.site().reservations) {
    if (const auto stretch = next_occurrence(each, rules.calendar(), now))
      found.push_back({each.name, *stretch});
  }
  return found;
}

std::vector<wire::ReservationState> maintenance_in(Window period, const core::Rules& rules) {
  // Keeps the answer small whatever is asked, since weekly hours may have no first day and no last.
  constexpr std::chrono::days kReach{10 * 366};
  const Instant now = wall_clock();
  const Instant end = std::min(period.end, now + kReach);
  std::vector<wire::ReservationState> found;
  for (const Reservation& each : rules.site().reservations) {
    Instant from = std::max(period.start, now - kReach);
    while (each.maintenance && from < end) {
      const auto stretch = next_occurrence(each, rules.calendar(), from);
      if (!stretch || stretch->start >= end) break;
      found.push_back({each.name, *stretch});
      from = stretch->end;
    }
  }
  return found;
}

template <class T>
void prefetch(const T& record) {
  constexpr std::size_t kCacheLineBytes = 64;
  for (std::size_t offset = 0; offset < sizeof record; offset += kCacheLineBytes)
    __builtin_prefetch(reinterpret_cast<const char*>(&record) + offset);
}

}  // namespace

wire::QueueRow QueueSnapshot::row(std::size_t index) const {
  // Rows are asked for in order, and a long queue is in no cache.
  if (index + 2 < jobs.size()) {
    prefetch(*jobs[index + 2]);
    prefetch(*jobs[index + 1]->submission);
  }
  wire::QueueRow row{*jobs[index]};
  if (const auto found = steps.find(row.job.id); found != steps.end()) row.steps = found->second;
  if (row.job.state != JobState::pending) return row;
  const auto promise = ranking->predicts() ? std::optional{foresight->promise(row.job)} : std::nullopt;
  row.factors = ranking->factors(row.job, time, promise ? &*promise : nullptr);
  row.job.priority = ranking->priority(row.job, time, promise ? &*promise : nullptr);
  if (row.job.wait) return row;
  core::Prospect prospect = plan->of(row.job);
  row.job.wait = std::move(prospect.wait);
  row.forecast = foresight->forecast(row.job.id, std::move(prospect.forecast));
  return row;
}

void View::Contents::apply(ViewUpdate update) {
  if (update.from_scratch) *this = {};
  for (JobPtr& job : update.jobs) {
    if (job->id != job->submission->id) tasks.emplace(job->submission->id, job->id);
    if (job->run && !job->settled()) {
      on_nodes.emplace(job->user(), job->id);
    } else {
      on_nodes.erase({job->user(), job->id});
    }
    JobPtr& slot = jobs[job->id];
    board.note(slot.get(), job, update.ranking->rules()->calendar());
    slot = std::move(job);
  }
  for (const JobId id : update.expired) {
    if (const auto gone = jobs.extract(id)) tasks.erase({gone.mapped()->submission->id, id});
  }
  for (auto& [key, step] : update.steps) {
    running_steps.erase(key);
    if (!step.end) running_steps.emplace(key, std::move(step));
  }
  if (update.plan) plan = std::make_shared<const core::Plan>(std::move(*update.plan));
  if (update.foresight) foresight = std::move(update.foresight);
  ranking = std::move(update.ranking);
  nodes.resize(ranking->rules()->site().nodes.size());
  for (auto& [place, node] : update.nodes) nodes[place] = std::move(node);
  for (Person& person : update.people) people.learn(std::move(person));
  for (const Consumption& each : update.consumptions)
    consumptions.insert_or_assign({each.user, each.account}, each);
  census = std::move(update.census);
  if (!update.experience) return;
  for (auto& [user, runs] : update.experience->users) past_runs[user] = std::move(runs);
  usual_stay = update.experience->usual_stay;
}

std::vector<JobPtr> View::Contents::select(const std::vector<JobSelector>& selectors) const {
  std::map<JobId, std::vector<const JobSelector*>> by_id;
  for (const JobSelector& selector : selectors) by_id[selector.job].push_back(&selector);

  std::vector<JobPtr> selected;
  for (const auto& entry : by_id) {
    const JobId id = entry.first;
    const auto consider = [&](const JobPtr& job) {
      const auto names_it = [&](const JobSelector* selector) { return selects(*selector, *job); };
      if (std::any_of(entry.second.begin(), entry.second.end(), names_it)) selected.push_back(job);
    };
    if (const auto own = jobs.find(id); own != jobs.end()) consider(own->second);
    for (auto task = tasks.lower_bound({id, JobId{}}); task != tasks.end() && task->first == id; ++task) {
      consider(jobs.at(task->second));
    }
  }
  std::sort(selected.begin(), selected.end(), [](const JobPtr& a, const JobPtr& b) { return a->id < b->id; });
  selected.erase(std::unique(selected.begin(), selected.end()), selected.end());
  return selected;
}

void View::publish(ViewUpdate update) {
  {
    const std::lock_guard lock{backlog_mutex_};
    rules_ = update.ranking->rules();
    backlog_.push_back(std::move(update));
  }
  if (const std::unique_lock lock{contents_mutex_, std::try_to_lock}) catch_up();
}

void View::catch_up() {
  std::vector<ViewUpdate> updates;
  {
    const std::lock_guard lock{backlog_mutex_};
    updates.swap(backlog_);
  }
  for (ViewUpdate& update : updates) contents_.apply(std::move(update));
}

// While jobs only run on, the core seldom ranks the queue. This is the ranking that it would make.
std::shared_ptr<const core::Ranking> View::recent_ranking(Instant now) {
  const auto& last = contents_.ranking;
  const Millis shelf_life = Seconds{1} + Millis{last->size()};
  if (!last->rules()->site().priority || now - last->as_of() < shelf_life) return last;
  return contents_.ranking = std::make_shared<const core::Ranking>(last->rules(), contents_.people,
                                                                   contents_.consumptions, now);
}

const Site& View::site_without_members() {
  const auto& rules = contents_.ranking->rules();
  if (brief_of_ != rules) {
    brief_of_ = rules;
    brief_site_ = rules->site();
    brief_site_.memberships = {};
    brief_site_.users = {};
    brief_site_.problems = {};
  }
  return brief_site_;
}

QueueSnapshot View::queue(const wire::call::QueryQueue& query) {
  const std::lock_guard lock{contents_mutex_};
  catch_up();
  return select(query);
}

std::pair<Snapshot, QueueSnapshot> View::snapshot(const wire::call::QuerySnapshot& query) {
  const std::lock_guard lock{contents_mutex_};
  catch_up();
  QueueSnapshot queue =
      query.with_jobs ? select({.unsettled_only = true}) : QueueSnapshot{.time = wall_clock()};
  const core::Plan& plan = *contents_.plan;
  Snapshot head{.time = queue.time,
                .site = contents_.ranking->rules()->site(),
                .experience = experience_for(queue.jobs),
                .ranked_at = queue.time};
  for (const wire::NodeState& node : contents_.nodes) head.nodes.push_back(node.status);
  for (const auto& [user, person] : contents_.people.all()) head.people.push_back(person);
  for (const auto& [payer, consumption] : contents_.consumptions) head.consumptions.push_back(consumption);
  // Until a sweep has ended under a new site, the plan is of the old one's nodes.
  if (query.with_jobs && plan.revision == head.site.revision) {
    head.ranked_at = plan.ranked_at;
    head.bookings = plan.rooms;
  }
  return {std::move(head), std::move(queue)};
}

Experience View::experience_for(const std::vector<JobPtr>& jobs) const {
  std::set<UserId> users;
  for (const JobPtr& job : jobs) users.insert(job->user());
  Experience experience{.usual_stay = contents_.usual_stay};
  for (const UserId user : users) {
    if (const auto found = contents_.past_runs.find(user); found != contents_.past_runs.end())
      experience.users.push_back({user, found->second});
  }
  return experience;
}

QueueSnapshot View::select(const wire::call::QueryQueue& query) {
  QueueSnapshot snapshot{.plan = contents_.plan, .foresight = contents_.foresight, .time = wall_clock()};
  snapshot.ranking = recent_ranking(snapshot.time);
  const auto consider = [&](const JobPtr& job) {
    if (!(query.unsettled_only && job->settled()) && passes(query.filter, *job)) snapshot.jobs.push_back(job);
  };
  if (query.filter.jobs.empty()) {
    for (const auto& [id, job] : contents_.jobs) consider(job);
  } else {
    const auto selected = contents_.select(query.filter.jobs);
    // An array is known even if it has none of the tasks asked for.
    snapshot.any_job_known =
        !selected.empty() ||
        std::any_of(query.filter.jobs.begin(), query.filter.jobs.end(),
                    [&](const JobSelector& one) { return contents_.jobs.contains(one.job); });
    std::for_each(selected.begin(), selected.end(), consider);
  }
  if (!query.with_steps) return snapshot;
  for (const JobPtr& job : snapshot.jobs) {
    const auto& steps = contents_.running_steps;
    for (auto step = steps.lower_bound({job->run_id()});
         step != steps.end() && step->first.run == job->run_id(); ++step) {
      snapshot.steps[job->id].push_back(step->second);
    }
  }
  return snapshot;
}

wire::ClusterState View::cluster(const wire::call::QueryCluster& query) {
  const std::lock_guard lock{contents_mutex_};
  catch_up();
  const core::Rules& rules = *contents_.ranking->rules();
  wire::ClusterState cluster{.site = query.with_members ? rules.site() : site_without_members(),
                             .nodes = contents_.nodes,
                             .pending_jobs = contents_.census.pending_tasks,
                             .running_jobs = contents_.census.running_jobs,
                             .licences_used = contents_.census.licences_used,
                             .forecasts = contents_.census.forecasts};
  cluster.reservations = query.maintenance_in ? maintenance_in(*query.maintenance_in, rules)
                                              : next_occurrences(wall_clock(), rules);
  return cluster;
}

NodesSnapshot View::nodes() {
  const std::lock_guard lock{contents_mutex_};
  catch_up();
  return {contents_.ranking->rules(), contents_.nodes, contents_.census};
}

core::Census View::census() {
  const std::lock_guard lock{contents_mutex_};
  catch_up();
  return contents_.census;
}

wire::Shares View::shares() {
  const std::lock_guard lock{contents_mutex_};
  catch_up();
  const core::Rules& rules = *contents_.ranking->rules();
  return {rules.site().name, core::share_rows(rules, contents_.people, contents_.consumptions, wall_clock())};
}

void View::look(const std::function<void(const Sight&)>& use) {
  const std::lock_guard lock{contents_mutex_};
  catch_up();
  Contents& now = contents_;
  use({now.ranking->rules(), now.plan, now.foresight, now.jobs, now.nodes, now.people, now.board});
}

JobPtr View::job(JobId id) {
  const std::lock_guard lock{contents_mutex_};
  catch_up();
  const auto found = contents_.jobs.find(id);
  return found == contents_.jobs.end() ? nullptr : found->second;
}

bool View::has_job_on(UserId user, const std::string& node) {
  const std::lock_guard lock{contents_mutex_};
  catch_up();
  const auto& running = contents_.on_nodes;
  for (auto each = running.lower_bound({user, JobId{}}); each != running.end() && each->first == user;
       ++each) {
    if (core::lists(contents_.jobs.at(each->second)->run->busy_nodes, node)) return true;
  }
  return false;
}

std::shared_ptr<const core::Rules> View::rules() {
  const std::lock_guard lock{backlog_mutex_};
  return rules_;
}

}  // namespace allot::controller
