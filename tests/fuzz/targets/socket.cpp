// What any user can write to the local socket: frames, calls that change the core, and questions.
#include <gtest/gtest.h>

#include <future>

#include "base/check.h"
#include "base/codec.h"
#include "cli/sacct/fields.h"
#include "cli/squeue/lines.h"
#include "controller/controller.h"
#include "core/admit/well_formed.h"
#include "jobenv/file_names.h"
#include "jobenv/variables.h"
#include "random_sites.h"
#include "target.h"
#include "wire/framing.h"
#include "wire/monitor.h"
#include "wire/reply_taker.h"
#include "words/refusal.h"

namespace allot::fuzz {
namespace {

using namespace std::chrono_literals;
namespace call = wire::call;
using test::kAlice;
using test::kDawn;

constexpr std::size_t kLengthBytes = 4;

std::string body_of(wire::Call call) {
  return wire::to_frame(wire::Request{.call = std::move(call)}).substr(kLengthBytes);
}

// What a reader takes from the bytes, encoded again, and last an empty text if it gave up.
std::vector<std::string> requests_in(std::string_view bytes, std::size_t bytes_per_read) {
  wire::FrameReader reader{wire::kMaxRequestBytes};
  std::vector<std::string> frames;
  for (std::size_t at = 0; at < bytes.size(); at += bytes_per_read) {
    reader.feed(bytes.substr(at, bytes_per_read));
    auto request = reader.next<wire::Request>();
    for (; request && *request; request = reader.next<wire::Request>())
      frames.push_back(wire::to_frame(**request));
    if (request) continue;
    frames.emplace_back();
    break;
  }
  return frames;
}

// The input is tried as a stream, and as the body of one frame.
bool socket_frames(std::string_view input) {
  ALLOT_CHECK(requests_in(input, 7) == requests_in(input, input.size()));
  const std::string whole = wire::with_length_prefix(input);
  const auto frames = requests_in(whole + whole, 50);
  if (frames.at(0).empty()) return false;
  ALLOT_CHECK(frames.size() == 2 && requests_in(frames[0], frames[0].size()) == std::vector{frames[1]});
  return true;
}

// The inputs of socket_changes.
struct Visit {
  struct Move {
    std::uint8_t caller = 0;  // root, or one of the site's users
    std::string request;
    std::uint8_t pause_minutes = 0;

    static void fields(auto& s, auto& f) { f(1, s.caller)(2, s.request)(3, s.pause_minutes); }
  };
  std::uint8_t site = 0;
  std::vector<Move> moves;

  static void fields(auto& s, auto& f) { f(1, s.site)(2, s.moves); }
};

Site site_number(std::uint8_t number) {
  test::Dice dice{number};
  Site site = test::any_site(dice, true);
  if (number % 2 == 1) site.priority.emplace();
  return site;
}

// Hands a call to the core as the controller does, and words a refusal as the commands do.
struct Changer {
  void operator()(const call::Submit& call) const {
    if (core::fault_in(call.payload)) return;
    if (call.test_only) return word(core.try_out(now, caller, call.request), call.request);
    word(core.submit(now, {caller}, call.request), call.request);
  }
  void operator()(const call::ChangeJobs& call) const {
    for (const ChangeResult& result : core.change(now, caller, call.filter, call.change))
      word(result.rejection);
  }
  void operator()(const call::ChangeNodes& call) const { word(core.change(now, caller, call.change)); }
  void operator()(const call::Amend& call) const {
    word(core.amend(now, caller, core.site().revision, call.amendments, call.record));
  }
  void operator()(const call::CreateStep& call) const {
    if (const auto step = core.create_step(now, caller, call.job, call.request, call.token); !step)
      word(step.error());
  }
  void operator()(const auto& /*question*/) const {}

  static void word(const auto& answer, const JobRequest& asked) {
    if (!answer) ALLOT_CHECK(!refusal_lines("refused", answer.error(), &asked).empty());
  }
  static void word(const std::optional<Rejection>& rejection) {
    if (rejection) std::ignore = explain(*rejection);
  }

  core::Core& core;
  Instant now;
  UserId caller;
};

// No job of one user's may stop another's squeue or sacct, or the supervisor that runs it as root.
void show(const Job& job, Instant now) {
  static const auto kAccountingFields = cli::sacct::all_fields();
  const cli::squeue::Snapshot queue{"test", now, {{job}}};
  for (const auto& field : cli::squeue::job_fields())
    std::ignore = field.text_of({&queue, queue.rows.data()});
  const HistoryRow history{job};
  const cli::sacct::Row row = cli::sacct::job_row(history, {"test", now});
  for (const auto& field : kAccountingFields) std::ignore = field.value(row);
  std::ignore = jobenv::batch_files(job, "ada");
  if (job.run) std::ignore = jobenv::batch_variables(job, "test", "ada");
}

// The test cluster audits the core after each turn.
bool socket_changes(std::string_view input) {
  const auto visit = codec::decode<Visit>(input);
  if (!visit || visit->moves.empty()) return false;
  std::vector<wire::Call> calls;
  for (const Visit::Move& move : visit->moves) {
    auto request = wire::from_frame_body<wire::Request>(move.request);
    if (!request) return false;
    calls.push_back(std::move(request->call));
  }
  test::TestCluster cluster{site_number(visit->site)};
  for (auto call = calls.begin(); const Visit::Move& move : visit->moves) {
    const UserId caller = move.caller == 0 ? UserId::root : test::user((move.caller - 1) % test::kUsers);
    std::visit(Changer{cluster.core(), cluster.now(), caller}, *call++);
    cluster.pass(Minutes{move.pause_minutes % 64} + 1ms);
  }
  std::ignore = cluster.core().foresee(cluster.now());
  cluster.restart();
  if (!cluster.saved().empty()) show(*cluster.saved().rbegin()->second, cluster.now());
  ALLOT_CHECK(!testing::Test::HasFailure());
  return !cluster.saved().empty();
}

test::Ask full_job() {
  test::Ask ask =
      test::job().nodes(1).tasks(2).cpus(1).memory(100).minutes(30).in("all").qos("low").account("a");
  return ask.licences("tool:1").constraint("odd|even").with([](JobRequest& request) {
    request.time_min = 5min;
    request.deadline = kDawn + 24h;
    request.warning = {10, 60s};
    request.retry_memory_mib = 400;
    request.files.output = "%x-%4j.out";
  });
}

std::vector<std::vector<wire::Call>> users_calls() {
  const auto submit = [](const test::Ask& ask) { return call::Submit{1, ask.request, {"#!/bin/sh\n"}}; };
  const auto change = [](JobChange what) {
    return call::ChangeJobs{{.jobs = {{JobId{1}}}}, std::move(what)};
  };
  const auto held = [](JobRequest& request) { request.hold = true; };
  const auto shaped = [](JobRequest& request) {
    ResourceRequest& asked = request.resources;
    asked.tasks_per_node = asked.min_cpus_per_node = asked.tasks_per_core = asked.tasks_per_socket = 2;
    asked.sockets_per_node = asked.cores_per_socket = asked.threads_per_core = asked.switches = 1;
    asked.excluded_nodes = {"n2"};
    request.switch_wait = 60s;
    request.begin = kDawn;
  };
  const auto by_gpu = [](JobRequest& request) {
    request.resources.cpus_per_gpu = 1;
    request.resources.memory = {MemoryRequest::Per::gpu, 100};
  };
  const change::Update resize{.time_limit = {{.amount = 9min}},
                              .time_min = 2min,
                              .begin = kDawn,
                              .nice = 5,
                              .min_nodes = 1,
                              .max_nodes = 2,
                              .tasks = 2,
                              .tasks_per_node = 2,
                              .cpus_per_task = 1,
                              .memory = {{.mib = 10}},
                              .required_nodes = "n1",
                              .cpus = 2,
                              .gpus = GpuRequest{}};
  const StepRequest step{"step", 1, 1, 2, 2, 1, MemoryRequest{.mib = 10}, {}, {}, 0, 5min, true};
  return {
      {submit(full_job())},
      {submit(test::job().nodes(2).with(shaped))},
      {submit(test::job().gpus(1).with(by_gpu))},
      {call::Submit{.request = full_job().request, .test_only = true}, submit(test::job())},
      {submit(test::job().array(1, 40, 2).minutes(50)), change(change::Update{.array_throttle = 3}),
       call::ChangeJobs{{.jobs = {{JobId{1}, IndexSet::range(2, 30, 3)}}}, change::Cancel{}}},
      {submit(test::job().minutes(5)), submit(test::job().after(Condition::Kind::after, JobId{1}))},
      {submit(test::job().with(held)), change(resize), change(change::Release{})},
      {submit(full_job()), call::CreateStep{1, JobId{1}, step}, change(change::Signal{10}),
       change(change::Requeue{})},
      {submit(full_job()),
       call::CreateStep{1, JobId{1}, {.required_nodes = {"n1"}, .tasks_on_required = {2}}},
       change(change::Update{.time_limit = {{change::TimeLimit::How::subtract, 5min}}})},
  };
}

// Each follows a job that starts, and precedes another.
std::vector<wire::Call> administrators_calls() {
  Partition partition = site_number(1).partitions.back();
  partition.default_time = 10min;
  const Reservation hours{.name = "course",
                          .node_count = 1,
                          .start = kDawn,
                          .end = kDawn + 48h,
                          .weekly = WeeklyHours{0x7f, 1h, 3h},
                          .accounts = {"a"},
                          .automatic = true};
  return {call::ChangeJobs{{}, change::Suspend{}},
          call::ChangeJobs{{}, change::Update{.time_limit = {{change::TimeLimit::How::add, 5min}}}},
          call::ChangeNodes{{{"n1"}, Availability::down, "broken"}},
          call::ChangeNodes{{.nodes = {"n1"}, .action = NodeAction::reboot}},
          call::Amend{.amendments = {partition, PartitionStateChange{"all"}}},
          call::Amend{.amendments = {Partition{.name = "all2", .nodes = {"n1"}, .max_time = 1h}}},
          call::Amend{.amendments = {Qos{.name = "fast", .preempts = {"low"}},
                                     Account{.name = "c", .parent = "top"},
                                     Membership{.account = "c", .name = "1000"}, User{.name = "1000"}}},
          call::Amend{.amendments = {hours}},
          call::Amend{.amendments = {Removal{{ObjectName::Kind::qos, "low"}}}}};
}

std::vector<std::string> visits() {
  std::vector<std::string> seeds;
  for (const auto& calls : users_calls()) {
    Visit visit{static_cast<std::uint8_t>(seeds.size())};
    for (const wire::Call& call : calls) visit.moves.push_back({1, body_of(call), 1});
    seeds.push_back(codec::encode(visit));
  }
  const Visit::Move job{1, body_of(call::Submit{.request = test::job().minutes(20).request})};
  for (const wire::Call& call : administrators_calls())
    seeds.push_back(codec::encode(Visit{1, {job, {0, body_of(call), 1}, job}}));
  return seeds;
}

// A real controller with its threads and its store, and some jobs.
class Asked final : wire::OrderSink {
 public:
  Asked() : store_(store::Store::open(scratch_path("allot.db")).value()) {
    Site site = site_number(1);
    site.memberships.clear();  // they go by names, which this controller takes from the machine
    site.reservations = {{.name = "patches",
                          .nodes = {"n3"},
                          .start = kDawn,
                          .weekly = WeeklyHours{0x01, 1h, 3h},
                          .maintenance = true}};
    controller_ = controller::Controller::open(*store_, site, [] {}).value();
    for (const Node& node : site.nodes) controller_->send({node.name, report::Hello{"boot"}});
    ALLOT_CHECK(controller_->start(*this, {}));
    for (const test::Ask& job : {test::job().minutes(9), test::job().array(1, 50, 2), test::job().minutes(9)})
      ALLOT_CHECK(is_answered(call::Submit{0, job.request, {"#!/bin/sh\n"}}));
    ALLOT_CHECK(
        is_answered(call::ChangeJobs{{.jobs = {{JobId{2}, IndexSet::range(9, 12)}}}, change::Cancel{}}));
  }

  // False if it is refused.
  bool is_answered(wire::Call call) {
    const auto answer = std::make_shared<std::promise<bool>>();
    auto answered = answer->get_future();
    controller_->call({kAlice}, std::move(call),
                      std::make_shared<wire::ReplyTaker>([answer](const wire::Reply& reply) {
                        answer->set_value(!std::holds_alternative<Refusal>(reply));
                      }));
    return answered.get();
  }

 private:
  void send(std::vector<Order> /*orders*/) override {}
  void describe(std::vector<wire::NodeState>& /*nodes*/) override {}

  std::unique_ptr<store::Store> store_;
  std::unique_ptr<controller::Controller> controller_;
};

template <class... Calls>
bool is_any_of(const wire::Call& call) {
  return (std::holds_alternative<Calls>(call) || ...);
}

// The calls that are left out would change the cluster for the next input, or wait for a job.
bool socket_questions(std::string_view input) {
  auto request = wire::from_frame_body<wire::Request>(input);
  if (!request || is_any_of<call::Submit, call::ChangeJobs, call::CreateStep, call::AwaitJob>(request->call))
    return false;
  static Asked cluster;
  return cluster.is_answered(std::move(request->call));
}

std::vector<std::string> questions() {
  namespace monitor = wire::monitor;
  const JobFilter filter{{{JobId{2}, IndexSet::range(1, 20)}}, {kAlice}, {"job"}, {"all"}, {"a"}, {"normal"}};
  std::vector<wire::Call> calls{
      call::QueryQueue{filter},
      call::QueryHistory{filter, kDawn},
      call::QueryHistory{{.nodes = {"n1"}, .states = {JobState::running}}, kDawn, kNow},
      call::QueryHistory{.since = kDawn, .latest = 5},
      call::QueryCluster{Window{kDawn, kDawn + 999h}},
      call::QueryAssociations{},
      call::QueryPayload{JobId{1}},
      call::QueryShares{},
      call::QueryPolicyChanges{kDawn, kNow},
      call::QuerySnapshot{}};
  const auto watch = [&](monitor::Query query) {
    calls.emplace_back(call::Monitor{std::make_shared<const monitor::Query>(std::move(query))});
  };
  watch({monitor::AskHistory{"n1", kDawn}});
  watch({monitor::AskMetrics{}});
  for (const overview::Question& question :
       std::initializer_list<overview::Question>{{overview::AskCluster{}},
                                                 {overview::AskPlan{"all", 6h}},
                                                 {overview::AskJobs{kAlice, "j"}},
                                                 {overview::AskJobs{.user = kAlice, .array = JobId{2}}},
                                                 {overview::AskJob{{JobId{2}}}},
                                                 {overview::AskNode{"n1", 1h}},
                                                 {overview::AskUsage{kAlice}}})
    watch({question});
  std::vector<std::string> seeds;
  std::ranges::transform(calls, std::back_inserter(seeds), body_of);
  return seeds;
}

std::vector<std::string> every_request() {
  std::vector<std::string> seeds = questions();
  for (const auto& calls : users_calls()) std::ranges::transform(calls, std::back_inserter(seeds), body_of);
  std::ranges::transform(administrators_calls(), std::back_inserter(seeds), body_of);
  seeds.push_back(wire::with_length_prefix(seeds[0]) + wire::with_length_prefix(seeds[1]));
  return seeds;
}

}  // namespace

Targets socket_targets() {
  return {{"socket_frames", socket_frames, every_request},
          {"socket_changes", socket_changes, visits},
          {"socket_questions", socket_questions, questions}};
}

}  // namespace allot::fuzz
