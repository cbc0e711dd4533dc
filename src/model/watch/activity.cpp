#include "model/watch/activity.h"

#include <algorithm>

namespace allot {
namespace {

constexpr std::uint32_t kWholePermille = 1000;
constexpr std::uint32_t kMostCpus = 1 << 16;
constexpr std::uint32_t kMostGpus = 1 << 10;
constexpr std::uint64_t kMostLoadHundredths = std::uint64_t{100} << 22;  // the kernel's most tasks
constexpr std::uint64_t kMostMemoryMib = std::uint64_t{1} << 30;
constexpr std::uint64_t kMostBytesPerS = std::uint64_t{1} << 40;

}  // namespace

HostVitals within_reason(HostVitals vitals, Instant received) {
  vitals.load_hundredths = std::min(vitals.load_hundredths, kMostLoadHundredths);
  vitals.free_memory_mib = std::min(vitals.free_memory_mib, kMostMemoryMib);
  if (!vitals.activity) return vitals;
  const HostActivity& told = *vitals.activity;
  HostActivity believed{.time = received,
                        .cpu_permille = std::min(told.cpu_permille, kWholePermille),
                        .available_memory_mib = std::min(told.available_memory_mib, kMostMemoryMib),
                        .received_bytes_per_s = std::min(told.received_bytes_per_s, kMostBytesPerS),
                        .sent_bytes_per_s = std::min(told.sent_bytes_per_s, kMostBytesPerS),
                        .cpus = std::min(told.cpus, kMostCpus),
                        .gpus = std::min(told.gpus, kMostGpus)};
  if (told.gpu_permille) believed.gpu_permille = std::min(*told.gpu_permille, kWholePermille);
  vitals.activity = std::make_shared<const HostActivity>(believed);
  return vitals;
}

}  // namespace allot
