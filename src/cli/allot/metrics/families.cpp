#include "cli/allot/metrics/families.h"

#include <algorithm>

#include "base/text/strings.h"
#include "words/slurm_words.h"

namespace allot::cli::metrics {
namespace {

using Labels = std::vector<Label>;

constexpr double kBytesPerMib = 1 << 20;
constexpr double kHundredth = 0.01;

class Page {
 public:
  void gauge(const std::string& name, std::string_view help, auto value, Labels labels = {}) {
    family(name, Type::gauge, help).series.push_back({std::move(labels), static_cast<double>(value)});
  }

  void counter(const std::string& name, std::string_view help, auto value, Labels labels = {}) {
    family(name, Type::counter, help).series.push_back({std::move(labels), static_cast<double>(value)});
  }

  void histogram(const std::string& name, std::string_view help, const Histogram& values) {
    auto& series = family(name, Type::histogram, help).series;
    const auto all = static_cast<double>(values.count);
    double so_far = 0;
    for (const auto& [most_s, count] : values.buckets)
      series.push_back({{{"le", number_text(most_s)}}, so_far += static_cast<double>(count), "_bucket"});
    series.push_back({{{"le", "+Inf"}}, all, "_bucket"});
    series.push_back({{}, values.sum_s, "_sum"});
    series.push_back({{}, all, "_count"});
  }

  [[nodiscard]] Families take() { return std::move(families_); }

 private:
  Family& family(const std::string& short_name, Type type, std::string_view help) {
    const std::string name = "allot_" + short_name;
    const auto known = std::find_if(families_.begin(), families_.end(),
                                    [&](const Family& each) { return each.name == name; });
    if (known != families_.end()) return *known;
    families_.push_back({name, type, std::string{help}});
    return families_.back();
  }

  Families families_;
};

Labels with(Labels labels, std::string_view name, std::string_view value) {
  labels.push_back({name, std::string{value}});
  return labels;
}

double bytes(std::uint64_t mib) { return static_cast<double>(mib) * kBytesPerMib; }

// A partition's have names of their own, since adding them up would count some nodes twice.
void add_nodes(Page& page, const std::string& prefix, const NodeTally& nodes, const Labels& labels) {
  for (std::size_t use = 0; use < kNodeUseNames.size(); ++use) {
    page.gauge(prefix + "nodes", "Compute nodes, by state.", count_at(nodes.by_use, use),
               with(labels, "state", kNodeUseNames[use]));
  }
  page.gauge(prefix + "cpus", "CPUs of the compute nodes, in any state.", nodes.total.cpus, labels);
  page.gauge(prefix + "allocated_cpus", "CPUs that jobs hold.", nodes.allocated.cpus, labels);
  page.gauge(prefix + "memory_bytes", "Memory that jobs may be given.", bytes(nodes.total.memory_mib),
             labels);
  page.gauge(prefix + "allocated_memory_bytes", "Memory that jobs hold.", bytes(nodes.allocated.memory_mib),
             labels);
  page.gauge(prefix + "gpus", "GPUs of the compute nodes, in any state.", nodes.total.gpus, labels);
  page.gauge(prefix + "allocated_gpus", "GPUs that jobs hold.", nodes.allocated.gpus, labels);
}

void add_queue(Page& page, const PartitionTally& partition, const Labels& labels) {
  for (std::size_t stage = 0; stage < kJobStageNames.size(); ++stage) {
    page.gauge("jobs", "Unfinished jobs and array tasks, by state.", count_at(partition.jobs, stage),
               with(labels, "state", kJobStageNames[stage]));
  }
  for (const auto& [reason, jobs] : partition.waiting)
    page.gauge("pending_jobs", "Waiting jobs and array tasks, by reason.", jobs,
               with(labels, "reason", reason));
  page.gauge("longest_wait_seconds", "How long the oldest eligible job has waited so far.",
             partition.longest_wait.count(), labels);
}

void add_tally(Page& page, const ClusterTally& tally) {
  for (const PartitionTally& each : tally.partitions) add_queue(page, each, {{"partition", each.name}});
  add_nodes(page, "", tally.nodes, {});
  for (const PartitionTally& each : tally.partitions)
    add_nodes(page, "partition_", each.nodes, {{"partition", each.name}});
}

void add_use(Page& page, const HistoryPoint& use) {
  const auto add = [&](const char* name, std::string_view help, std::optional<std::uint64_t> amount,
                       double unit) {
    if (amount) page.gauge(name, help, static_cast<double>(*amount) * unit);
  };
  add("load", "The sum of the compute nodes' five-minute load averages.", use.load, kHundredth);
  add("busy_cpus", "CPUs that are at work, as measured.", use.busy_cpus, kHundredth);
  add("busy_gpus", "GPUs that are at work, as measured.", use.busy_gpus, kHundredth);
  add("available_memory_bytes", "Memory that is free or can be freed.", use.available_memory_mib,
      kBytesPerMib);
  add("network_received_bytes_per_second", "What the compute nodes receive.", use.received_bytes_per_s, 1);
  add("network_sent_bytes_per_second", "What the compute nodes send.", use.sent_bytes_per_s, 1);
}

void add_counts(Page& page, const SlurmMetrics::Counts& counts) {
  page.gauge("counting_since_timestamp_seconds", "When the counters began at 0.", unix_seconds(counts.since));
  page.counter("jobs_submitted_total", "Jobs that were accepted.", counts.jobs_submitted);
  page.counter("jobs_started_total", "Jobs that have started.", counts.jobs_started);
  page.gauge("scheduler_last_turn_seconds", "How long the scheduler's last turn took.", counts.last_cycle_s);
}

void add_diagnostics(Page& page, const Diagnostics& counts) {
  add_counts(page, {counts.since, counts.jobs_submitted, counts.jobs_started, counts.turns.last_s});
  for (const auto& [state, count] : counts.jobs_ended) {
    page.counter("jobs_ended_total", "Jobs that have ended, by state.", count,
                 {{"state", to_lower(long_name(slurm_state(state)))}});
  }
  page.histogram("job_wait_seconds", "From when a job became eligible until it started.", counts.waits);
  page.histogram("scheduler_turn_seconds", "A turn of the scheduler, with its commit.", counts.turns);
  page.histogram("commit_seconds", "Writing a turn's changes to disk.", counts.commits);
  page.counter("failed_commits_total", "Turns whose changes could not be saved.", counts.failed_commits);
  for (const CallTally& calls : counts.calls_by_kind) {
    page.counter("calls_total", "Calls to the controller, by kind.", calls.count, {{"kind", calls.kind}});
    page.counter("call_seconds_total", "Time until their answers began.", calls.sum_s,
                 {{"kind", calls.kind}});
  }
}

void add_forecasts(Page& page, const ForecastAccuracy& forecasts) {
  page.gauge("forecast_trials", "Recent forecasts of a start whose outcome is known.", forecasts.trials);
  if (forecasts.trials == 0) return;
  page.gauge("forecast_median_error_seconds", "Their median distance from the real start.",
             forecasts.median_error.count());
  page.gauge("forecast_within_range_ratio", "The share whose job started within the range given.",
             static_cast<double>(forecasts.within_range) / forecasts.trials);
}

}  // namespace

Families families_of(const wire::monitor::Metrics& metrics) {
  Page page;
  page.gauge("info", "What runs the cluster.", 1,
             {{"engine", "allot"}, {"name", metrics.cluster}, {"release", metrics.release}});
  add_tally(page, metrics.tally);
  add_use(page, metrics.use);
  add_diagnostics(page, metrics.since_start);
  add_forecasts(page, metrics.forecasts);
  return page.take();
}

Families families_of(const SlurmMetrics& metrics) {
  Page page;
  page.gauge("info", "What runs the cluster.", 1, {{"engine", "slurm"}});
  add_tally(page, metrics.tally);
  if (metrics.counts) add_counts(page, *metrics.counts);
  return page.take();
}

}  // namespace allot::cli::metrics
