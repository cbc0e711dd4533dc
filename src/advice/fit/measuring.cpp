#include "advice/fit/measuring.h"

#include <fmt/core.h>

#include "advice/curves.h"
#include "advice/fit/amounts.h"
#include "advice/prose.h"
#include "base/text/sizes.h"
#include "core/fit/bisect.h"

namespace allot::advice {
namespace {

using core::divide_up;

// A shorter run is mostly its own start.
constexpr Millis kShortestJudged{1500};

std::optional<double> busiest(const Measuring& m, std::optional<double> (*measure)(const HistoryRow&)) {
  std::optional<double> most;
  for (const HistoryRow* run : m.runs) {
    const bool has_worked = run->job.state == JobState::completed || run->job.state == JobState::timeout;
    if (has_worked && time_taken(run->job) >= kShortestJudged) most = std::max(most, measure(*run));
  }
  return m.any_completed() ? most : std::nullopt;
}

// An MPI program's ranks cannot be taken away for being idle now and then; a serial one's never ran.
void lower_cpus(Measuring& m, std::uint32_t needed, std::uint32_t tasks) {
  ResourceRequest& resources = m.request.resources;
  if (tasks > 1 && needed == 1) {
    resources.tasks = 1;
    if (resources.tasks_per_node) resources.tasks_per_node = 1;
    if (resources.min_nodes) resources.min_nodes = resources.max_nodes = 1;
    if (resources.cpus_per_task) resources.cpus_per_task = 1;
    m.cpus_on_node = 1;
  } else if (const auto each = static_cast<std::uint32_t>(divide_up(needed, tasks));
             each < resources.cpus_per_task) {
    resources.cpus_per_task = each;
    m.cpus_on_node =
        each * std::ranges::max_element(m.runs.front()->job.run->placement, {}, &Share::tasks)->tasks;
  }
}

// A run that ended early for another reason shows the least that the work needs, and never that this is
// enough. So those count as the oldest.
std::vector<Need> memory_needs(std::vector<const HistoryRow*> runs) {
  std::ranges::stable_partition(runs, [](const HistoryRow* run) {
    return ran_out_of_memory(*run) || run->job.state == JobState::completed;
  });
  std::vector<Need> needs;
  needs.reserve(runs.size());
  for (const HistoryRow* run : runs) {
    const bool was_killed = ran_out_of_memory(*run);
    needs.push_back(
        {was_killed ? most_memory_mib(run->job.run->placement) : divide_up(peak_bytes(*run), 1 << 20),
         was_killed});
  }
  return needs;
}

bool has_hung(const HistoryRow& run) {
  return run.job.state == JobState::timeout && idle_at_end(run.samples) > time_taken(run.job) / 2;
}

}  // namespace

bool Measuring::any_completed() const {
  return std::ranges::any_of(runs,
                             [](const HistoryRow* run) { return run->job.state == JobState::completed; });
}

bool Measuring::any_memory_measured() const {
  return std::ranges::any_of(runs, [](const HistoryRow* run) { return is_memory_measured(*run); });
}

bool is_memory_measured(const HistoryRow& run) { return !run.samples.empty() || peak_bytes(run) > 0; }

std::uint64_t peak_bytes(const HistoryRow& run) {
  std::uint64_t peak = run.job.run->usage.peak_memory_bytes;
  for (const NodeSamples& node : run.samples) {
    for (const Sample& sample : node.samples) peak = std::max(peak, sample.memory_bytes);
  }
  return peak;
}

bool ran_out_of_memory(const HistoryRow& run) {
  return run.job.state == JobState::out_of_memory || run.job.run->step_out_of_memory;
}

void fit_cpus(Measuring& m) {
  const Totals& asked = m.fitting.job.submission->asked;
  const Totals& measured = m.runs.front()->job.submission->asked;
  const auto busy = busiest(m, busiest_cpus);
  std::uint32_t advised = asked.cpus;
  if (!m.fit.scaling.sizes.empty()) {
    advised = m.fit.scaling.sizes[m.fit.scaling.best].cpus < asked.cpus ? measured.cpus : asked.cpus;
  } else if (busy && measured.cpus == asked.cpus && 4 * cpus_needed(*busy) <= 3 * asked.cpus) {
    lower_cpus(m, cpus_needed(*busy), std::max(1U, asked.tasks));
    if (m.cpus_on_node)
      advised =
          m.request.resources.tasks.value_or(asked.tasks) * m.request.resources.cpus_per_task.value_or(1);
  }
  m.fit.lines.push_back({"CPUs", std::to_string(asked.cpus), busy ? figure(std::max(0.01, *busy)) : "-",
                         std::to_string(advised)});
}

void fit_gpus(Measuring& m) {
  const std::uint32_t asked = m.fitting.job.submission->asked.gpus;
  auto& gpus = m.request.resources.gpus;
  if (asked == 0 || !gpus) return;
  const auto busy = busiest(m, busiest_gpus);
  const std::uint32_t units = std::max(1U, asked / gpus->count);  // nodes or tasks
  const auto each = busy ? static_cast<std::uint32_t>(divide_up(gpus_needed(*busy), units)) : gpus->count;
  gpus->count = std::min(gpus->count, each);
  m.fit.lines.push_back({"GPUs", std::to_string(asked), busy ? figure(*busy) : "not measured",
                         std::to_string(gpus->count * units)});
}

void fit_memory(Measuring& m) {
  const std::vector<Need> needs = memory_needs(m.runs);
  const std::uint64_t peak =
      peak_bytes(*std::ranges::max(m.runs, {}, [](const HistoryRow* run) { return peak_bytes(*run); }));
  const Job& job = m.fitting.job;
  const Totals& asked = job.submission->asked;
  const std::uint64_t asked_mib =
      job.run ? most_memory_mib(job.run->placement) : asked.memory_mib / std::max(1U, asked.nodes);
  const bool any_killed = std::ranges::any_of(needs, &Need::was_stopped);
  const std::uint64_t mib = memory_for(needs);
  const char* what = asked.nodes > 1 ? "Memory a node" : "Memory";
  const std::string asked_text = asked_mib > 0 ? mib_text(asked_mib) : "-";
  if (!m.any_memory_measured() && !any_killed && m.request.resources.memory)
    return m.fit.lines.push_back({what, asked_text, "not measured", asked_text});
  m.fit.peak_memory_bytes = peak;
  const auto shows_need = [](const HistoryRow* run) {
    return run->job.state == JobState::completed && is_memory_measured(*run);
  };
  if (std::ranges::none_of(m.runs, shows_need) && !any_killed && mib <= asked_mib &&
      m.request.resources.memory)
    return m.fit.lines.push_back({what, asked_text, peak > 0 ? memory_text(peak) : "-", asked_text});
  Job measured = m.runs.front()->job;
  if (measured.request().resources.memory->per !=
      job.request().resources.memory.value_or(MemoryRequest{}).per)
    measured = job;
  m.request.resources.memory = memory_request(measured, m.fitting.payload, mib, m.cpus_on_node);
  m.fit.lines.push_back(
      {what, asked_text,
       needs.front().was_stopped ? "over " + mib_text(needs.front().amount) : memory_text(peak),
       format_size_exact(mib)});
}

void fit_time(Measuring& m) {
  std::vector<Need> needs;
  Millis longest{0};
  for (const HistoryRow* run : m.runs) {
    const Job& job = run->job;
    if (job.state != JobState::completed && job.state != JobState::timeout) continue;
    if (has_hung(*run) && m.any_completed()) continue;
    const Millis took =
        job.state == JobState::timeout ? job.time_limit().value_or(Minutes{1}) : time_taken(job);
    longest = std::max(longest, took);
    needs.push_back({static_cast<std::uint64_t>(std::chrono::ceil<Seconds>(took).count()),
                     job.state == JobState::timeout});
  }
  const auto asked = m.fitting.job.request().time_limit;
  if (has_hung(*m.runs.front()))
    m.fit.notes.emplace_back(
        "The latest run was idle when its time ran out, so more time may not help: ask `allot doctor`.");
  if (!needs.empty()) m.request.time_limit = time_for(needs);
  const auto shown = [](std::optional<Minutes> limit) { return limit ? span_text(*limit) : "no limit"; };
  const std::string used =
      needs.empty() ? "-" : (needs.front().was_stopped ? "over " : "") + span_text(longest);
  m.fit.lines.push_back({"Time", shown(asked), used, shown(m.request.time_limit)});
}

}  // namespace allot::advice
