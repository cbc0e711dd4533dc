#include "random_sites.h"

namespace allot::test {
namespace {

using namespace std::chrono_literals;
using Kind = Resource::Kind;

Allowance any_allowance(Dice& dice) {
  Allowance allowance;
  if (dice.one_in(4)) allowance.running_jobs = dice.from(1, 3);
  if (dice.one_in(8)) allowance.submitted_jobs = dice.from(3, 10);
  if (dice.one_in(4)) set_count(allowance.resources, {Kind::cpu}, dice.from(4, 16));
  if (dice.one_in(5)) set_count(allowance.resources, {Kind::node}, dice.from(1, 3));
  if (dice.one_in(5)) set_count(allowance.resources, {Kind::gpu}, dice.from(1, 3));
  return allowance;
}

void add_nodes(Site& site, Dice& dice) {
  Partition some{.name = "some", .max_time = 90min};
  for (std::uint32_t index = 1, count = dice.from(3, 6); index <= count; ++index) {
    Node& node = site.nodes.emplace_back(Node{.name = "n" + std::to_string(index)});
    node.cores_per_socket = 2 * dice.from(1, 4);
    node.threads_per_core = dice.from(1, 2);
    node.memory_mib = 1000ULL * node.cpus();
    node.features = {index % 2 == 0 ? "even" : "odd"};
    if (dice.one_in(2)) node.gpus.assign(2, dice.of({"big", "small"}));
    if (index == 1 || dice.one_in(2)) some.nodes.push_back(node.name);
  }
  if (dice.one_in(2)) some.max_memory_per_cpu_mib = 1000;
  site.partitions = {{.name = "all", .all_nodes = true}, some};
}

void add_reservations(Site& site, Dice& dice) {
  if (dice.one_in(2)) {
    const Instant start = kDawn + Minutes{dice.from(10, 200)};
    site.reservations.push_back(
        {.name = "repair", .nodes = {"n1", "n2"}, .start = start, .end = start + 1h, .maintenance = true});
  }
  if (dice.one_in(2)) {
    site.reservations.push_back({.name = "owners",
                                 .nodes = {"n2", "n3"},
                                 .weekly = WeeklyHours{0x7f, 1h, 3h},
                                 .users = {name_of(user(0))},
                                 .automatic = true});
  }
}

}  // namespace

Site any_site(Dice& dice, bool preemption) {
  Site site{.name = "random", .time_zone = "UTC", .licences = {{.name = "tool", .count = kLicences}}};
  add_nodes(site, dice);
  add_reservations(site, dice);
  for (const char* name : {"normal", "low"}) {
    Limits& limits = site.qos.emplace_back(Qos{.name = name}).limits;
    if (dice.one_in(3)) limits.time = Minutes{dice.from(20, 60)};
    if (dice.one_in(3)) set_count(limits.per_job, {Kind::cpu}, dice.from(4, 12));
    limits.per_user = any_allowance(dice);
    limits.total = any_allowance(dice);
  }
  site.accounts = {
      {.name = "top", .parent = "root"}, {.name = "a", .parent = "top"}, {.name = "b", .parent = "top"}};
  site.accounts[0].entitlement.qos = {"normal", "low"};
  for (Account& account : site.accounts) account.entitlement.limits.total = any_allowance(dice);
  for (std::uint32_t index = 0; index < kUsers; ++index) {
    site.memberships.push_back({.account = index % 2 == 0 ? "a" : "b", .name = name_of(user(index))});
  }
  if (!preemption) return site;
  site.qos[0].preempts = {"low"};
  site.qos[1].grace = Seconds{dice.below(3) * 60};
  site.partitions[0].preempt_mode = static_cast<PreemptMode>(dice.below(3));
  site.partitions[1].tier = dice.from(1, 2);
  return site;
}

Ask any_job(Dice& dice) {
  Ask ask = job().qos(dice.of({"normal", "low"})).cpus(dice.from(1, 2));
  ask.tasks(dice.from(1, 6));
  ask.minutes(static_cast<int>(dice.from(1, 50)));
  ResourceRequest& resources = ask.request.resources;
  if (dice.one_in(3)) ask.in("some");
  if (dice.one_in(2)) ask.in("all");
  if (dice.one_in(4)) ask.memory(dice.from(1, 5000));
  if (dice.one_in(5)) ask.gpus(1, dice.of({"", "big"}));
  if (dice.one_in(5)) ask.licences("tool:" + std::to_string(dice.from(1, kLicences)));
  if (dice.one_in(5)) ask.constraint(dice.of({"odd", "[odd|even]", "[odd*1&even*1]"}));
  if (dice.one_in(8)) ask.array(1, 3);
  if (dice.one_in(8)) resources.prefer = "even";
  if (dice.one_in(8)) ask.request.time_min = 1min;
  resources.exclusive = dice.one_in(8);
  return ask;
}

void for_each_seed(const std::function<void(unsigned)>& test) {
  const char* given = std::getenv("ALLOT_TEST_SITES");  // NOLINT(concurrency-mt-unsafe): there is one thread
  for (unsigned seed = 1; seed <= (given != nullptr ? std::stoul(given) : 25) && !testing::Test::HasFailure();
       ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    test(seed);
  }
}

}  // namespace allot::test
