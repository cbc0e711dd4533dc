#include "controller/overview/overseer.h"

#include "controller/overview/informant.h"
#include "controller/overview/job_finder.h"
#include "controller/watch/monitored.h"
#include "overview/shares.h"
#include "wire/vitals.h"

namespace allot::controller {
namespace {

constexpr std::size_t kRunsPerSlice = 250;
constexpr const char* kLedgerIsShort =
    "The controller is still reading the jobs that ended before it last started, so the older ones are "
    "missing.";

Rejection unreadable(const Error& error) {
  return {.cause = Cause::unavailable,
          .outlook = Outlook::not_now,
          .subject = "cannot read the job history: " + error.message};
}

const JobPtr* waiting_job(const Sight& sight, JobId id) {
  const auto found = sight.jobs.find(id);
  const bool waits = found != sight.jobs.end() && found->second->state == JobState::pending;
  return waits && !found->second->wait ? &found->second : nullptr;
}

std::vector<JobPtr> next_to_start(const Sight& sight) {
  std::vector<std::pair<Instant, JobId>> starts;
  for (const auto& [id, start] : sight.foresight->starts) starts.emplace_back(start.likely, id);
  for (const auto& [id, prospect] : sight.plan->booked) {
    if (prospect.forecast && !sight.foresight->starts.contains(id))
      starts.emplace_back(prospect.forecast->start, id);
  }
  std::ranges::sort(starts);
  std::vector<JobPtr> jobs;
  for (const auto& [time, id] : starts) {
    if (jobs.size() == overview::kJobsInQueueView) break;
    if (const JobPtr* job = waiting_job(sight, id)) jobs.push_back(*job);
  }
  return jobs;
}

std::vector<overview::Booking> bookings_of(const Sight& sight) {
  std::vector<overview::Booking> bookings;
  // Until a sweep has ended under a new site, the plan is of the old one's nodes.
  if (sight.plan->revision != sight.rules->site().revision) return bookings;
  for (const BookedRoom& booked : sight.plan->rooms) {
    if (const JobPtr* job = waiting_job(sight, booked.job)) bookings.push_back({job->get(), &booked.room});
  }
  return bookings;
}

void add_measures(overview::NodeView& view, wire::NodeState state, wire::OrderSink& nodes) {
  std::vector<wire::NodeState> one{std::move(state)};
  nodes.describe(one);
  if (const HostVitals* vitals = wire::live_vitals(one.front()))
    view.load_hundredths = vitals->load_hundredths;
  if (const HostActivity* activity = wire::live_activity(one.front()))
    view.available_memory_mib = std::min(activity->available_memory_mib, view.total.memory_mib);
}

}  // namespace

void Overseer::start(std::string store_path, wire::OrderSink& nodes) {
  store_path_ = std::move(store_path);
  nodes_ = &nodes;
  thread_ = std::thread{[this] {
    while (const auto tasks = tasks_.take(1, std::nullopt)) tasks->front()();
  }};
}

void Overseer::stop() {
  tasks_.close();
  if (thread_.joinable()) thread_.join();
}

void Overseer::answer(Caller caller, overview::Question question) {
  tasks_.post([this, caller = std::move(caller), question = std::move(question)] {
    if (!lists_) {
      auto opened = store::JobLists::open(store_path_);
      if (!opened) return caller.answer->finish(refusal(unreadable(opened.error())));
      lists_ = std::move(*opened);
    }
    Asking asking{caller.identity.user};
    Body body = std::visit([&](const auto& asked) { return reply(asked, asking); }, question.body);
    if (!body) return caller.answer->finish(refusal(body.error()));
    overview::Overview answer{std::move(*body), asking.now, std::move(asking.gaps)};
    caller.answer->finish(monitored(std::move(answer)));
  });
}

void Overseer::with_scene(Instant now, const std::function<void(const overview::Scene&, const Sight&)>& use) {
  view_.look([&](const Sight& sight) {
    const Site& site = sight.rules->site();
    if (!floor_ || &floor_->site() != &site)
      floor_.emplace(std::shared_ptr<const Site>{sight.rules, &site}, sight.rules->calendar());
    const overview::Informant informant = informant_of(sight, now);
    use({now, *floor_, sight.nodes, sight.board.queue(), informant}, sight);
  });
}

Instant Overseer::extend_ledger() {
  Window missing{.start = wall_clock() - overview::kLedgerSpan};
  view_.look([&](const Sight& sight) { missing.end = sight.board.ledger_start(); });
  if (missing.end <= missing.start) return Instant::min();
  const auto slice = lists_->ended_in(missing, kRunsPerSlice);
  if (!slice) return missing.end;
  view_.look([&](const Sight& sight) {
    sight.board.extend_ledger({slice->from, missing.end}, slice->runs, sight.rules->calendar());
  });
  if (slice->from == missing.start) return Instant::min();
  if (!std::exchange(is_extending_, true)) {
    tasks_.post([this] {
      is_extending_ = false;
      extend_ledger();
    });
  }
  return slice->from;
}

void Overseer::require_ledger(Instant since, Asking& asking) {
  if (extend_ledger() > since) asking.gaps.emplace_back(kLedgerIsShort);
}

Overseer::Body Overseer::reply(const overview::AskSite& /*asked*/, Asking& asking) {
  const auto rules = view_.rules();
  return overview::SiteView{rules->site().name, rules->site().support,
                            rules->site().is_administrator(asking.reader)};
}

Overseer::Body Overseer::reply(const overview::AskCluster& /*asked*/, Asking& asking) {
  overview::ClusterView view;
  with_scene(asking.now, [&](const overview::Scene& scene, const Sight& sight) {
    view = overview::cluster_view(scene, sight.board.reasons(*sight.plan, sight.jobs), next_to_start(sight));
  });
  return view;
}

Overseer::Body Overseer::reply(const overview::AskPlan& asked, Asking& asking) {
  std::optional<overview::PlanView> view;
  with_scene(asking.now, [&](const overview::Scene& scene, const Sight& sight) {
    view = overview::plan_view(scene, bookings_of(sight), asked);
  });
  if (!view) return tl::make_unexpected(Rejection{Cause::unknown_partition});
  return std::move(*view);
}

Overseer::Body Overseer::reply(const overview::AskJobs& asked, Asking& asking) {
  auto list = JobFinder{view_, *lists_, asking.now}.list(asked, asking.gaps);
  if (!list) return tl::make_unexpected(unreadable(list.error()));
  return std::move(*list);
}

Overseer::Body Overseer::reply(const overview::AskJob& asked, Asking& asking) {
  auto found = JobFinder{view_, *lists_, asking.now}.find(asked.job);
  if (!found) return tl::make_unexpected(unreadable(found.error()));
  if (!*found) return tl::make_unexpected(Rejection{Cause::unknown_job});
  overview::JobView& view = **found;
  view.job = shown_to(asking.reader, view_.rules()->site(), std::move(view.job));
  return std::move(view);
}

Overseer::Body Overseer::reply(const overview::AskNode& asked, Asking& asking) {
  const Instant since = asking.now - std::clamp<Seconds>(asked.span, Seconds{0}, overview::kLedgerSpan);
  require_ledger(since, asking);
  std::optional<overview::NodeView> view;
  wire::NodeState state;
  std::vector<overview::Visit> visits;
  with_scene(asking.now, [&](const overview::Scene& scene, const Sight& sight) {
    const auto place = scene.floor.place_of(asked.name);
    if (!place) return;
    view = overview::node_view(scene, *place);
    state = sight.nodes[*place];
    visits = sight.board.ledger().visits(asked.name, since);
  });
  if (!view) return tl::make_unexpected(Rejection{Cause::unknown_node});
  add_measures(*view, std::move(state), *nodes_);
  std::vector<Job> ended;
  for (const overview::Visit& visit : visits) {
    auto job = lists_->run(visit.run);
    if (!job) return tl::make_unexpected(unreadable(job.error()));
    if (*job) ended.push_back(std::move(**job));
  }
  overview::add_ended_jobs(*view, ended, informant_of(view_, asking.now));
  return std::move(*view);
}

Overseer::Body Overseer::reply(const overview::AskUsage& asked, Asking& asking) {
  require_ledger(asking.now - overview::kLedgerSpan, asking);
  const wire::Shares shares = view_.shares();
  overview::UsageView view;
  with_scene(asking.now, [&](const overview::Scene& scene, const Sight& sight) {
    const overview::Ledger& ledger = sight.board.ledger();
    view.shares = overview::share_lines(shares.rows, scene.informant.name_of(asked.user));
    view.billing = ledger.billing(asked.user, scene.queue, scene.floor.calendar(), scene.now);
    view.has_waste = scene.floor.site().is_administrator(asking.reader);
    if (view.has_waste) view.waste = ledger.waste(scene.informant, scene.now);
  });
  return view;
}

}  // namespace allot::controller
