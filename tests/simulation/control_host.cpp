#include <sqlite3.h>

#include "base/check.h"
#include "cluster.h"

namespace allot::simulation {
namespace {

constexpr std::string_view kName = "controller";

const std::array<Occasion, kMoments> kCrashes{fault("the controller dies before a commit"),
                                              fault("the controller dies after a commit, before acting"),
                                              fault("the controller dies while acting")};
const Occasion kFailedCommit = fault("a commit fails");
const Occasion kSlowCommit = fault("a commit takes seconds");
const Occasion kRebootInCommit = fault("a node loses power during a slow commit");
const Occasion kFailedErrand = fault("a fence or power command fails");
const Occasion kFailedStart = path("the controller dies, or fails, as it starts");
const Occasion kFence = path("a node is fenced");
const Occasion kPowerOn = path("a node is powered on for a job");

// Of the host that this thread simulates.
thread_local std::function<bool()> judge_commit;

int watch_commits(sqlite3* connection, char** /*error*/, const sqlite3_api_routines* /*routines*/) {
  ::sqlite3_commit_hook(connection, [](void* /*unused*/) { return judge_commit() ? 0 : 1; }, nullptr);
  return SQLITE_OK;
}

}  // namespace

void ControlHost::prepare_sqlite() {
  ALLOT_CHECK(::sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0) == SQLITE_OK);  // its lock would join the threads
  ALLOT_CHECK(::sqlite3_vfs_register(::sqlite3_vfs_find("memdb"), 1) == SQLITE_OK);
  ALLOT_CHECK(::sqlite3_auto_extension(reinterpret_cast<void (*)()>(watch_commits)) == SQLITE_OK);
}

ControlHost::ControlHost(Cluster& cluster, std::string store_path)
    : cluster_(cluster),
      world_(cluster.world),
      store_path_(std::move(store_path)),
      statistics_(world_.now()) {
  judge_commit = [] { return true; };
  const auto made = store::Store::open(store_path_).value();
  history_ = store::History::open(store_path_).value();
  judge_commit = [this] { return may_commit(); };
}

ControlHost::~ControlHost() {
  judge_commit = [] { return true; };
}

void ControlHost::start() {
  world_.say(kName, "starts");
  auto state = store::Store::open(store_path_).and_then([&](std::unique_ptr<store::Store> store) {
    store_ = std::move(store);
    return controller::DurableCore::open(*store_, cluster_.site, world_.now(clock_));
  });
  if (!state || doom_) {
    world_.count(kFailedStart, kName);
    if (!state) world_.say(kName, "{}", state.error().message);
    return bury();
  }
  turns_.emplace(std::move(*state), static_cast<Outlets&>(*this), statistics_);
  cluster_.auditor.recovered(books());
  decide();
}

void ControlHost::kill() {
  if (!is_up()) return;
  doom_ = 0;
  turns_->act();
  bury();
}

void ControlHost::bury() {
  turns_.reset();
  store_.reset();
  inbox_.clear();
  doom_.reset();
  is_in_turn_ = false;
  ++life_;
  ++alarm_;
  world_.say(kName, "is dead");
  for (Machine& machine : cluster_.machines) machine.link.lose_controller();
  cluster_.users.lose_controller();
  world_.after(world_.span_up_to(3min), [this] { start(); });
}

void ControlHost::fill_disk(Millis span) { disk_full_until_ = world_.now() + span; }

// The daemon waits by the wall clock, so a jump moves the end of its wait.
void ControlHost::move_clock(Millis by) {
  clock_.error += by;
  if (is_up()) await_turn();
}

std::optional<Moment> ControlHost::draw_crash() {
  const std::uint32_t commit = world_.result.commits++;
  if (const auto point = world_.trial.crash_point; point && *point / kMoments == commit) {
    world_.count(kCrashes[*point % kMoments], kName);
    return static_cast<Moment>(*point % kMoments);
  }
  const std::uint32_t moment = world_.dice.below(kMoments);
  if (!world_.strikes(kCrashes[moment], 40, kName)) return std::nullopt;
  return static_cast<Moment>(moment);
}

bool ControlHost::may_commit() {
  if (doom_) return false;
  if (world_.now() < disk_full_until_ || world_.strikes(kFailedCommit, 80, kName)) {
    world_.say(kName, "cannot commit");
    return false;
  }
  const auto crash = draw_crash();
  if (crash) doom_ = crash == Moment::while_acting ? world_.dice.from(1, 3) : 0;
  return crash != Moment::before_commit;
}

bool ControlHost::lives_to_act() {
  if (doom_ == 0) return false;
  if (doom_) --*doom_;
  return true;
}

void ControlHost::post(controller::Input input) {
  turns_->expect(input);
  inbox_.push_back(std::move(input));
  if (inbox_.size() == 1) await_turn();
}

void ControlHost::await_turn() {
  if (is_in_turn_) return;
  const Instant now = world_.now(clock_);
  const auto due = inbox_.empty() ? turns_->next_turn() : now;
  const std::uint64_t alarm = ++alarm_;
  if (!due) return;
  world_.after(std::min<Millis>(*due - now, 24h), [this, alarm] {
    if (alarm == alarm_) decide();
  });
}

void ControlHost::decide() {
  is_in_turn_ = true;
  ++alarm_;
  for (const controller::Input& input : inbox_) cluster_.auditor.given(input);
  const std::uint32_t commits = world_.result.commits;
  turns_->decide(world_.now(clock_), std::exchange(inbox_, {}));
  const bool is_slow = world_.result.commits != commits && world_.strikes(kSlowCommit, 25, kName);
  if (is_slow && world_.strikes(kRebootInCommit, 2, kName))
    cluster_.machines[world_.dice.below(cluster_.machines.size())].cycle_power();
  world_.after(is_slow ? Seconds{world_.dice.from(1, 20)} : world_.span_up_to(8ms), [this, life = life_] {
    if (life == life_) act();
  });
}

void ControlHost::act() {
  turns_->act();
  is_in_turn_ = false;
  doom_ ? bury() : await_turn();
}

// What is published is on disk, so the auditor has it even from a controller that has just died.
void ControlHost::publish(controller::ViewUpdate update) {
  for (const JobPtr& job : update.jobs) cluster_.auditor.committed(job);
  for (const auto& [index, node] : update.nodes) cluster_.auditor.committed(node);
}

void ControlHost::send(std::vector<Order> orders) {
  for (Order& order : orders) {
    if (lives_to_act()) cluster_.machine(order.node).link.send_down(order);
  }
}

void ControlHost::run(core::Errand errand) {
  if (!lives_to_act()) return;
  world_.after(world_.span_up_to(30s), [this, life = life_, errand = std::move(errand)] {
    if (life != life_) return;
    const bool succeeds = !world_.strikes(kFailedErrand, 4, errand.command.back());
    if (succeeds) carry_out(errand);
    world_.after(world_.span_up_to(10s), [this, life, errand, succeeds] {
      if (life == life_) post(core::ErrandResult{errand.kind, errand.nodes, succeeds});
    });
  });
}

void ControlHost::carry_out(const core::Errand& errand) {
  for (const std::string& node : errand.nodes) {
    Machine& machine = cluster_.machine(node);
    if (errand.kind == ErrandKind::fence) {
      world_.count(kFence, node);
      machine.cycle_power();
    } else if (errand.kind == ErrandKind::power_on) {
      world_.count(kPowerOn, node);
      machine.boot();
    } else {
      machine.cut_power();
    }
  }
}

Books ControlHost::books() {
  const HistoryQuery everything{.every_attempt = true};
  return {history_->read(everything, history_->candidates(everything).value()).value(),
          store_->consumptions().value()};
}

}  // namespace allot::simulation
