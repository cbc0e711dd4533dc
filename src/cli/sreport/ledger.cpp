#include "cli/sreport/ledger.h"

#include <algorithm>

#include "base/text/strings.h"
#include "words/slurm_words.h"

namespace allot::cli::sreport {
namespace {

using std::chrono::floor;

// In whole seconds, so that the sums agree with sacct's CPUTimeRAW.
Window whole_seconds(Instant start, Instant end) { return {floor<Seconds>(start), floor<Seconds>(end)}; }

}  // namespace

void add_to(Amounts& sum, const Amounts& more) {
  sum.resize(more.size());
  for (std::size_t at = 0; at < more.size(); ++at) sum[at] += more[at];
}

double overlap_seconds(const Window& a, const Window& b) {
  const Instant start = std::max(a.start, b.start);
  const Instant end = std::min(a.end, b.end);
  return start < end ? in_seconds(end - start) : 0;
}

Ledger::Ledger(const Site& site, std::vector<Resource> resources, Window period, Instant now)
    : resources_(std::move(resources)),
      period_(whole_seconds(period.start, std::min(period.end, now))),
      now_(now) {
  for (const Node& node : site.nodes) nodes_.emplace(node.name, &node);
}

void Ledger::add(const Job& job) {
  const Instant end = job.outcome ? job.outcome->time : now_;
  if (job.eligible && job.hold == Hold::none) {
    const double tasks = job.array ? static_cast<double>(job.array->tasks.size()) : 1;
    spread(whole_seconds(*job.eligible, job.run ? job.run->start : end), tasks * job.submission->asked.cpus,
           &CpuSeconds::awaited);
  }
  if (!job.run) return;
  const Window stay = whole_seconds(job.run->start, job.run->suspended_at.value_or(end));
  const double seconds = overlap_seconds(stay, period_);
  if (seconds == 0) return;
  // When earlier suspensions were is not kept, so they are taken evenly from the whole stay.
  const double running =
      std::min(1.0, static_cast<double>(job.elapsed(now_).count()) / overlap_seconds(stay, stay));
  spread(stay, running * totals(job.run->placement).cpus, &CpuSeconds::allocated);

  Amounts amounts;
  for (const Resource& resource : resources_) {
    amounts.push_back(static_cast<double>(held(job, resource)) * seconds * running);
  }
  const std::string& account = job.request().account;
  add_to(by_holder_[{account.empty() ? std::string(kRootAccount) : to_lower(account), job.user()}], amounts);
}

std::uint64_t Ledger::held(const Job& job, const Resource& resource) const {
  const Totals all = job_totals(job);
  switch (resource.kind) {
    case Resource::Kind::cpu: return all.cpus;
    case Resource::Kind::memory: return all.memory_mib;
    case Resource::Kind::node: return all.nodes;
    case Resource::Kind::billing: return all.billing.value_or(all.cpus);
    case Resource::Kind::gpu:
      return resource.name.empty() ? all.gpus : gpus_of_model(job.run->placement, resource.name);
    case Resource::Kind::licence: break;
  }
  return count_of(named_resources(job.request(), all), resource).value_or(0);
}

// A job that asked for no model counts too, by what its nodes have now.
std::uint64_t Ledger::gpus_of_model(const Placement& placement, std::string_view model) const {
  std::uint64_t count = 0;
  for (const Share& share : placement) {
    const auto node = nodes_.find(share.node);
    if (node == nodes_.end()) continue;
    const auto& models = node->second->gpus;
    for (const std::uint32_t gpu : share.gpus.values()) {
      if (gpu < models.size() && equals_ignoring_case(models[gpu], model)) ++count;
    }
  }
  return count;
}

void Ledger::spread(Window span, double cpus, double CpuSeconds::* sum) {
  using std::chrono::hours;
  span = {std::max(span.start, period_.start), std::min(span.end, period_.end)};
  if (span.end <= span.start) return;
  for (Instant hour = period_.start + floor<hours>(span.start - period_.start); hour < span.end;
       hour += hours{1}) {
    by_hour_[hour].*sum += cpus * overlap_seconds(span, {hour, hour + hours{1}});
  }
}

}  // namespace allot::cli::sreport
