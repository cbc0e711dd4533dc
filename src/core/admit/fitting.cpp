#include "core/admit/fitting.h"

#include "core/admit/mounts.h"
#include "core/admit/nearest.h"
#include "core/fit/bisect.h"

namespace allot::core {
namespace {

using Per = MemoryRequest::Per;

void add_defaults(Submission& submission, const Terms& terms) {
  JobRequest& request = submission.request;
  const Partition& partition = *terms.partition;
  if (!request.time_limit && !submission.time_granted) {
    const auto usual = partition.default_time ? partition.default_time : partition.max_time;
    const auto longest = terms.longest_time();
    request.time_limit = usual && longest ? std::min(usual, longest) : std::max(usual, longest);
    if (request.time_limit && request.time_min > request.time_limit) request.time_limit = request.time_min;
  }
  if (partition.exclusive && request.partitions.size() == 1) request.resources.exclusive = true;
  if (request.resources.memory) return;
  const auto per_node = partition.default_memory_per_node_mib;
  request.resources.memory = per_node ? MemoryRequest{Per::node, *per_node}
                                      : MemoryRequest{Per::cpu, partition.default_memory_per_cpu_mib};
}

Totals totals_asked(const JobRequest& job, const Terms& terms, const Layout& layout) {
  const ResourceRequest& request = job.resources;
  Totals asked{.nodes = static_cast<std::uint32_t>(layout.size())};
  for (const Slot& slot : layout) {
    asked.tasks += slot.tasks;
    asked.cpus += std::max((request.overcommit ? 1 : slot.tasks) * request.cpus_per_task.value_or(1),
                           request.min_cpus_per_node.value_or(1));
    asked.memory_mib += static_cast<std::uint64_t>(slot.amounts.memory_mib);
    asked.gpus += static_cast<std::uint32_t>(slot.amounts.gpus);
  }
  // Rounding up to whole cores or nodes is what the job gets, not what it asked for.
  if (request.memory->per == Per::cpu && request.memory->mib > 0)
    asked.memory_mib = request.memory->mib * asked.cpus;
  Quantities further = terms.licences;
  if (request.gpus && !request.gpus->model.empty())
    add_count(further, {Resource::Kind::gpu, request.gpus->model}, asked.gpus);
  asked.billing = billing_of(*terms.partition, quantities_of(asked, further));
  return asked;
}

std::optional<CpusRaised> cpus_raised(const Ground& ground, const Terms& terms, const Submission& submission,
                                      const Layout& layout) {
  const auto most = terms.bounds.max_memory_per_cpu_mib;
  if (!most) return std::nullopt;
  const Demand unbounded{submission.request.resources, {.exclusive = terms.bounds.exclusive}};
  std::int64_t given = 0;
  std::int64_t otherwise = 0;
  for (const Slot& slot : layout) {
    given += slot.amounts.cpus;
    otherwise +=
        unbounded
            .need(ground.nodes.node(slot.node), {slot.tasks, static_cast<std::uint32_t>(slot.amounts.gpus)})
            .cpus;
  }
  if (given <= otherwise) return std::nullopt;
  return CpusRaised{submission.asked.cpus, static_cast<std::uint32_t>(given), *most, terms.partition->name};
}

// The layout gives the further CPUs in any case. Slurm writes them into the request too, and scripts see
// that. Returns whether it changed anything.
bool write_cpus_into(ResourceRequest& request, std::uint64_t max_memory_per_cpu_mib) {
  const auto [per, mib] = *request.memory;
  const auto cpus = static_cast<std::uint32_t>(divide_up(mib, max_memory_per_cpu_mib));
  if (per == Per::gpu || cpus <= 1) return false;
  if (per == Per::node) {
    request.min_cpus_per_node = std::max(cpus, request.min_cpus_per_node.value_or(1));
  } else {
    request.cpus_per_task = request.cpus_per_task.value_or(1) * cpus;
    request.memory->mib = divide_up(mib, cpus);
  }
  return true;
}

std::optional<Rejection> too_few_nodes(const ResourceRequest& request, const Partition& partition) {
  const std::uint32_t most =
      std::min(request.max_nodes.value_or(UINT32_MAX), request.tasks.value_or(UINT32_MAX));
  if (most >= partition.min_nodes) return std::nullopt;
  return Rejection{Cause::too_few_nodes, Outlook::never, most, partition.min_nodes, partition.name};
}

Result<Terms, Refusal> open_terms(const Ground& ground, const Person& owner, const Submission& given,
                                  const std::string& name, Standing standing, Instant now) {
  const auto refuse = [](Rejection why) { return tl::make_unexpected(Refusal{{std::move(why)}}); };
  auto terms = terms_of(*ground.rules, owner, given, name, now);
  if (!terms) return refuse(std::move(terms.error()));
  const Partition& partition = *terms->partition;
  if (partition.state == PartitionState::inactive ||
      (partition.state == PartitionState::drain && standing == Standing::arriving)) {
    return refuse({.cause = Cause::partition_closed, .outlook = Outlook::not_now, .subject = name});
  }
  if (auto few = too_few_nodes(given.request.resources, partition)) return refuse(std::move(*few));
  return std::move(*terms);
}

// Adds the job's file systems to the reasons, if it would fare otherwise without them.
// Requires: the refusal has the rejections of `nearest`, and the request as it was given.
void blame_mounts(Refusal& refusal, const Ground& ground, const Terms& terms, ResourceRequest completed,
                  const NearestFit& nearest, bool are_the_only_cause) {
  if (completed.file_systems.empty()) return;
  completed.file_systems.clear();
  std::vector<Rejection> anyway;
  if (!are_the_only_cause) anyway = nearest_fit(ground.nodes, terms, completed).rejections;
  if (anyway == nearest.rejections) return;
  if (!nearest.fitting) refusal.rejections = std::move(anyway);
  name_missing_mounts(refusal, ground.site(), terms, *refusal.nearest);
}

// Replaces the bare fact that the job does not fit by the amounts that are to blame, and lowers them.
void advise(Refusal& refusal, const Ground& ground, const Terms& terms, const ResourceRequest& completed) {
  std::optional<ResourceRequest> fitting;
  const Cause cause = refusal.rejections.front().cause;
  if (cause == Cause::node_layout || cause == Cause::path_not_mounted) {
    NearestFit nearest = nearest_fit(ground.nodes, terms, completed);
    refusal.rejections = nearest.rejections;
    blame_mounts(refusal, ground, terms, completed, nearest, cause == Cause::path_not_mounted);
    fitting = std::move(nearest.fitting);
  }
  if (!terms.caps.empty()) fitting = nearest_allowed(ground, terms, completed);
  if (!fitting) return refusal.nearest.reset();
  if (!refusal.nearest->resources.memory && fitting->memory == completed.memory) fitting->memory.reset();
  refusal.nearest->resources = std::move(*fitting);
}

Refusal refusal_of(const Ground& ground, const Search& search, const JobRequest& given,
                   const Result<Layout, Rejection>& layout, const std::optional<Rejection>& too_long,
                   Advice advice) {
  Refusal refusal;
  if (advice == Advice::nearest) refusal.nearest = given;
  if (!layout) refusal.rejections = {layout.error()};
  if (!layout && refusal.nearest) advise(refusal, ground, search.terms(), search.demand().request());
  if (too_long) refusal.rejections.push_back(*too_long);
  if (too_long && refusal.nearest) {
    refusal.nearest->time_limit = Minutes(too_long->allowed);
    refusal.nearest->time_min.reset();
  }
  return refusal;
}

}  // namespace

Result<Admitted, Refusal> fit_to(const Ground& ground, const Person& owner, const Submission& given,
                                 const std::string& partition, Standing standing, Instant now,
                                 Advice advice) {
  const auto terms = open_terms(ground, owner, given, partition, standing, now);
  ALLOT_TRY(terms);
  Admitted admitted{given};
  JobRequest& request = admitted.submission.request;
  add_defaults(admitted.submission, *terms);
  const Search search{ground, request, *terms};
  const auto layout = search.alone();
  auto too_long = layout ? search.lack_of_gap() : std::nullopt;
  if (auto over = terms->over_time(request); over && (!too_long || over->allowed <= too_long->allowed))
    too_long = std::move(over);
  if (!layout || too_long)
    return tl::make_unexpected(refusal_of(ground, search, given.request, layout, too_long, advice));

  admitted.submission.asked = totals_asked(request, *terms, *layout);
  admitted.cpus_raised = cpus_raised(ground, *terms, admitted.submission, *layout);
  if (!admitted.cpus_raised || request.partitions.size() > 1) return admitted;
  // Rounded up for each task, the CPUs may be more than any node has.
  JobRequest written = request;
  if (!write_cpus_into(written.resources, admitted.cpus_raised->max_memory_per_cpu_mib)) return admitted;
  if (const auto wider = Search{ground, written, *terms}.alone()) {
    admitted.cpus_raised->given = static_cast<std::uint32_t>(
        count_of(ground.claim(*terms, *wider, "").quantities, {Resource::Kind::cpu}).value_or(0));
    request = std::move(written);
  }
  return admitted;
}

}  // namespace allot::core
