#include "cli/seff/efficiency.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text/strings.h"
#include "base/text/times.h"
#include "cli/common/accounts_of_host.h"
#include "words/slurm_words.h"

namespace allot::cli::seff {
namespace {

constexpr double kKibi = 1024;

double mib_of(std::uint64_t bytes) { return static_cast<double>(bytes) / kKibi / kKibi; }
double percent(double part, double whole) { return whole > 0 ? 100 * part / whole : 0; }

// "102.99 MB", "80.00 GB".
std::string size_text(double mib) {
  std::string_view units = "MGTP";
  while (mib >= kKibi && units.size() > 1) {
    mib /= kKibi;
    units.remove_prefix(1);
  }
  return fmt::format("{:.2f} {}B", mib, units.front());
}

std::string identity_lines(const Job& job, std::string_view cluster) {
  std::string text = fmt::format("Job ID: {}\n", number(job.id));
  if (job.array) text += fmt::format("Array Job ID: {}\n", job_id_text(job));
  text += fmt::format("Cluster: {}\nUser/Group: {}/{}\nState: {}", printable(cluster), user_name(job.user()),
                      group_name(job.submission->owner.group), long_name(slurm_state(job.state)));
  if (job.outcome) text += fmt::format(" (exit code {})", job.outcome->exit.code);
  const Totals size = job_totals(job);
  if (size.cpus == 1) return text + "\nCores: 1\n";
  return text + fmt::format("\nNodes: {}\nCores per node: {:g}\n", size.nodes,
                            static_cast<double>(size.cpus) / std::max(1U, size.nodes));
}

// The percentage is of the exact running time: rounding that would put a short job above 100.
std::string busy_lines(std::string_view device, std::string_view unit, Millis busy, std::uint32_t count,
                       const Job& job, Instant now) {
  const Instant until = job.outcome ? job.outcome->time : job.run->suspended_at.value_or(now);
  const Millis offered = (until - job.run->start - job.run->suspended_for) * count;
  return fmt::format("{0} Utilized: {1}\n{0} Efficiency: {2:.2f}% of {3} {4}-walltime\n", device,
                     format_duration(std::chrono::round<Seconds>(busy)),
                     percent(static_cast<double>(busy.count()), static_cast<double>(offered.count())),
                     format_duration(job.elapsed(now) * count), unit);
}

// Only the fullest node's peak is known, so the other nodes are taken to be as full.
std::string memory_lines(const Placement& placement, const Usage& used) {
  const auto given = static_cast<double>(totals(placement).memory_mib);
  std::uint64_t largest = 1;
  for (const Share& share : placement) largest = std::max(largest, share.memory_mib);
  const double peak = mib_of(used.peak_memory_bytes);
  const double fullness = percent(peak, static_cast<double>(largest));
  if (placement.size() == 1) {
    return fmt::format("Memory Utilized: {}\nMemory Efficiency: {:.2f}% of {}\n", size_text(peak), fullness,
                       size_text(given));
  }
  return fmt::format("Memory Utilized: {} (estimated maximum)\nMemory Efficiency: {:.2f}% of {} ({}/node)\n",
                     size_text(given * fullness / 100), fullness, size_text(given),
                     size_text(given / static_cast<double>(placement.size())));
}

std::string gpu_lines(const Job& job, const Usage& used, Instant now) {
  const std::uint32_t count = totals(job.run->placement).gpus;
  if (count == 0) return "";
  std::string text = fmt::format("GPUs: {}\n", count);
  text += used.gpu_busy ? busy_lines("GPU", "gpu", *used.gpu_busy, count, job, now)
                        : "GPU use was not measured.\n";
  if (used.peak_gpu_memory_bytes) {
    text += fmt::format("GPU Memory Utilized: {}{}\n", size_text(mib_of(*used.peak_gpu_memory_bytes)),
                        job.run->placement.size() > 1 ? " (on the fullest node)" : "");
  }
  return text;
}

}  // namespace

std::string efficiency_text(const Job& job, const Usage& used, std::string_view cluster, Instant now) {
  std::string text = identity_lines(job, cluster);
  if (!job.run) {
    return text + (job.state == JobState::pending
                       ? "Efficiency not available for jobs in the PENDING state.\n"
                       : "Efficiency not available for a job that never started.\n");
  }
  text +=
      busy_lines("CPU", "core", used.user_cpu + used.system_cpu, totals(job.run->placement).cpus, job, now);
  text += fmt::format("Job Wall-clock time: {}\n", format_duration(job.elapsed(now)));
  text += memory_lines(job.run->placement, used) + gpu_lines(job, used, now);
  if (!job.settled()) text += "WARNING: Efficiency statistics may be misleading for RUNNING jobs.\n";
  return text;
}

}  // namespace allot::cli::seff
