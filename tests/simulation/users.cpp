#include <csignal>

#include "cluster.h"
#include "random_sites.h"

namespace allot::simulation {
namespace {

namespace call = wire::call;

const Occasion kLostCall = fault("a call is lost");
const Occasion kLostReply = fault("a reply is lost");
const Occasion kLateCall = fault("a submission arrives again much later");
const Occasion kHangUp = path("a waiting command is killed");
const Occasion kUnavailable = path("a call is refused, since nothing can be saved");

// A command does not repeat a change to jobs. The administrator who releases them all sees it fail, and does.
bool is_repeatable(const controller::Command& command) {
  const auto* changing = std::get_if<call::ChangeJobs>(&command);
  return changing == nullptr || changing->filter.jobs.empty();
}

bool is_unavailable(const wire::Reply& reply) {
  const auto* refusal = std::get_if<Refusal>(&reply);
  return refusal != nullptr && refusal->rejections.front().cause == Cause::unavailable;
}

}  // namespace

class Users::Connection final : public wire::ReplySink {
 public:
  Connection(Users& users, CallId id, controller::Command command)
      : users_(users), id_(id), command_(std::move(command)) {}

  void finish(const wire::Reply& reply) override {
    if (!users_.cluster_.controller.lives_to_act()) return;
    users_.cluster_.auditor.answered(command_, reply);
    users_.answered(id_, *this, reply);
  }
  void send_part(const wire::Reply& reply, std::function<void()> /*then*/) override { finish(reply); }

 private:
  Users& users_;
  CallId id_;
  controller::Command command_;
};

Users::Users(Cluster& cluster) : cluster_(cluster), world_(cluster.world) {}

void Users::begin(std::uint32_t submissions, Seconds span) {
  const auto any_time = [&] {
    return Millis{world_.dice.below(static_cast<std::size_t>(Millis{span}.count()))};
  };
  Millis burst = any_time();
  for (std::uint32_t index = 0; index < submissions; ++index) {
    if (world_.dice.one_in(6)) burst = any_time();
    world_.after(burst + world_.span_up_to(20s), [this] { submit(); });
    if (index % 2 == 0) world_.after(any_time(), [this] { change_a_job(); });
    if (index % 10 == 0) world_.after(any_time(), [this] { change_a_node(); });
  }
}

void Users::submit() {
  test::Dice& dice = world_.dice;
  const UserId owner = test::user(dice.below(test::kUsers));
  JobRequest request = test::any_job(dice).request;
  const std::uint64_t token = ++last_token_;
  request.name = "j" + std::to_string(token);
  if (dice.one_in(3)) request.time_limit = 1min;
  if (dice.one_in(5)) request.resources.min_nodes = request.resources.tasks = 2;
  if (request.qos == "low" && dice.one_in(2)) request.resources.exclusive = true;  // to be in the way
  if (request.array) request.array->throttle = dice.below(3);
  if (!request.array && dice.one_in(8)) request.kind = JobKind::attended;
  request.requeue = request.kind == JobKind::batch && !dice.one_in(4);
  request.hold = dice.one_in(15);
  if (dice.one_in(4)) request.warning = Warning{SIGUSR1};
  if (!known_.empty() && dice.one_in(5)) depend_on_another(request);

  const call::Submit submission{token, request, {.script = "#!/bin/sh\n" + request.name}};
  cluster_.auditor.asked(submission);
  make({owner, submission, "sbatch " + request.name, [this, owner, request](const wire::Reply& reply) {
          const auto* submitted = std::get_if<wire::Submitted>(&reply);
          if (submitted == nullptr) return;
          known_.push_back({submitted->job, owner, request.name});
          if (request.kind == JobKind::attended) await(known_.back(), call::AwaitJob::Until::started);
          if (world_.dice.one_in(5)) await(known_.back(), call::AwaitJob::Until::settled);
        }});
}

void Users::depend_on_another(JobRequest& request) {
  using enum Condition::Kind;
  constexpr std::array kKinds{after, after_any, after_ok, after_ok, after_not_ok, after_corresponding};
  const Condition::Kind kind = kKinds.at(world_.dice.below(kKinds.size()));
  request.dependency.conditions.push_back({kind, known_[world_.dice.below(known_.size())].job});
  request.cancel_on_failed_dependency = true;
}

void Users::await(const Known& known, call::AwaitJob::Until until) {
  const CallId id = make({known.owner, call::AwaitJob{known.job, until}, "a wait for " + known.name});
  if (!world_.dice.one_in(4)) return;
  world_.after(world_.span_up_to(1min), [this, id, job = known.job] {
    if (!calls_.contains(id)) return;
    world_.count(kHangUp, "user");
    cluster_.auditor.abandoned(job);
    hang_up(id);
  });
}

void Users::run_step(const Job& job) {
  StepRequest request{.name = "step", .tasks = world_.dice.from(1, 2)};
  request.exact = world_.dice.one_in(2);
  make({.caller = job.user(),
        .command = call::CreateStep{++last_token_, job.id, request, true},
        .words = "srun in " + name_of(job.run_id()),
        .is_wanted = [this, run = job.run_id(), lead = job.run->placement.front().node] {
          return cluster_.machine(lead).runs(run);
        }});
}

void Users::change_a_job() {
  if (known_.empty()) return;
  const std::vector<std::pair<std::string, JobChange>> changes{
      {"scancel", change::Cancel{}},
      {"scancel -s KILL", change::Cancel{true}},
      {"requeue", change::Requeue{}},
      {"requeuehold", change::Requeue{true}},
      {"hold", change::PutOnHold{}},
      {"release", change::Release{}},
      {"more time for", change::Update{.time_limit = {{change::TimeLimit::How::add, 1min}}}}};
  const auto& [verb, change] = changes[world_.dice.below(changes.size())];
  const Known& known = known_.rbegin()[world_.dice.below(std::min<std::size_t>(known_.size(), 5))];
  const UserId caller = std::holds_alternative<change::Update>(change) ? UserId::root : known.owner;
  make({caller, call::ChangeJobs{{.jobs = {{known.job}}}, change}, verb + ' ' + known.name});
}

void Users::change_a_node() {
  const std::string& node = cluster_.machines[world_.dice.below(cluster_.machines.size())].name();
  switch (world_.dice.below(3)) {
    case 0: return take_out("drain", {{node}, Availability::drained, "test"});
    case 1: return take_out("reboot", {.nodes = {node}, .action = NodeAction::reboot_asap});
    default: return set_down(node);
  }
}

void Users::set_down(const std::string& node) { take_out("down", {{node}, Availability::down, "test"}); }

void Users::take_out(const std::string& verb, const NodeChange& change) {
  const std::string& node = change.nodes.front();
  nodes_changed_.insert(node);
  make({UserId::root, call::ChangeNodes{change}, verb + ' ' + node});
  world_.after(Seconds{world_.dice.from(1, 60)}, [this, node] {
    make({UserId::root, call::ChangeNodes{{{node}, Availability::up}}, "resume " + node});
  });
}

// A node whose power-on command has failed stays down too.
void Users::release_everything() {
  make({UserId::root, call::ChangeJobs{{}, change::Release{}}, "release all"});
  for (const Node& node : cluster_.site.nodes) {
    if (!nodes_changed_.contains(node.name) && !cluster_.site.power.saves_power()) continue;
    make({UserId::root, call::ChangeNodes{{{node.name}, Availability::up}}, "resume " + node.name});
  }
}

Users::CallId Users::make(Call call) {
  const CallId id = ++last_call_;
  calls_.emplace(id, std::move(call));
  world_.after(1ms, [this, id] { try_call(id); });
  return id;
}

void Users::try_call(CallId id) {
  if (!calls_.contains(id)) return;
  Call& call = calls_.at(id);
  if (!call.is_wanted()) return hang_up(id);
  if (!cluster_.controller.is_up())
    return world_.after(Seconds{world_.dice.from(1, 5)}, [this, id] { try_call(id); });
  if (world_.strikes(kLostCall, 20, "user")) return break_off(id);
  call.connection = std::make_shared<Connection>(*this, id, call.command);
  deliver(call, call.connection);
  if (!std::holds_alternative<call::Submit>(call.command) || !world_.strikes(kLateCall, 10, "user")) return;
  world_.after(world_.span_up_to(2min), [this, id, copy = call] {
    if (cluster_.controller.is_up()) deliver(copy, std::make_shared<Connection>(*this, id, copy.command));
  });
}

void Users::deliver(const Call& call, const std::shared_ptr<Connection>& connection) {
  world_.say("controller", "is asked: {}", call.words);
  if (std::holds_alternative<call::Submit>(call.command))
    cluster_.controller.post(Person{call.caller, test::name_of(call.caller)});
  cluster_.controller.post(controller::OpenCall{{{call.caller}, connection}, call.command});
}

void Users::answered(CallId id, const Connection& connection, const wire::Reply& reply) {
  const auto found = calls_.find(id);
  if (found == calls_.end() || found->second.connection.get() != &connection) return;
  if (world_.strikes(kLostReply, 12, "user")) return break_off(id);
  if (is_unavailable(reply)) {
    world_.count(kUnavailable, "user");
    found->second.connection.reset();
    return world_.after(Seconds{world_.dice.from(1, 10)}, [this, id] { try_call(id); });
  }
  const Call call = std::move(calls_.extract(found).mapped());
  world_.say("user", "{} is {}", call.words, std::holds_alternative<Refusal>(reply) ? "refused" : "answered");
  if (call.then) call.then(reply);
}

void Users::hang_up(CallId id) {
  const Call call = std::move(calls_.extract(id).mapped());
  if (call.connection) cluster_.controller.post(controller::HangUp{call.connection});
}

void Users::break_off(CallId id) {
  Call& call = calls_.at(id);
  call.connection.reset();
  if (!is_repeatable(call.command)) return static_cast<void>(calls_.erase(id));
  world_.after(world_.span_up_to(5s), [this, id] { try_call(id); });
}

void Users::lose_controller() {
  std::vector<CallId> open;
  for (const auto& [id, call] : calls_) {
    if (call.connection) open.push_back(id);
  }
  for (const CallId id : open) break_off(id);
}

std::optional<std::string> Users::unanswered() const {
  return calls_.empty() ? std::nullopt : std::optional{calls_.begin()->second.words + " has no answer"};
}

}  // namespace allot::simulation
