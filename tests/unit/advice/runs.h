// Records of runs that never were, for tests of what is made of them.
#pragma once

#include <functional>

#include "model/history.h"

namespace allot::test {

inline constexpr std::uint64_t kMib = 1 << 20;
inline constexpr Instant kStart{std::chrono::hours{24 * 365 * 56}};

// On one node. Each function is given the seconds since the start.
struct MadeUp {
  std::uint32_t id = 1;
  std::uint32_t user = 1000;
  std::string name = "sim";
  std::string node = "n1";
  JobState state = JobState::completed;
  ExitStatus exit;
  int seconds = 100;
  int limit_minutes = 60;
  std::uint32_t cpus = 1;
  std::uint32_t gpus = 0;
  std::uint64_t limit_mib = 1000;
  std::function<double(int)> mib = [](int) { return 300; };
  std::function<double(int)> busy_cpus = [](int) { return 1; };
  double busy_gpus = 0;
  std::optional<std::uint32_t> task;  // of array 1

  [[nodiscard]] HistoryRow row() const {
    Submission submission{.id = JobId{task ? 1 : id},
                          .owner = {UserId{user}},
                          .time = kStart,
                          .asked = {1, 1, cpus, limit_mib, gpus}};
    submission.request = {
        .name = name, .partitions = {"main"}, .time_limit = Minutes{limit_minutes}, .work_dir = "/w"};
    submission.request.resources = {.cpus_per_task = cpus, .memory = MemoryRequest{.mib = limit_mib}};
    if (gpus > 0) submission.request.resources.gpus = GpuRequest{.count = gpus};
    if (task) submission.array_span = {.count = 10};
    const Instant start = kStart + Seconds{id};
    const Share share{node, 1, IndexSet::range(0, cpus - 1), limit_mib,
                      gpus > 0 ? IndexSet::range(0, gpus - 1) : IndexSet{}};
    HistoryRow made{Job{.id = JobId{id},
                        .submission = std::make_shared<const Submission>(submission),
                        .state = state,
                        .run = Run{start, "main", {share}, Minutes{limit_minutes}}}};
    if (task) made.job.array = {IndexSet::range(*task, *task)};
    if (is_over(state)) made.job.outcome = {start + Seconds{seconds}, exit};
    made.samples = {{node, samples()}};
    for (const Sample& each : made.samples[0].samples)
      made.job.run->usage = {
          .user_cpu = each.cpu,
          .peak_memory_bytes = std::max(made.job.run->usage.peak_memory_bytes, each.memory_bytes)};
    return made;
  }

 private:
  [[nodiscard]] std::vector<Sample> samples() const {
    std::vector<Sample> all;
    Millis cpu{0};
    for (int time = 1; time <= seconds; ++time) {
      cpu += Millis{static_cast<int>(1000 * busy_cpus(time))};
      Sample& sample =
          all.emplace_back(Sample{Seconds{time}, cpu, static_cast<std::uint64_t>(mib(time) * kMib)});
      if (gpus > 0) sample.gpu_busy = Millis{static_cast<int>(1000 * busy_gpus * time)};
    }
    return all;
  }
};

}  // namespace allot::test
