// One verdict for the tasks of an array.
#include <fmt/core.h>

#include <map>

#include "advice/doctor/doctor.h"
#include "advice/prose.h"
#include "base/text/repeats.h"

namespace allot::advice {
namespace {

// Between them these bound the time: at most 1000 logs, and 32 MiB of them at each end.
constexpr std::size_t kMostExamined = 1000;
constexpr std::size_t kAllWindowsBytes = 32 << 20;
constexpr std::size_t kMostGaps = 2;

struct Group {
  Finding example;
  std::vector<std::uint32_t> tasks;
};

// Each way of ending gets its turn, the failures first, so that a rare one is not lost among thousands.
std::vector<const HistoryRow*> choose(const std::vector<HistoryRow>& tasks) {
  std::map<std::pair<JobState, int>, std::size_t> seen;
  std::vector<std::pair<std::size_t, const HistoryRow*>> turns;
  for (const HistoryRow& row : tasks) {
    const Job& job = row.job;
    const bool is_doomed = job.wait && job.wait->cause == Cause::dependency_failed;
    if (job.state == JobState::pending && !is_doomed) continue;
    const std::size_t turn = seen[{job.state, job.outcome ? job.outcome->exit.shell_status() : 0}]++;
    const bool is_well = job.state == JobState::completed || !job.outcome;
    turns.emplace_back(is_well ? (4 * turn) + 1 : turn, &row);
  }
  std::ranges::stable_sort(turns, {}, &decltype(turns)::value_type::first);
  turns.resize(std::min(turns.size(), kMostExamined));
  std::vector<const HistoryRow*> chosen;
  chosen.reserve(turns.size());
  for (const auto& [turn, row] : turns) chosen.push_back(row);
  std::ranges::sort(chosen);
  return chosen;
}

struct Counts {
  std::uint64_t all = 0;
  std::uint64_t failed = 0;
  std::uint64_t completed = 0;
  std::uint64_t suspect = 0;
};

std::string summary_of(JobId array, const Counts& counts) {
  std::vector<std::string> parts;
  const auto add = [&](std::uint64_t count, std::string_view what) {
    if (count > 0) parts.push_back(fmt::format("{} {}", figure(static_cast<double>(count)), what));
  };
  add(counts.failed, "failed");
  add(counts.suspect, "completed with a failure in the log");
  add(counts.completed - counts.suspect, "completed");
  const std::uint64_t unfinished = counts.all - counts.failed - counts.completed;
  add(unfinished, unfinished == 1 ? "has not ended yet" : "have not ended yet");
  return fmt::format("Of the {} of array {}, {}.", counted(counts.all, "task"), number(array), listed(parts));
}

std::vector<Finding> findings_of(std::map<std::string, Group> groups) {
  std::vector<Finding> findings;
  for (auto& [name, group] : groups) {
    group.example.tasks = IndexSet::of(std::move(group.tasks));
    findings.push_back(std::move(group.example));
  }
  std::ranges::stable_sort(findings, {}, [](const Finding& each) {
    return std::tuple{!each.is_failure(), each.name == "cancelled", ~each.tasks.size()};
  });
  return findings;
}

}  // namespace

Diagnosis Doctor::examine(const std::vector<HistoryRow>& tasks,
                          const std::function<Patient(const HistoryRow&, std::size_t)>& logs_of) const {
  Diagnosis whole;
  Counts counts;
  for (const HistoryRow& row : tasks) {
    counts.all += task_count(row.job);
    if (row.job.outcome)
      (row.job.state == JobState::completed ? counts.completed : counts.failed) += task_count(row.job);
  }
  const auto chosen = choose(tasks);
  const std::size_t window_bytes =
      std::min(kLogWindowBytes, kAllWindowsBytes / std::max<std::size_t>(1, 2 * chosen.size()));
  std::map<std::string, Group> groups;
  for (const HistoryRow* row : chosen) {
    Diagnosis one = examine(logs_of(*row, window_bytes));
    whole.verdict = std::max(whole.verdict, one.verdict);
    if (one.verdict == Health::suspect && row->job.outcome) ++counts.suspect;
    whole.gaps.insert(whole.gaps.end(), one.gaps.begin(), one.gaps.end());
    // Each task counts under its first cause alone, and under all its warnings.
    for (const Finding& finding : one.findings) {
      if (finding.is_failure() && &finding != one.findings.data()) continue;
      Group& group = groups.try_emplace(finding.name + ' ' + finding.variant, Group{finding}).first->second;
      for (const std::uint32_t task : row->job.array->tasks.values()) group.tasks.push_back(task);
    }
  }
  whole.summary = summary_of(tasks.front().job.submission->id, counts);
  whole.findings = findings_of(std::move(groups));
  drop_repeats(whole.gaps);
  whole.gaps.resize(std::min(whole.gaps.size(), kMostGaps));
  if (chosen.size() == kMostExamined)
    whole.gaps.push_back(
        fmt::format("Only {} were examined, of each way of ending, so a finding may hold for more.",
                    counted(kMostExamined, "task")));
  return whole;
}

}  // namespace allot::advice
