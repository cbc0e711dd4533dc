// The numbers behind a wait: nodes, jobs ahead, holders of a limit, reservations.
#include <fmt/core.h>

#include <set>

#include "advice/prose.h"
#include "advice/why/on_slurm.h"
#include "advice/why/parts.h"
#include "base/text/strings.h"
#include "core/inquiry/planning.h"
#include "model/hosts/job_paths.h"
#include "model/hosts/rules.h"
#include "model/site/occurrences.h"

namespace allot::advice {
namespace {

using core::Hindrance;
using core::Lead;

constexpr std::size_t kJobsNamed = 3;
constexpr std::size_t kPartitionsShown = 4;
constexpr std::size_t kOutagesShown = 4;

std::string gpus_text(const Job& job, std::int64_t count) {
  const auto& gpus = job.request().resources.gpus;
  const std::string model = gpus && !gpus->model.empty() ? printable(gpus->model) + ' ' : "";
  return counted(static_cast<std::uint64_t>(count), model + "GPU");
}

std::string need_text(const Waiting& waiting, const core::NodeCount& count) {
  const Job& job = waiting.job();
  const Totals& asked = job.submission->asked;
  const bool is_one = count.needed == 1 && count.each.tasks >= asked.tasks;
  std::vector<std::string> amounts{
      counted(is_one ? static_cast<std::uint64_t>(count.each.cpus) : asked.cpus, "CPU"),
      mib_text(is_one ? static_cast<std::uint64_t>(count.each.memory_mib) : asked.memory_mib) + " of memory"};
  if (waiting.hearsay != nullptr && !waiting.hearsay->schedules_memory) amounts.pop_back();
  if (asked.gpus > 0) amounts.push_back(gpus_text(job, asked.gpus));
  const auto limit = job.request().time_limit;
  const std::string time = limit ? "for up to " + span_text(*limit) : "with no time limit";
  const ResourceRequest& resources = job.request().resources;
  const char* at_least = is_one || resources.max_nodes == count.needed ? "" : "at least ";
  if (resources.exclusive)
    return fmt::format("It needs {}{}, {}.", at_least, counted(count.needed, "whole node"), time);
  return fmt::format("It needs {} on {}{}, {}.", listed(amounts), at_least, counted(count.needed, "node"),
                     time);
}

// Follows the number of nodes, as in "3 have too few CPUs".
std::string hindrance_text(Hindrance hindrance, bool one, const Job& job, const core::NodeCount& count) {
  const char* is = one ? "is" : "are";
  const char* has = one ? "has" : "have";
  const JobRequest& request = job.request();
  switch (hindrance) {
    case Hindrance::outside_reservation: return fmt::format("{} outside its reservation", is);
    case Hindrance::not_listed: return fmt::format("{} not in its --nodelist", is);
    case Hindrance::excluded: return fmt::format("{} in its --exclude", is);
    case Hindrance::features:
      return fmt::format("{} ruled out by --constraint={}", is, printable(request.resources.constraint));
    case Hindrance::file_systems:
      return fmt::format("{} a file system that it needs", one ? "lacks" : "lack");
    case Hindrance::build:
      return fmt::format("{} too few sockets, cores or threads, or too small a disk", has);
    case Hindrance::few_gpus:
      return fmt::format("{} fewer than {}", has, gpus_text(job, std::max<std::int64_t>(1, count.each.gpus)));
    case Hindrance::few_cpus: return fmt::format("{} too few CPUs", has);
    case Hindrance::little_memory: return fmt::format("{} too little memory", has);
    case Hindrance::out_of_service: return fmt::format("{} out of service", is);
    case Hindrance::reserved: return fmt::format("{} reserved before it would end", is);
    case Hindrance::gpus_busy: return fmt::format("{} too few free GPUs", has);
    case Hindrance::cpus_busy:
      return request.resources.exclusive ? fmt::format("{} in use", is)
                                         : fmt::format("{} too few free CPUs", has);
    case Hindrance::memory_busy: return fmt::format("{} too little free memory", has);
    case Hindrance::booked: break;
  }
  return fmt::format("{} room, but {} kept for a job ahead", has, is);
}

std::string count_text(const Job& job, const core::NodeCount& count) {
  std::vector<std::string> parts;
  parts.reserve(count.hindered.size());
  for (const auto& [hindrance, nodes] : count.hindered) {
    parts.push_back(fmt::format("{} {} ({})", nodes.size(),
                                hindrance_text(hindrance, nodes.size() == 1, job, count), nodes_text(nodes)));
  }
  const std::size_t left = count.free.size();
  std::string rest = "That leaves none";
  if (left > 0) {
    rest =
        fmt::format("{} {}, with {}{}", parts.empty() ? "It could use" : "That leaves",
                    nodes_text(count.free), counted(static_cast<std::uint64_t>(count.free_cpus), "free CPU"),
                    count.asleep > 0 ? fmt::format("; {} must boot first", count.asleep) : "");
  }
  const std::string all =
      fmt::format("Partition {} has {}", printable(count.partition), counted(count.nodes, "node"));
  return fmt::format("{}{}{}. {}.", all, parts.empty() ? "" : ": ", join(parts, "; "), rest);
}

std::string lead_text(Lead lead, double most) {
  const std::string points = most >= 1 ? fmt::format(" (by up to {} points of priority)", figure(most)) : "";
  switch (lead) {
    case Lead::tier: return "by a partition of a higher tier";
    case Lead::preempts: return "by a QOS that may preempt this job's";
    case Lead::set_priority: return "by a priority that was set by hand";
    case Lead::other_priority: return "on priority" + points;
    case Lead::nice: return "by this job's --nice" + points;
    case Lead::fair_share: return "on fair share, since their owners have used less lately" + points;
    case Lead::qos: return "on the priority of their QOS" + points;
    case Lead::partition: return "on the priority of their partition" + points;
    case Lead::size: return "on their size" + points;
    case Lead::age: return "on age, since they have waited longer" + points;
    case Lead::prediction: return "since they are likely to be shorter, or have waited longer" + points;
    case Lead::order: break;
  }
  return "by earlier submission";
}

std::string owner_text(const Waiting& waiting, UserId user) {
  return user == waiting.asker ? "yours" : person_text(waiting.snapshot, user);
}

std::string job_and_owner(const Waiting& waiting, const Job& job) {
  return fmt::format("{} ({})", job_name(job), owner_text(waiting, job.user()));
}

std::string end_text(std::vector<JobPtr> jobs, Instant now) {
  std::erase_if(jobs, [](const JobPtr& job) { return !job->due(); });
  if (jobs.empty()) return "None of them has a time limit.";
  const JobPtr first = std::ranges::min(jobs, {}, [](const JobPtr& job) { return *job->due(); });
  return fmt::format("Job {} reaches its time limit first, {}.", job_name(*first),
                     when_and_how_soon(*first->due(), now));
}

// Those on the nodes that would otherwise do.
std::vector<std::string> occupant_evidence(const Waiting& waiting,
                                           const std::vector<core::NodeCount>& counts) {
  std::set<std::string_view> busy;
  for (const core::NodeCount& count : counts) {
    for (const auto& [hindrance, nodes] : count.hindered) {
      if (hindrance >= Hindrance::gpus_busy && hindrance <= Hindrance::memory_busy)
        busy.insert(nodes.begin(), nodes.end());
    }
  }
  std::vector<JobPtr> occupants;
  for (const QueueRow& row : waiting.snapshot.jobs) {
    const auto is_busy = [&](const std::string& node) { return busy.contains(node); };
    if (row.job.run && std::ranges::any_of(row.job.run->busy_nodes, is_busy))
      occupants.emplace_back(JobPtr{}, &row.job);  // owned by the snapshot
  }
  const std::size_t unseen =
      std::erase_if(occupants, [](const JobPtr& job) { return job->user() == core::kUnseenOwner; });
  auto evidence = holder_evidence(waiting, std::move(occupants), "the busy nodes");
  if (unseen > 0)
    evidence.push_back(fmt::format("Jobs that Slurm does not show you are on {} of the busy nodes.", unseen));
  return evidence;
}

}  // namespace

std::string person_text(const Snapshot& snapshot, UserId user) {
  const auto found = std::ranges::find(snapshot.people, user, &Person::user);
  return found == snapshot.people.end() ? "user " + std::to_string(number(user)) : printable(found->name);
}

std::vector<std::string> node_evidence(const Waiting& waiting) {
  auto counts = waiting.inquiry.count_nodes(waiting.job().id);
  if (counts.empty()) return {};
  counts.resize(std::min(counts.size(), kPartitionsShown));
  std::vector<std::string> evidence{need_text(waiting, counts.front())};
  std::set<std::string> reservations;
  for (const core::NodeCount& count : counts) {
    evidence.push_back(count_text(waiting.job(), count));
    reservations.insert(count.reservations.begin(), count.reservations.end());
  }
  const auto lacks_mounts = [](const auto& count) {
    return count.hindered.contains(Hindrance::file_systems);
  };
  if (std::ranges::any_of(counts, lacks_mounts))
    std::ranges::move(mount_evidence(waiting), std::back_inserter(evidence));
  for (const std::string& name : reservations) evidence.push_back(reservation_evidence(waiting, name));
  for (std::string& text : occupant_evidence(waiting, counts)) evidence.push_back(std::move(text));
  const Job& job = waiting.job();
  const Instant patience =
      job.eligible.value_or(waiting.now()) + job.request().switch_wait.value_or(Seconds{0});
  if (const auto switches = job.request().resources.switches; switches && patience > waiting.now()) {
    evidence.push_back(fmt::format("By --switches, it takes only nodes under {} until {}.",
                                   *switches == 1 ? "one switch" : fmt::format("{} switches", *switches),
                                   when_and_how_soon(patience, waiting.now())));
  }
  return evidence;
}

std::vector<std::string> mount_evidence(const Waiting& waiting) {
  std::vector<std::string> evidence;
  for (const JobPath& each : paths_of(host_rules_of(waiting.snapshot.site), waiting.job().request())) {
    if (!each.file_system->on_all_compute_nodes)
      evidence.push_back(sentence(printable(each.lead_in() + ' ' + where_mounted(*each.file_system))));
  }
  return evidence;
}

std::vector<std::string> rival_evidence(const Waiting& waiting, const std::vector<core::Rival>& rivals) {
  struct Band {
    std::uint64_t jobs = 0;
    std::uint64_t records = 0;
    double most = 0;
    std::vector<std::string> names;
  };
  std::map<Lead, Band> bands;
  for (const core::Rival& rival : rivals) {
    Band& band = bands[rival.lead];
    band.jobs += task_count(*rival.job);
    band.most = std::max(band.most, rival.margin);
    if (++band.records <= kJobsNamed) band.names.push_back(job_and_owner(waiting, *rival.job));
  }
  std::vector<std::string> evidence;
  evidence.reserve(bands.size() + 1);
  for (auto& [lead, band] : bands) {
    if (band.records > kJobsNamed) band.names.emplace_back("others");
    evidence.push_back(fmt::format("{} {} ahead {}: {}.", counted(band.jobs, "job"),
                                   band.jobs == 1 ? "is" : "are", lead_text(lead, band.most),
                                   listed(band.names)));
  }
  const auto booked =
      std::ranges::find_if(rivals, [](const core::Rival& rival) { return rival.booked.has_value(); });
  if (booked != rivals.end()) {
    evidence.push_back(
        fmt::format("Room is kept for job {}, which starts {} at the latest. A job may pass it only if it "
                    "does not delay that.",
                    job_name(*booked->job), when_text(*booked->booked, waiting.now())));
  }
  return evidence;
}

std::vector<std::string> holder_evidence(const Waiting& waiting, std::vector<JobPtr> holders,
                                         std::string_view what) {
  if (holders.empty()) return {};
  std::map<UserId, std::vector<std::string>> by_owner;
  for (const JobPtr& job : holders) by_owner[job->user()].push_back(job_name(*job));
  std::vector<std::pair<UserId, std::vector<std::string>>> owners(by_owner.begin(), by_owner.end());
  std::ranges::stable_sort(owners, std::greater{}, [](const auto& owner) { return owner.second.size(); });
  std::vector<std::string> parts;
  for (const auto& [user, jobs] : owners) {
    const bool is_named = parts.size() < kJobsNamed;
    parts.push_back(!is_named ? ""
                              : fmt::format("{} ({})", listed(jobs, kJobsNamed), owner_text(waiting, user)));
  }
  if (parts.size() > kJobsNamed) {
    parts[kJobsNamed] = "those of " + counted(parts.size() - kJobsNamed, "more user");
    parts.resize(kJobsNamed + 1);
  }
  const std::size_t count = holders.size();
  return {fmt::format("{} {} {}: {}. {}", counted(count, "running job"), count == 1 ? "has" : "have", what,
                      join(parts, "; "), end_text(std::move(holders), waiting.now()))};
}

std::vector<std::string> outage_evidence(const Waiting& waiting, const std::vector<std::string>& nodes) {
  const std::set<std::string_view> wanted(nodes.begin(), nodes.end());
  std::map<std::string, std::vector<std::string>> by_trouble;
  for (const NodeStatus& node : waiting.snapshot.nodes) {
    if (!wanted.contains(node.name)) continue;
    const char* state = node.availability == Availability::drained ? "drained" : "down";
    by_trouble[node.availability == Availability::up
                   ? "not answering"
                   : fmt::format("{}: \"{}\"", state, printable(node.reason))]
        .push_back(node.name);
  }
  std::vector<std::string> evidence;
  for (const auto& [trouble, names] : by_trouble) {
    if (evidence.size() == kOutagesShown) break;
    evidence.push_back(
        fmt::format("{} {} {}.", nodes_text(names), names.size() == 1 ? "is" : "are", trouble));
  }
  return evidence;
}

std::string reservation_evidence(const Waiting& waiting, const std::string& name) {
  const Site& site = waiting.snapshot.site;
  const Instant now = waiting.now();
  const Reservation* reservation = named(site.reservations, name);
  const Calendar calendar = Calendar::of(site.time_zone).value_or(Calendar::utc());
  const auto next = reservation != nullptr ? next_occurrence(*reservation, calendar, now) : std::nullopt;
  if (!next) return fmt::format("Reservation {} is over.", printable(name));
  return fmt::format("{} {} {} {}, and {}.", reservation->maintenance ? "The maintenance" : "Reservation",
                     printable(name),
                     next->start > now ? "takes " + nodes_text(reservation->nodes)
                                       : "has had " + nodes_text(reservation->nodes) + " since it began",
                     next->start > now ? when_and_how_soon(next->start, now) : when_text(next->start, now),
                     next->end == Instant::max() ? "has no end" : "ends " + when_text(next->end, now));
}

}  // namespace allot::advice
