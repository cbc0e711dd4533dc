// fill-history STORE JOBS: makes a store of so many finished jobs, for bench/history. They are 200 users',
// come at a million in two years, and end about now, so a shorter history is the last part of a longer one.
#include <fmt/core.h>
#include <unistd.h>

#include <random>

#include "base/text/strings.h"
#include "store/store.h"

namespace {

using namespace allot;
using namespace std::chrono_literals;

constexpr std::uint32_t kUsers = 200;
constexpr std::uint32_t kArrayEvery = 10;  // so half of the jobs are in arrays
constexpr std::uint32_t kTasks = 11;
constexpr std::uint32_t kJobsPerSubmission = 2;
constexpr Seconds kBetweenSubmissions{126};
constexpr std::size_t kSubmissionsPerCommit = 5000;
constexpr std::uint64_t kMemoryMib = 1024;

class Filler {
 public:
  // `age` counts submissions back from the last.
  void add_submission(std::uint32_t age) {
    dice_.seed(age);
    const auto submission = std::make_shared<const Submission>(submission_of(age));
    arrivals_.push_back({submission, dice_(), payload_of(*submission, age)});
    journal_.events.push_back({submission->time, {submission->id}, Event::Kind::submitted});
    const UserId user = submission->owner.user;
    journal_.consumption[{user, "root"}] = {user, "root", 1, now_};
    // Its last task keeps an array's id.
    const std::uint32_t tasks = submission->array_span ? kTasks : 1;
    for (std::uint32_t task = 0; task < tasks; ++task) {
      Job job{.id = JobId{next_id_ + ((task + 1) % tasks)}, .submission = submission};
      if (tasks > 1) job.array = ArrayPart{.tasks = IndexSet::range(task, task), .grouped = false};
      add_run(std::move(job));
    }
    next_id_ += tasks;
  }

  [[nodiscard]] bool is_full() const { return arrivals_.size() == kSubmissionsPerCommit; }
  [[nodiscard]] Result<> commit(store::Store& store) {
    return store.commit(std::exchange(arrivals_, {}), std::exchange(journal_, {}));
  }

 private:
  Seconds up_to(Seconds most) { return Seconds{1 + (dice_() % most.count())}; }

  // One in seven is the caller's.
  Submission submission_of(std::uint32_t age) {
    const UserId user{age % 7 == 0 ? ::geteuid() : 70'000 + (age / 7 % (kUsers - 1))};
    Submission made{.id = JobId{next_id_},
                    .owner = {user},
                    .time = now_ - 1h - kBetweenSubmissions * age,
                    .request = {.name = fmt::format("study-{}", age % 30),
                                .partitions = {"main"},
                                .account = "root",
                                .qos = "normal",
                                .time_limit = 96h,
                                .work_dir = "/",
                                .files = {.output = "/dev/null"}},
                    .asked = {.nodes = 1, .tasks = 1, .cpus = 1, .memory_mib = kMemoryMib}};
    made.request.resources.memory = MemoryRequest{.mib = kMemoryMib};
    if (age % kArrayEvery == 0) made.array_span = {kTasks, 0, kTasks - 1};
    return made;
  }

  // A user's script changes weekly, and their environment monthly.
  static Payload payload_of(const Submission& submission, std::uint32_t age) {
    const std::uint32_t week = age / (std::chrono::weeks{1} / kBetweenSubmissions);
    const std::uint32_t user = number(submission.owner.user);
    return {.script = fmt::format("#!/bin/sh\n# {} {}\n{:#<600}\n", user, week, ""),
            .context = {{fmt::format("PATH={}:{}{:/<3000}", user, week / 4, "")}}};
  }

  // One in ten runs for up to three days, and one in a thousand waits for up to two months.
  void add_run(Job job) {
    const Instant latest = now_ - 30min;
    const Instant start = std::min(latest, job.submission->time + up_to(dice_() % 1000 == 0 ? 1440h : 10min));
    const Instant end = std::min(latest, start + up_to(dice_() % 10 == 0 ? 72h : 1h));
    const Placement placement{{"n1", 1, IndexSet::range(0, 0), kMemoryMib}};
    const Usage usage{.user_cpu = end - start, .peak_memory_bytes = dice_() % (kMemoryMib << 20)};
    job.state = JobState::completed;
    job.eligible = job.submission->time;
    job.run =
        Run{.start = start, .partition = "main", .placement = placement, .time_limit = 96h, .usage = usage};
    job.outcome = Outcome{end};
    const RunId run = job.run_id();
    for (const StepId step : {StepId::batch, StepId{0}}) {
      journal_.steps[{run, step}] = {.run = run,
                                     .id = step,
                                     .name = "work",
                                     .state = job.state,
                                     .start = start,
                                     .end = end,
                                     .placement = placement,
                                     .usage = usage};
    }
    journal_.samples.emplace_back(
        run, NodeSamples{"n1", {8, {end - start, usage.user_cpu, usage.peak_memory_bytes}}});
    journal_.events.push_back({start, run, Event::Kind::started});
    journal_.events.push_back({end, run, Event::Kind::ended});
    journal_.jobs[run] = std::make_shared<const Job>(std::move(job));
  }

  Instant now_ = wall_clock();
  std::mt19937_64 dice_{0};  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same history each time
  std::uint32_t next_id_ = 1;
  std::vector<store::Arrival> arrivals_;
  Journal journal_;
};

Result<> fill(const std::string& path, std::uint32_t jobs) {
  const auto store = store::Store::open(path);
  ALLOT_TRY(store);
  Filler filler;
  for (std::uint32_t age = jobs / kJobsPerSubmission; age-- > 0;) {
    filler.add_submission(age);
    if (filler.is_full() || age == 0) ALLOT_TRY(filler.commit(**store));
  }
  return {};
}

}  // namespace

int main(int argc, char** argv) {
  const auto jobs = argc == 3 ? parse_u32(argv[2]) : std::nullopt;
  const auto filled = jobs ? fill(argv[1], *jobs) : fail("usage: fill-history STORE JOBS");
  if (!filled) fmt::print(stderr, "{}\n", filled.error().message);
  return filled ? 0 : 1;
}
