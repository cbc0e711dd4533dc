#include "cli/allot/web/slurm/present.h"

#include "slurm/read/cells.h"
#include "slurm/read/snapshot.h"

namespace allot::cli::dashboard {
namespace {

using slurm::Freshness;

Roster roster_of(std::vector<slurm::Listed> listed, Instant time) {
  Roster roster{time};
  for (slurm::Listed& each : listed) {
    const JobPtr job = std::make_shared<const Job>(std::move(each.job));
    roster.jobs.emplace(job->id, job);
    roster.queue.add(job);
    roster.names.try_emplace(job->user(), std::move(each.owner));
    if (job->state != JobState::pending) continue;
    const auto start = each.expected_start ? std::max(*each.expected_start, time) : each.expected_start;
    roster.prospects.emplace(job->id, overview::Prospect{std::move(each.reason), start});
  }
  return roster;
}

// squeue tells only what a job holds in all. The snapshot has shares that agree with the nodes' loads.
void settle_shares(std::vector<slurm::Listed>& listed, const Snapshot& snapshot) {
  for (const QueueRow& row : snapshot.jobs) {
    const auto own =
        std::ranges::lower_bound(listed, row.job.id, {}, [](const auto& each) { return each.job.id; });
    if (own != listed.end() && own->job.id == row.job.id && row.job.run) own->job.run = row.job.run;
  }
}

void add_nodes(Present& present, const Snapshot& snapshot, const std::vector<slurm::NodeLoad>& loads,
               const std::map<std::string, slurm::NodeVitals>& vitals) {
  for (const NodeStatus& status : snapshot.nodes) {
    const auto found = vitals.find(status.name);
    present.vitals.push_back(found != vitals.end() ? found->second : slurm::NodeVitals{});
    present.nodes.push_back({status});
    present.nodes.back().status.power = present.vitals.back().power;
  }
  for (const slurm::NodeLoad& load : loads) {
    const auto place = present.premises->floor.place_of(load.status.name);
    if (!place) continue;
    wire::NodeState& node = present.nodes[*place];
    node.allocated_cpus = static_cast<std::uint32_t>(load.cpus);
    node.allocated_memory_mib = load.memory_mib;
    node.allocated_gpus = static_cast<std::uint32_t>(load.gpus);
  }
}

Room room_of(const Job& job, Instant start, const std::vector<std::string>& nodes, const Premises& premises) {
  const auto limit = job.time_limit();
  Room room{.window = {start, limit ? start + *limit : Instant::max()}};
  for (const Share& share : slurm::spread(job.submission->asked, nodes)) {
    const auto place = premises.floor.place_of(share.node);
    if (!place) continue;
    const std::uint64_t cpus =
        job.request().resources.exclusive ? premises.floor.site().nodes[*place].cpus() : share.cpus.size();
    const std::uint64_t memory_mib = premises.live.traits.schedules_memory ? share.memory_mib : 0;
    room.parts.push_back(
        {*place, share.tasks, static_cast<std::int64_t>(cpus), static_cast<std::int64_t>(memory_mib)});
  }
  return room;
}

}  // namespace

Result<Premises> read_premises(const std::string& user) {
  auto live = slurm::read_live_site(slurm::ask(slurm::site_queries(user), Freshness::recent), user)
                  .map(slurm::completed);
  ALLOT_TRY(live);
  overview::Floor floor{std::make_shared<const Site>(live->site),
                        Calendar::of(live->site.time_zone).value_or(Calendar::utc())};
  return Premises{std::move(*live), std::move(floor)};
}

overview::Informant Roster::informant() const {
  return {[this](UserId user) {
            const auto found = names.find(user);
            return found != names.end() ? found->second : std::to_string(number(user));
          },
          [this](const Job& job) {
            const auto found = prospects.find(job.id);
            return found != prospects.end() ? found->second : overview::Prospect{"None"};
          }};
}

Result<Roster> read_roster(const slurm::Query& query) {
  auto listed = slurm::read_queue(slurm::ask(query, Freshness::live), slurm::Scope::some_jobs);
  ALLOT_TRY(listed);
  return roster_of(std::move(*listed), wall_clock());
}

Result<Present> read_present(std::shared_ptr<const Premises> premises) {
  const auto outputs = slurm::ask(std::array{slurm::queue_query(), slurm::nodes_query(),
                                             slurm::vitals_query(), slurm::planned_nodes_query()},
                                  Freshness::renewed);
  auto listed = slurm::read_queue(outputs[0], slurm::Scope::queue);
  ALLOT_TRY(listed);
  const auto loads = slurm::read_nodes(outputs[1]);
  ALLOT_TRY(loads);
  const auto vitals = slurm::read_vitals(outputs[2]);
  ALLOT_TRY(vitals);
  const auto planned = slurm::read_planned_nodes(outputs[3]);
  ALLOT_TRY(planned);

  const Snapshot snapshot = slurm::snapshot_of(premises->live, *listed, *loads, outputs[0]->taken);
  settle_shares(*listed, snapshot);
  Present present{std::move(premises), roster_of(std::move(*listed), snapshot.time)};
  add_nodes(present, snapshot, *loads, *vitals);
  for (const auto& [id, nodes] : *planned) {
    const auto prospect = present.roster.prospects.find(id);
    if (prospect != present.roster.prospects.end() && prospect->second.start)
      present.rooms.emplace(
          id, room_of(*present.roster.jobs.at(id), *prospect->second.start, nodes, *present.premises));
  }
  return present;
}

overview::ClusterView Present::cluster_view() const {
  std::map<std::string, std::uint64_t> reasons;
  std::vector<JobPtr> next;
  for (const auto& [id, prospect] : roster.prospects) {
    reasons[prospect.reason] += task_count(*roster.jobs.at(id));
    if (prospect.start) next.push_back(roster.jobs.at(id));
  }
  std::ranges::stable_sort(next, {}, [&](const JobPtr& job) { return roster.prospects.at(job->id).start; });
  return overview::cluster_view({roster.time, premises->floor, nodes, roster.queue, roster.informant()},
                                reasons, std::move(next));
}

std::optional<overview::PlanView> Present::plan_view(const overview::AskPlan& asked) const {
  std::vector<overview::Booking> bookings;
  bookings.reserve(rooms.size());
  for (const auto& [id, room] : rooms) bookings.push_back({roster.jobs.at(id).get(), &room});
  return overview::plan_view({roster.time, premises->floor, nodes, roster.queue, roster.informant()},
                             bookings, asked);
}

std::optional<overview::NodeView> Present::node_view(const std::string& name) const {
  const auto place = premises->floor.place_of(name);
  if (!place) return std::nullopt;
  overview::NodeView view =
      overview::node_view({roster.time, premises->floor, nodes, roster.queue, roster.informant()}, *place);
  view.load_hundredths = vitals[*place].load_hundredths;
  view.available_memory_mib = vitals[*place].free_memory_mib;
  return view;
}

}  // namespace allot::cli::dashboard
