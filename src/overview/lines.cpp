#include "overview/lines.h"

#include <algorithm>

#include "base/text/hostlist.h"

namespace allot::overview {
namespace {

constexpr std::size_t kNodeListBytes = 200;
constexpr std::array kShares{&Efficiency::cpu, &Efficiency::memory, &Efficiency::time, &Efficiency::gpu};
// An array goes by the first of these that one of its tasks is in, or else by its commonest way to fail.
constexpr std::array kLiveStates{SlurmState::running, SlurmState::configuring, SlurmState::suspended,
                                 SlurmState::pending, SlurmState::completing};

std::optional<double> share_of(double part, double whole) {
  if (whole <= 0) return std::nullopt;
  return std::clamp(part / whole, 0.0, 1.0);
}

std::string node_list_of(const Run& run) {
  std::string list = compress_hostlist(node_names(run.placement));
  if (list.size() > kNodeListBytes) list = list.substr(0, kNodeListBytes) + "...";
  return list;
}

SlurmState leading_state(const std::map<SlurmState, std::int64_t>& tasks) {
  for (const SlurmState state : kLiveStates) {
    if (tasks.contains(state)) return state;
  }
  const auto order = [](const auto& each) {
    return std::pair{each.first != SlurmState::completed, each.second};
  };
  return std::ranges::max_element(tasks, {}, order)->first;
}

}  // namespace

std::string link_of(const Job& job) {
  if (!job.array) return std::to_string(number(job.id));
  const std::string array = std::to_string(number(job.submission->id));
  return task_count(job) == 1 ? array + '_' + std::to_string(job.array->tasks.front()) : array;
}

std::optional<Efficiency> efficiency_of(const Job& job) {
  if (!job.run || !job.settled()) return std::nullopt;
  const Run& run = *job.run;
  const Totals held = totals(run.placement);
  const double lasted_s = in_seconds(job.outcome->time - run.start - run.suspended_for);
  const Millis cpu = run.usage.user_cpu + run.usage.system_cpu;
  std::uint64_t largest_mib = 0;
  for (const Share& share : run.placement) largest_mib = std::max(largest_mib, share.memory_mib);
  Efficiency used;
  // Any process takes some time or memory, so none of either means that nobody looked.
  if (cpu > Millis{0} || run.usage.peak_memory_bytes > 0)
    used.cpu = share_of(in_seconds(cpu), lasted_s * held.cpus);
  if (run.usage.peak_memory_bytes > 0)
    used.memory =
        share_of(static_cast<double>(run.usage.peak_memory_bytes), static_cast<double>(largest_mib << 20));
  if (run.time_limit) used.time = share_of(lasted_s, in_seconds(*run.time_limit));
  if (run.usage.gpu_busy) used.gpu = share_of(in_seconds(*run.usage.gpu_busy), lasted_s * held.gpus);
  return used;
}

JobLine line_of(const Job& job, const Informant& informant) {
  const Totals size = job_totals(job);
  JobLine line{.id = job_id_text(job),
               .link = link_of(job),
               .name = job.request().name,
               .user = informant.name_of(job.user()),
               .partition = partition_text(job),
               .state = std::string(long_name(queue_state(job))),
               .nodes = size.nodes,
               .asked = {size.cpus, size.memory_mib, size.gpus},
               .time_limit = job.time_limit(),
               .submitted = job.submission->time,
               .efficiency = efficiency_of(job)};
  if (job.outcome) line.end = job.outcome->time;
  if (job.run) {
    line.node_list = node_list_of(*job.run);
    line.start = job.run->start;
  } else if (job.state == JobState::pending) {
    Prospect prospect = informant.prospect_of(job);
    line.reason = std::move(prospect.reason);
    line.start = prospect.start;
  }
  return line;
}

void ArrayTally::count(const Job& job, int sign) {
  const SlurmState state = queue_state(job);
  tasks_[state] += sign * static_cast<std::int64_t>(task_count(job));
  if (tasks_[state] == 0) tasks_.erase(state);
  const Efficiency used = efficiency_of(job).value_or(Efficiency{});
  for (std::size_t at = 0; at < kShares.size(); ++at) {
    if (const auto& share = used.*kShares.at(at)) {
      efficiency_.at(at).sum += sign * *share;
      efficiency_.at(at).count += sign;
    }
  }
}

void ArrayTally::add(const JobPtr& job) {
  count(*job, 1);
  example_ = job;
  if (job->run) first_start_ = std::min(job->run->start, first_start_.value_or(Instant::max()));
  if (job->outcome) last_end_ = std::max(job->outcome->time, last_end_.value_or(Instant::min()));
}

void ArrayTally::remove(const Job& job) { count(job, -1); }

bool ArrayTally::is_whole() const {
  std::int64_t sum = 0;
  for (const auto& [state, count] : tasks_) sum += count;
  return example_ && example_->submission->array_span && sum == example_->submission->array_span->count;
}

JobLine ArrayTally::line(const Job* waiting, const Informant& informant) const {
  JobLine line = line_of(waiting != nullptr ? *waiting : *example_, informant);
  const SlurmState state = leading_state(tasks_);
  line.id = line.link = std::to_string(number(example_->submission->id));
  line.state = long_name(state);
  line.node_list.clear();
  if (first_start_) line.start = first_start_;
  line.end = std::ranges::count(kLiveStates, state) > 0 ? std::nullopt : last_end_;
  for (const auto& [each, count] : tasks_)
    line.tasks.push_back({std::string(long_name(each)), static_cast<std::uint64_t>(count)});
  line.efficiency.reset();
  for (std::size_t at = 0; at < kShares.size(); ++at) {
    const Mean& mean = efficiency_.at(at);
    if (mean.count == 0) continue;
    if (!line.efficiency) line.efficiency.emplace();
    (*line.efficiency).*kShares.at(at) = share_of(mean.sum, static_cast<double>(mean.count));
  }
  return line;
}

}  // namespace allot::overview
