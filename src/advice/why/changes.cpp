#include "advice/why/changes.h"

#include <fmt/core.h>

#include <set>

#include "advice/prose.h"
#include "base/text/strings.h"
#include "words/option_words.h"

namespace allot::advice {
namespace {

using Update = change::Update;

constexpr std::size_t kMostOfAKind = 12;
constexpr std::uint64_t kTimeIfUnlimited = std::uint64_t{30} * 24 * 60;
constexpr std::uint64_t kLeastMemoryMib = 64;
// Nobody asks for more than so many times the memory that they need and then takes a hint to lower it.
constexpr std::uint64_t kMemoryFactor = 16;

void spell(Change& change, std::string option, std::string setting) {
  change.options.push_back(std::move(option));
  change.settings.push_back(std::move(setting));
}

// The gap shrinks while the user reads, so some minutes are left over.
std::uint64_t tidy_minutes(std::uint64_t most) {
  if (most < 15) return most > 2 ? most - 1 : most;
  const std::uint64_t step = most < 90 ? 5 : (most / 60 < 12 ? 15 : 60);
  return (most - 2) / step * step;
}

std::uint64_t mib_rounded_down(std::uint64_t most) {
  const std::uint64_t step = most >= 4096 ? 1024 : (most >= 500 ? 100 : 1);
  return most / step * step;
}

Dial time_dial(const JobRequest& request) {
  const auto asked =
      request.time_limit ? static_cast<std::uint64_t>(request.time_limit->count()) : kTimeIfUnlimited;
  const auto set = [](Change& change, std::uint64_t minutes) {
    change.update.time_limit = {.amount = Minutes(minutes)};
    spell(change, "--time=" + time_option(Minutes(minutes)), "TimeLimit=" + time_option(Minutes(minutes)));
  };
  return {request.time_limit > std::chrono::hours{6} ? 5U : 1U, asked, set, tidy_minutes};
}

Dial memory_dial(MemoryRequest memory) {
  const auto set = [per = memory.per](Change& change, std::uint64_t mib) {
    change.update.memory = {per, mib};
    spell(change, as_option(*change.update.memory),
          fmt::format("MinMemory{}={}", per == MemoryRequest::Per::cpu ? "CPU" : "Node", mib));
  };
  return {std::max(kLeastMemoryMib, memory.mib / kMemoryFactor), memory.mib, set, mib_rounded_down};
}

Dial count_dial(std::uint32_t asked, std::optional<std::uint32_t> Update::* member, const char* option,
                const char* key) {
  const auto set = [=](Change& change, std::uint64_t count) {
    change.update.*member = static_cast<std::uint32_t>(count);
    // As `NumNodes=2` and `--nodes=2` do.
    if (member == &Update::min_nodes) change.update.max_nodes = change.update.min_nodes;
    spell(change, fmt::format("--{}={}", option, count), fmt::format("{}={}", key, count));
  };
  return {1, asked, set};
}

// scontrol takes GPUs only by the node, which for a job of one task is all the same.
bool can_set_gpus(const Job& job) {
  const auto& gpus = job.request().resources.gpus;
  return gpus && (gpus->per == GpuRequest::Per::node ||
                  (gpus->per != GpuRequest::Per::socket && job.submission->asked.tasks == 1));
}

void set_gpus(Change& change, const GpuRequest& gpus) {
  change.update.gpus = {GpuRequest::Per::node, gpus.count, gpus.model};
  spell(change, as_option(gpus), "Gres=" + std::string(*cut(as_option(*change.update.gpus), '=').second));
}

Change replacing(std::optional<std::string> Update::* member, const char* option, const char* key,
                 const std::string& value) {
  Change change;
  change.update.*member = value;
  spell(change, fmt::format("--{}={}", option, value), fmt::format("{}={}", key, value));
  return change;
}

bool is_preemptible(const Site& site, const std::string& qos) {
  return std::ranges::any_of(site.qos,
                             [&](const Qos& each) { return std::ranges::count(each.preempts, qos) > 0; });
}

bool is_preemptible(const Site& site, const Partition& partition) {
  if (partition.preempt_mode == PreemptMode::off) return false;
  const std::set<std::string_view> own(partition.nodes.begin(), partition.nodes.end());
  return std::ranges::any_of(site.partitions, [&](const Partition& other) {
    return other.tier > partition.tier &&
           std::ranges::any_of(other.nodes, [&](const std::string& node) { return own.contains(node); });
  });
}

// Calls `make` for the first few things that are not `own`.
template <class Thing, class Make>
void add_others(std::vector<Change>& moves, const std::vector<Thing>& things,
                const std::vector<std::string>& own, Make make) {
  std::size_t added = 0;
  for (const Thing& each : things) {
    if (std::ranges::count(own, each.name) == 0 && added++ < kMostOfAKind) moves.push_back(make(each));
  }
}

void add_places(std::vector<Change>& moves, const JobRequest& request, const Site& site) {
  add_others(moves, site.partitions, request.partitions, [&](const Partition& partition) {
    Change change{.update = {.partitions = {partition.name}}};
    spell(change, "--partition=" + partition.name, "Partition=" + partition.name);
    if (is_preemptible(site, partition)) change.caveat = "it can be preempted there";
    return change;
  });
  add_others(moves, site.qos, {request.qos}, [&](const Qos& qos) {
    Change change = replacing(&Update::qos, "qos", "QOS", qos.name);
    if (is_preemptible(site, qos.name)) change.caveat = "it can then be preempted";
    return change;
  });
  std::vector<Reservation> open = site.reservations;
  std::erase_if(open, [](const Reservation& each) { return each.maintenance || each.automatic; });
  add_others(moves, open, {request.reservation}, [](const Reservation& reservation) {
    return replacing(&Update::reservation, "reservation", "ReservationName", reservation.name);
  });
}

void add_waivers(std::vector<Change>& moves, const Job& job) {
  const JobRequest& request = job.request();
  const ResourceRequest& resources = request.resources;
  const auto waive = [&](bool is_asked, Change change, std::string caveat) {
    change.caveat = std::move(caveat);
    if (is_asked) moves.push_back(std::move(change));
  };
  waive(!resources.constraint.empty(), replacing(&Update::constraint, "constraint", "Features", ""),
        "it may get any kind of node");
  waive(!resources.required_nodes.empty(), replacing(&Update::required_nodes, "nodelist", "ReqNodeList", ""),
        "it may get any node");
  waive(!resources.excluded_nodes.empty(), replacing(&Update::excluded_nodes, "exclude", "ExcNodeList", ""),
        "it may get the excluded nodes");
  waive(!request.reservation.empty(), replacing(&Update::reservation, "reservation", "ReservationName", ""),
        "it leaves its reservation");
  waive(request.nice > 0, {.update = {.nice = 0}, .options = {"--nice=0"}, .settings = {"Nice=0"}}, "");
  if (const auto& gpus = resources.gpus; can_set_gpus(job) && !gpus->model.empty()) {
    Change any_model;
    set_gpus(any_model, {gpus->per, gpus->count});
    waive(true, std::move(any_model), "it may get any model of GPU");
  }
}

}  // namespace

std::vector<Dial> dials_of(const Job& job) {
  const ResourceRequest& r = job.request().resources;
  std::vector<Dial> dials{time_dial(job.request())};
  if (r.cpus_per_task)
    dials.push_back(count_dial(*r.cpus_per_task, &Update::cpus_per_task, "cpus-per-task", "CPUsPerTask"));
  if (r.tasks) {
    dials.push_back(count_dial(*r.tasks, &Update::tasks, "ntasks", "NumTasks"));
    dials.back().least = r.min_nodes.value_or(1);  // with fewer, sbatch would lower --nodes too
  }
  if (r.tasks_per_node && !r.tasks)
    dials.push_back(
        count_dial(*r.tasks_per_node, &Update::tasks_per_node, "ntasks-per-node", "TasksPerNode"));
  if (r.min_nodes) dials.push_back(count_dial(*r.min_nodes, &Update::min_nodes, "nodes", "NumNodes"));
  if (r.memory && r.memory->per != MemoryRequest::Per::gpu) dials.push_back(memory_dial(*r.memory));
  if (can_set_gpus(job)) {
    dials.push_back({1, r.gpus->count, [gpus = *r.gpus](Change& change, std::uint64_t count) {
                       set_gpus(change, {gpus.per, static_cast<std::uint32_t>(count), gpus.model});
                     }});
  }
  std::erase_if(dials, [](const Dial& dial) { return dial.asked <= dial.least; });
  return dials;
}

std::vector<Change> moves_of(const Job& job, const Site& site, const Rejection& wait) {
  std::vector<Change> moves;
  add_places(moves, job.request(), site);
  add_waivers(moves, job);
  // Another project pays then, which is worth a word only if this one's limit is in the way.
  if (wait.cause != Cause::policy_limit || wait.limit->holder == LimitName::Holder::exception) return moves;
  std::vector<Account> own;
  for (const Account& account : site.accounts) {
    if (account.name != kRootAccount) own.push_back({.name = account.name});
  }
  add_others(moves, own, {job.request().account}, [](const Account& account) {
    Change change = replacing(&Update::account, "account", "Account", account.name);
    change.caveat = "that account is billed for it";
    return change;
  });
  return moves;
}

Change begin_now(Instant now) {
  return {.update = {.begin = now}, .options = {"--begin=now"}, .settings = {"StartTime=now"}};
}

}  // namespace allot::advice
