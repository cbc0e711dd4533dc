#include "web/api.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text/strings.h"
#include "overview/scene.h"
#include "words/job_spelling.h"

namespace allot::web {
namespace {

using namespace overview;

constexpr std::size_t kMostNameBytes = 256;
constexpr std::uint64_t kMostSkippedJobs = 10'000;
constexpr int kMostRefreshesSkipped = 5;
constexpr std::size_t kReadingsOfOneJob = 3;
constexpr Seconds kShortestSpan{60};
constexpr Seconds kUsualSpan = std::chrono::days{1};
constexpr Seconds kLongestHistory = std::chrono::days{10 * 366};
// By Stage, Advice and Stream.
constexpr std::array<std::string_view, 5> kStageNames{"", "waiting", "running", "failed", "done"};
constexpr std::array<std::string_view, 3> kAdviceNames{"why", "doctor", "fit"};
constexpr std::array<std::string_view, 2> kStreamNames{"output", "error"};

template <class Enum, std::size_t kCount>
std::optional<Enum> named_in(const std::array<std::string_view, kCount>& names, std::string_view name) {
  const auto* found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt : std::optional{static_cast<Enum>(found - names.begin())};
}

tl::unexpected<Failure> no_such_address() {
  return refuse(Status::not_found, "There is nothing at this address.");
}

Outcome<Seconds> span_in(const Target& target, Seconds longest) {
  return target.count("span_s", kShortestSpan.count(), longest.count()).map([](auto given) {
    return given ? Seconds{static_cast<std::int64_t>(*given)} : kUsualSpan;
  });
}

Outcome<JobSelector> job_in(std::string_view text) {
  const bool is_plain = text.find_first_not_of("0123456789_") == std::string_view::npos;
  if (auto job = is_plain ? parse_job_selector(text) : fail("");
      job && (!job->tasks || job->tasks->size() == 1))
    return std::move(*job);
  return refuse(Status::not_found, "That is not a job's id, which is as in 123 or 123_7.");
}

std::string key_of(const JobSelector& job) {
  return fmt::format("jobs/{}_{}", number(job.job), job.tasks ? job.tasks->to_string() : "");
}

bool is_action(const Target& target) {
  return target.path.size() == 4 && target.path[1] == "jobs" &&
         named_in<Action>(kActionNames, target.path[3]);
}

std::vector<Action> actions_on(const JobView& view, bool is_administrator) {
  const Job& job = view.job;
  std::vector<Action> actions;
  if (view.line.tasks.empty() ? !job.outcome : !view.line.end) actions.push_back(Action::cancel);
  if (job.state != JobState::pending) return actions;
  if (job.hold == Hold::none) actions.push_back(Action::hold);
  if (job.hold == Hold::user || (job.hold == Hold::admin && is_administrator))
    actions.push_back(Action::release);
  return actions;
}

}  // namespace

Api::Api(Source& source, Reader reader, Seconds refresh)
    : source_(source), reader_(std::move(reader)), refresh_(refresh), answers_(reader_.is_public) {}

// The cluster's own words may name paths and hosts.
Response Api::response_to(Outcome<Response> outcome) const {
  if (outcome) return std::move(*outcome);
  if (reader_.is_public && outcome.error().status == Status::unavailable)
    outcome.error().message = "The cluster cannot be reached just now.";
  return response_of(outcome.error());
}

Outcome<> Api::serve(std::string_view method, const Target& target, const Respond& respond) {
  auto found = route(target);
  ALLOT_TRY(found);
  if (const std::string_view wanted = is_action(target) ? "POST" : "GET"; method != wanted)
    return refuse(Status::wrong_method, fmt::format("This address takes only {}.", wanted));
  Workers& workers = found->workers != nullptr ? *found->workers : for_views_;
  const auto make = [this, body = std::move(found->make)] {
    return response_to(body().map([](std::string text) { return response_of(std::move(text)); }));
  };
  if (!found->key.empty()) {
    answers_.get({std::move(found->key), found->life, std::bind_front(&Workers::post, &workers), make,
                  found->longest_life.value_or(longest_life_of_views()), found->is_basic},
                 respond);
  } else if (!workers.post([make, respond] { respond(make()); })) {
    return refuse(Status::too_many, "Too many requests are waiting; try again shortly.");
  }
  return {};
}

// A view is slow when the cluster is in trouble, which is when people look at it.
Millis Api::longest_life_of_views() const { return kMostRefreshesSkipped * refresh_; }

void Api::serve_metrics(const Respond& respond) {
  answers_.get({"metrics", Seconds{1}, std::bind_front(&Workers::post, &for_views_),
                [this] { return response_to(source_.metrics()); }, longest_life_of_views(), true},
               respond);
}

template <class View>
Outcome<Stamped<View>> Api::ask(const Question& question) {
  auto answer = source_.ask(question);
  ALLOT_TRY(answer);
  auto* view = std::get_if<View>(&answer->body);
  if (view == nullptr) return refuse(Status::unavailable, "The cluster gave an answer of the wrong kind.");
  return Stamped<View>{std::move(*view), answer->time, std::move(answer->gaps)};
}

template <class View>
Api::Route Api::view_route(std::string key, Question question) {
  return {std::move(key), [this, question = std::move(question)] {
            return ask<View>(question).map([&](const Stamped<View>& view) { return json_of(view, reader_); });
          }};
}

Outcome<Api::Route> Api::route(const Target& target) {
  const std::size_t depth = target.path.size() - 1;
  if (depth == 0) return no_such_address();
  const std::string& topic = target.path[1];
  if (depth == 1 && topic == "site") return site_route();
  if (depth == 1 && topic == "cluster") return cluster_route();
  if (depth == 1 && topic == "plan") return plan_route(target);
  if (depth == 1 && topic == "history") return history_route(target);
  if (depth == 2 && topic == "nodes") return node_route(target);
  if (reader_.is_public)
    return refuse(Status::not_found, "The public dashboard has nothing at this address.");
  if (depth == 1 && topic == "usage") return view_route<UsageView>("usage", {AskUsage{reader_.user}});
  if (depth <= 3 && topic == "jobs") return depth == 1 ? jobs_route(target) : job_route(target);
  return no_such_address();
}

Api::Route Api::site_route() {
  const auto make = [this] {
    return ask<SiteView>({AskSite{}}).map([&](const Stamped<SiteView>& site) {
      return json_of(site.body, source_.engine(), refresh_, reader_);
    });
  };
  return {.key = "site", .make = make, .is_basic = true};
}

Api::Route Api::cluster_route() {
  Route cluster = view_route<ClusterView>("cluster", {AskCluster{}});
  cluster.is_basic = true;
  return cluster;
}

Outcome<Api::Route> Api::plan_route(const Target& target) {
  const auto partition = target.text("partition", kMostNameBytes);
  ALLOT_TRY(partition);
  const auto span = span_in(target, kLongestPlan);
  ALLOT_TRY(span);
  const auto from = target.count("from", 0, UINT32_MAX);
  ALLOT_TRY(from);
  const AskPlan asked{*partition, *span, static_cast<std::uint32_t>(from->value_or(0))};
  return view_route<PlanView>(fmt::format("plan {} {} {}", span->count(), asked.from, *partition), {asked});
}

Outcome<Api::Route> Api::history_route(const Target& target) {
  const auto node = target.text("node", kMostNameBytes);
  ALLOT_TRY(node);
  const auto span = span_in(target, kLongestHistory);
  ALLOT_TRY(span);
  const auto make = [this, node = *node, span = *span] {
    return source_.history(node, wall_clock() - span).map([&](const Stamped<HistorySeries>& history) {
      return json_of(history, !node.empty());
    });
  };
  return Route{.key = fmt::format("history {} {}", span->count(), *node), .make = make, .life = 2 * refresh_};
}

Outcome<Api::Route> Api::node_route(const Target& target) {
  const std::string& name = target.path[2];
  if (name.size() > kMostNameBytes) return no_such_address();
  const auto span = span_in(target, kLongestHistory);
  ALLOT_TRY(span);
  return view_route<NodeView>(fmt::format("node {} {}", span->count(), name), {AskNode{name, *span}});
}

Outcome<Api::Route> Api::jobs_route(const Target& target) {
  const auto search = target.text("search", kMostNameBytes);
  ALLOT_TRY(search);
  const auto stage = named_in<Stage>(kStageNames, target.text("state", kMostNameBytes).value_or("?"));
  if (!stage) return refuse(Status::bad_request, "`state` must be waiting, running, failed or done.");
  const auto array = target.count("array", 1, UINT32_MAX);
  ALLOT_TRY(array);
  const auto from = target.count("from", 0, kMostSkippedJobs);
  ALLOT_TRY(from);
  AskJobs asked{reader_.user, *search, *stage, std::nullopt, static_cast<std::uint32_t>(from->value_or(0))};
  if (*array) asked.array = static_cast<JobId>(**array);
  return view_route<JobList>(
      fmt::format("list {} {} {} {}", number(*stage), array->value_or(0), asked.from, *search), {asked});
}

Outcome<Api::Route> Api::job_route(const Target& target) {
  const auto parsed = job_in(target.path[2]);
  ALLOT_TRY(parsed);
  const JobSelector& job = *parsed;
  const std::string key = key_of(job);
  if (target.path.size() == 3) return Route{key, [this, job, key] { return describe_job(job, key); }};
  const std::string& part = target.path[3];
  if (part == "log") return log_route(job, target);
  if (const auto advice = named_in<Advice>(kAdviceNames, part)) {
    const auto make = [this, job, advice = *advice]() -> Outcome<std::string> {
      if (advice == Advice::why) {
        ALLOT_TRY(ask<JobView>({AskJob{job}}));
      } else {
        ALLOT_TRY(own_job(job));
      }
      return source_.advise(job, advice);
    };
    return Route{key + '/' + part, make, &for_advice_, source_.tempo().advice, Answers::kLongestLife};
  }
  const auto action = named_in<Action>(kActionNames, part);
  if (!action) return no_such_address();
  return Route{.make = [this, job, action = *action] {
    const Outcome<> done = source_.act(job, action);
    answers_.forget("");
    return done.map([] { return std::string{"{}"}; });
  }};
}

Outcome<Api::Route> Api::log_route(const JobSelector& job, const Target& target) {
  const std::string name = target.text("stream", kMostNameBytes).value_or("?");
  const auto stream = name.empty() ? Stream::output : named_in<Stream>(kStreamNames, name);
  if (!stream) return refuse(Status::bad_request, "`stream` must be output or error.");
  const auto offset = target.count("offset", 0, INT64_MAX);
  ALLOT_TRY(offset);
  const auto make = [this, job, stream = *stream, offset = *offset] {
    return own_job(job).and_then([&](const JobView& view) { return read_log(view, stream, offset); });
  };
  return Route{.make = make, .workers = &for_logs_};
}

// A page keeps asking for a log whose file server hangs, and would otherwise take up every worker.
Outcome<std::string> Api::read_log(const JobView& view, Stream stream, std::optional<std::uint64_t> offset) {
  if (!view.line.tasks.empty())
    return json_of(LogPart{.missing = "Each task of an array has a log of its own."});
  std::unique_lock lock{readings_mutex_};
  if (readings_.count(view.job.id) >= kReadingsOfOneJob)
    return refuse(Status::too_many, "This log is still being read; its file system may be slow.");
  const auto reading = readings_.insert(view.job.id);
  lock.unlock();
  LogPart part = source_.log(view, stream, offset);
  part.attempt = view.job.attempt;
  lock.lock();
  readings_.erase(reading);
  return json_of(part);
}

Outcome<bool> Api::is_administrator() {
  return ask<SiteView>({AskSite{}}).map([](const auto& site) { return site.body.administrator; });
}

Outcome<JobView> Api::own_job(const JobSelector& job) {
  auto found = ask<JobView>({AskJob{job}});
  ALLOT_TRY(found);
  const auto may_see = found->body.job.user() == reader_.user ? true : is_administrator();
  ALLOT_TRY(may_see);
  if (!*may_see)
    return refuse(Status::forbidden, "This is another user's job, whose logs and script are private.");
  return std::move(found->body);
}

void Api::note_state(const std::string& key, const JobLine& line) {
  const std::string state = line.state + ' ' + line.reason;
  const std::lock_guard lock{states_mutex_};
  if (states_.size() > Answers::kMostKept) states_.clear();
  if (const auto [known, is_new] = states_.try_emplace(key, state);
      !is_new && std::exchange(known->second, state) != state)
    answers_.forget(key + '/');
}

Outcome<std::string> Api::describe_job(const JobSelector& job, const std::string& key) {
  auto found = ask<JobView>({AskJob{job}});
  ALLOT_TRY(found);
  const JobView& view = found->body;
  note_state(key, view.line);
  const bool is_own = view.job.user() == reader_.user;
  const auto has_rank = is_own && view.job.hold != Hold::admin ? false : is_administrator();
  ALLOT_TRY(has_rank);
  JobDetails details{view};
  if (is_own || *has_rank) {
    details.actions = actions_on(view, *has_rank);
    if (view.job.run && !view.job.configuring() && view.line.tasks.empty())
      details.samples = source_.samples(view.job);
  }
  return json_of(Stamped<JobDetails>{std::move(details), found->time, std::move(found->gaps)}, reader_);
}

}  // namespace allot::web
