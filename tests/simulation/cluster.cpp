#include "cluster.h"

#include "random_sites.h"

namespace allot::simulation {
namespace {

constexpr Minutes kSettling{5};  // longer than any message is late, or any outage lasts
constexpr std::chrono::days kPatience{2};

const Occasion kControllerKilled = fault("the controller is killed");
const Occasion kDiskFull = fault("the controller's disk fills");
const Occasion kAgentKilled = fault("an agent is killed");
const Occasion kPowerCut = fault("a node loses power");
const Occasion kBlackout = fault("every host loses power");
const Occasion kSupervisorKilled = fault("a supervisor vanishes");
const Occasion kLinkReset = fault("a link is reset");
const Occasion kPartition = fault("some nodes are cut off");
const Occasion kClockForwards = fault("a clock jumps forwards");
const Occasion kClockBackwards = fault("a clock jumps backwards");

Site any_site(test::Dice& dice) {
  Site site = test::any_site(dice, !dice.one_in(3));
  site.policy = static_cast<SchedulingPolicy>(dice.below(kPolicyNames.size()));
  site.min_job_age = Seconds{dice.one_in(2) ? 5 : 300};
  site.half_life = Seconds{dice.one_in(2) ? 0 : 3600};
  site.upkeep.reboot = {"/reboot"};
  site.failure = {.node_timeout = Seconds{dice.from(10, 120)}, .suspect_percent = 0};
  if (dice.one_in(2)) site.failure.fence = {"/fence"};
  if (dice.one_in(5)) site.power = {.off = {"/off"}, .on = {"/on"}, .idle_time = 60s, .boot_time = 30s};
  return site;
}

// Those faults that come by the clock. The others are drawn where they can happen.
class Saboteur {
 public:
  explicit Saboteur(Cluster& cluster) : cluster_(cluster), world_(cluster.world) {}

  void go_on() {
    if (!world_.has_faults()) return;
    // One fault often comes while the cluster recovers from the last.
    world_.after(world_.dice.one_in(2) ? world_.span_up_to(10s) : Seconds{world_.dice.from(5, 60)}, [this] {
      strike(cluster_.machines[world_.dice.below(cluster_.machines.size())]);
      go_on();
    });
  }

 private:
  void strike(Machine& machine) {
    const std::string& name = machine.name();
    if (world_.strikes(kControllerKilled, 12, "controller")) return cluster_.controller.kill();
    if (world_.strikes(kDiskFull, 12, "controller")) return cluster_.controller.fill_disk(outage());
    if (machine.has_agent() && world_.strikes(kAgentKilled, 8, name)) return machine.kill_agent();
    if (machine.is_on() && world_.strikes(kPowerCut, 6, name)) return machine.cycle_power();
    if (machine.is_busy() && world_.strikes(kSupervisorKilled, 5, name)) return machine.kill_a_supervisor();
    if (world_.strikes(kLinkReset, 6, name)) return machine.link.cut(0s);
    if (world_.strikes(kPartition, 3, name)) return partition(machine);
    if (world_.strikes(kBlackout, 20, "all")) return black_out();
    if (world_.trial.seed % 3 != 0) return;  // times can be checked exactly only while clocks agree
    if (world_.strikes(kClockForwards, 5, "")) return jump(machine, world_.span_up_to(2h));
    if (world_.strikes(kClockBackwards, 4, "")) return jump(machine, -world_.span_up_to(2h));
  }

  Millis outage() {
    return world_.dice.one_in(2) ? world_.span_up_to(10s) : Seconds{world_.dice.from(10, 180)};
  }

  void partition(const Machine& one) {
    const Millis span = outage();
    for (Machine& each : cluster_.machines) {
      if (&each == &one || world_.dice.one_in(3)) each.link.cut(span);
    }
    if (world_.dice.one_in(4)) world_.after(span / 2, [this, &one] { cluster_.users.set_down(one.name()); });
  }

  void black_out() {
    cluster_.controller.kill();
    for (Machine& each : cluster_.machines) each.cycle_power();
  }

  // Of one node, of the controller, or of all hosts, as when their time server is wrong.
  void jump(Machine& one, Millis by) {
    const bool of_all = world_.dice.one_in(3);
    const bool of_controller = of_all || world_.dice.one_in(2);
    world_.say(of_all ? "all" : of_controller ? "controller" : one.name(), "by {} s", in_seconds(by));
    cluster_.auditor.clock_jumped(by, of_controller);
    if (of_controller) cluster_.controller.move_clock(by);
    for (Machine& each : cluster_.machines) {
      if (of_all || (!of_controller && &each == &one)) each.clock.error += by;
    }
  }

  Cluster& cluster_;
  World& world_;
};

std::optional<std::string> unrest(const Cluster& cluster) {
  if (!cluster.controller.is_up())
    return "the controller is down";  // a crash point may come after the faults
  if (auto job = cluster.auditor.unfinished()) return job;
  for (const Machine& machine : cluster.machines) {
    if (const auto run = machine.any_run()) return machine.name() + " still has run " + name_of(*run);
  }
  return cluster.users.unanswered();
}

void await_rest(Cluster& cluster, Instant deadline) {
  World& world = cluster.world;
  const auto left = unrest(cluster);
  if (!left) return world.stop();
  if (world.now() > deadline) return world.fail(Checker::drain, "two days after the last fault, {}", *left);
  world.after(1min, [&cluster, deadline] { await_rest(cluster, deadline); });
}

// Nothing is restarted for it: the cluster must come right by itself, but for what people have stopped.
void end_faults(Cluster& cluster) {
  cluster.world.say("all", "the faults end");
  cluster.world.end_faults();
  cluster.world.after(kSettling, [&cluster] {
    cluster.users.release_everything();
    await_rest(cluster, cluster.world.now() + kPatience);
  });
}

}  // namespace

Cluster::Cluster(const Trial& trial, const std::string& store_path)
    : world(trial, test::kDawn), site(any_site(world.dice)), controller(*this, store_path) {
  for (const Node& node : site.nodes) machines.emplace_back(*this, node.name);
}

Machine& Cluster::machine(const std::string& name) {
  return *std::find_if(machines.begin(), machines.end(),
                       [&](const Machine& each) { return each.name() == name; });
}

Findings simulate(const Trial& trial, const std::string& store_path) {
  Cluster cluster{trial, store_path};
  World& world = cluster.world;
  const Seconds stormy{trial.small ? 60 : world.dice.from(240, 600)};
  cluster.controller.start();
  for (Machine& machine : cluster.machines) machine.boot();
  cluster.users.begin(trial.small ? 4 : world.dice.from(10, 40), stormy);
  Saboteur saboteur{cluster};
  saboteur.go_on();
  world.after(stormy, [&] { end_faults(cluster); });
  world.run();
  if (!world.result.failure) cluster.auditor.close_books(cluster.controller.books());
  return std::move(world.result);
}

}  // namespace allot::simulation
