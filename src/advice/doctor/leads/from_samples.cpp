// What shows only in a run's use of memory, CPUs and GPUs over time.
#include <fmt/core.h>

#include <cmath>

#include "advice/curves.h"
#include "advice/doctor/examination.h"
#include "advice/fit/amounts.h"
#include "advice/prose.h"
#include "base/among.h"
#include "base/text/strings.h"
#include "words/option_words.h"

namespace allot::advice {
namespace {

constexpr Seconds kShortestHang{20};
constexpr Minutes kShortestLiveHang{5};
constexpr Seconds kShortestJudged{3};
constexpr std::uint32_t kDesktopMhz = 3000;

std::string fit_command(const Job& job) { return "allot fit " + shell_word(job_name(job)); }

void add_leak(Examination& exam, const HistoryRow& record, const Leak& leak) {
  const Job& job = record.job;
  const std::uint64_t limit_bytes = most_memory_mib(job.run->placement) << 20;
  Lead* killed = exam.lead("out-of-memory");
  if (killed == nullptr && leak.to_bytes < limit_bytes / 2) return;
  const double bytes_per_minute = static_cast<double>(leak.to_bytes - leak.from_bytes) /
                                  std::chrono::duration<double, std::ratio<60>>{leak.over}.count();
  Finding finding{
      .name = "memory-leak",
      .gravity = killed != nullptr ? Gravity::fatal : Gravity::notice,
      .cause = killed != nullptr
                   ? "The job's memory grew steadily until it ran out of memory. That looks like a leak."
                   : "The job's memory grew steadily, and never levelled off. That may be a leak.",
      .facts = {fmt::format("On {} it went from {} to {} in {}, about {} a minute, with a limit of {}.",
                            printable(leak.node), memory_text(leak.from_bytes), memory_text(leak.to_bytes),
                            span_text(leak.over), memory_text(static_cast<std::uint64_t>(bytes_per_minute)),
                            memory_text(limit_bytes))},
      .remedy =
          "Find what the program keeps, as with heaptrack, valgrind or tracemalloc. If it is a leak, more "
          "--mem only postpones the end.",
      .command = fit_command(job)};
  if (!job.outcome && limit_bytes > leak.to_bytes) {
    const auto left_s = 60 * static_cast<double>(limit_bytes - leak.to_bytes) / bytes_per_minute;
    finding.facts.push_back("At that rate it reaches the limit in " +
                            span_text(Seconds{std::llround(left_s)}) + '.');
  }
  if (killed == nullptr) {
    exam.add(std::move(finding));
    return;
  }
  finding.quotes = std::move(killed->finding.quotes);
  killed->finding = std::move(finding);
}

void add_hang(Examination& exam, const HistoryRow& record) {
  const Job& job = record.job;
  const Millis idle = idle_at_end(record.samples);
  const Millis whole = job.elapsed(exam.surroundings.now);
  const bool is_stuck = job.state == JobState::running && idle >= kShortestLiveHang;
  Lead* timed_out = exam.lead("time-limit");
  const std::string fact = fmt::format("It used no CPU and moved no data for the last {} of its {}.",
                                       span_text(idle), span_text(whole));
  if (is_stuck) {
    exam.add({.name = "hang",
              .cause = "The job seems to hang: it is doing nothing.",
              .facts = {fact},
              .remedy = "Look at what it waits for, such as input, a lock, or a rank that has died. Cancel "
                        "it if that will not come.",
              .command = fmt::format("srun --jobid={} --overlap --pty top -u {}", number(job.id),
                                     number(job.user()))});
  }
  if (timed_out == nullptr) return;
  Finding& finding = timed_out->finding;
  if (idle < std::max<Millis>(kShortestHang, std::min<Millis>(whole / 3, Minutes{30}))) {
    if (!record.samples.empty()) finding.facts.push_back("It was at work until the end, so it did not hang.");
    return;
  }
  finding.name = "hang";
  finding.cause = fmt::format("The job hung, and was idle until its time limit of {} stopped it.",
                              span_text(*job.time_limit()));
  finding.facts.insert(finding.facts.begin(), fact);
  finding.remedy =
      "Find what it waited for, such as input, a lock, the network, or a rank that had died. Raise --time "
      "only if it was meant to wait.";
  finding.command.clear();
  if (exam.transcript.size() > 0) {
    for (const std::size_t place : last_errors(exam))
      finding.quotes.insert(finding.quotes.end() - (finding.quotes.empty() ? 0 : 1),
                            exam.transcript.quote(place));
  }
}

void add_idle_cpus(Examination& exam, const HistoryRow& record, double busy) {
  const Job& job = record.job;
  const Totals& asked = job.submission->asked;
  // A job that waits for its GPUs or its files has no use for a word on its CPUs, unless it has many.
  if (asked.cpus < 2 || cpus_needed(busy) > asked.cpus / 2) return;
  const bool is_serial = busy > 0.5 && busy < 1.3;
  Finding finding{
      .name = "idle-cpus",
      .gravity = Gravity::notice,
      .cause = is_serial ? fmt::format("The job kept only one of its {} busy: the other cores were idle, as "
                                       "with a serial program.",
                                       counted(asked.cpus, "CPU"))
                         : fmt::format("Most of the job's {} were idle.", counted(asked.cpus, "CPU")),
      .facts = {fmt::format("{} it used {} CPUs.", record.samples.empty() ? "On average" : "At its busiest",
                            figure(busy))},
      .remedy = asked.tasks > 1
                    ? "Start the program with srun or mpirun, so that every task runs, or ask for fewer."
                    : "Tell the program to use $SLURM_CPUS_PER_TASK threads, as by OMP_NUM_THREADS, or ask "
                      "for fewer with --cpus-per-task.",
      .command = fit_command(job)};
  if (const auto idle = idle_nodes(record.samples); !idle.empty() && idle.size() < record.samples.size())
    finding.facts.push_back("Nothing ran on " + nodes_text(idle) + ", unless it was started there by ssh.");
  exam.add(std::move(finding));
}

void add_idle_gpus(Examination& exam, const HistoryRow& record) {
  const auto busy = busiest_gpus(record);
  const std::uint32_t gpus = totals(record.job.run->placement).gpus;
  if (!busy || gpus_needed(*busy) >= gpus) return;
  const bool none = gpus_needed(*busy) == 0;
  exam.add(
      {.name = "idle-gpus",
       .gravity = Gravity::notice,
       .cause = none ? fmt::format("The job's {} stayed idle.", gpus == 1 ? "GPU" : counted(gpus, "GPU"))
                     : fmt::format("Some of the job's {} were idle.", counted(gpus, "GPU")),
       .facts = {fmt::format("At its busiest it used {} GPUs.", figure(*busy))},
       .remedy =
           none ? "Check that the program was built for CUDA and puts its work on the GPU, or ask for none."
                : "Have the program spread its work over them all, or ask for fewer.",
       .command = fit_command(record.job)});
}

// A feature that only faster nodes have.
std::string way_to(const Node& fastest, const Node& own, const Site& site) {
  for (const std::string& feature : fastest.features) {
    const auto is_slow_with_it = [&](const Node& node) {
      return node.clock_mhz <= own.clock_mhz && is_among(feature, node.features);
    };
    if (std::ranges::none_of(site.nodes, is_slow_with_it)) return "--constraint=" + feature;
  }
  return "--nodelist=" + fastest.name;
}

void add_slow_node(Examination& exam, const Job& job, double busy) {
  const Site& site = exam.surroundings.site;
  const Node* own = named(site.nodes, job.run->placement.front().node);
  if (own == nullptr || !own->clock_mhz || busy < 0.5 || busy > 1.3) return;
  const Node& fastest = *std::ranges::max_element(site.nodes, {}, [](const Node& node) {
    return node.role == NodeRole::compute ? node.clock_mhz.value_or(0) : 0;
  });
  const bool has_faster = fastest.clock_mhz > *own->clock_mhz * 11 / 10;
  if (!has_faster && *own->clock_mhz >= kDesktopMhz) return;
  Finding finding{
      .name = "slow-node",
      .gravity = Gravity::notice,
      .cause = fmt::format("The job is serial, and ran on a node with a clock of {} MHz. One core there is "
                           "slower than a desktop's.",
                           *own->clock_mhz),
      .facts = {fmt::format("It kept one CPU of {} busy.", own->name)},
      .remedy = "A cluster gains by running many things at once: use an array, or a parallel program."};
  if (has_faster) {
    finding.facts.push_back(fmt::format("{} has {} MHz.", fastest.name, *fastest.clock_mhz));
    finding.remedy = fmt::format("Ask for a faster node, with {} in a partition that has it. {}",
                                 way_to(fastest, *own, site), finding.remedy);
  }
  exam.add(std::move(finding));
}

// The cluster's own lines do not count.
void add_buffered_output(Examination& exam, const Job& job) {
  const Usage& usage = job.run->usage;
  const bool was_killed = job.state == JobState::timeout || job.state == JobState::cancelled ||
                          job.state == JobState::out_of_memory;
  const bool is_long =
      job.state == JobState::running && job.elapsed(exam.surroundings.now) >= kShortestLiveHang;
  const auto& samples = exam.patient.record->samples;
  const Millis cpu = samples.empty() || samples.front().samples.empty() ? usage.user_cpu + usage.system_cpu
                                                                        : samples.front().samples.back().cpu;
  if ((!was_killed && !is_long) || cpu < kShortestJudged || exam.patient.logs.empty() ||
      exam.lead("hang") != nullptr)
    return;
  for (std::size_t place = 0; place < exam.transcript.size(); ++place) {
    if (exam.sightings.owners[place] == nullptr &&
        exam.transcript[place].find("slurmstepd") == std::string_view::npos)
      return;
  }
  exam.add({.name = "buffered-output",
            .gravity = Gravity::notice,
            .cause = "The log has nothing of the program's, though it was computing. If it prints anything, "
                     "that stayed in its buffer.",
            .facts = {"It used " + span_text(cpu) + " of CPU time."},
            .remedy = "Run it with `srun --unbuffered`, `python -u` or `stdbuf -oL`, so that each line is "
                      "written at once."});
}

}  // namespace

void examine_samples(Examination& exam) {
  if (exam.job() == nullptr || !exam.job()->run) return;
  const HistoryRow& record = *exam.patient.record;
  const Job& job = record.job;
  if (const auto leak = find_leak(record.samples)) add_leak(exam, record, *leak);
  add_hang(exam, record);
  add_buffered_output(exam, job);
  // One that failed may not have got as far as its real work.
  const bool has_worked =
      job.state == JobState::completed || job.state == JobState::running || job.state == JobState::timeout;
  const auto busy = busiest_cpus(record);
  if (!has_worked || !busy || exam.lead("hang") != nullptr ||
      job.elapsed(exam.surroundings.now) < kShortestJudged)
    return;
  add_idle_gpus(exam, record);
  add_idle_cpus(exam, record, *busy);
  add_slow_node(exam, job, *busy);
}

}  // namespace allot::advice
