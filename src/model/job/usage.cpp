#include "model/job/usage.h"

#include <algorithm>

namespace allot {

ExitStatus worse(ExitStatus a, ExitStatus b) { return b.shell_status() > a.shell_status() ? b : a; }

Usage combined(const Usage& a, const Usage& b) {
  std::optional<Millis> gpu_busy;
  if (a.gpu_busy || b.gpu_busy) gpu_busy = a.gpu_busy.value_or(Millis{0}) + b.gpu_busy.value_or(Millis{0});
  return {.user_cpu = a.user_cpu + b.user_cpu,
          .system_cpu = a.system_cpu + b.system_cpu,
          .peak_memory_bytes = std::max(a.peak_memory_bytes, b.peak_memory_bytes),
          .read_bytes = a.read_bytes + b.read_bytes,
          .written_bytes = a.written_bytes + b.written_bytes,
          .gpu_busy = gpu_busy,
          .peak_gpu_memory_bytes = std::max(a.peak_gpu_memory_bytes, b.peak_gpu_memory_bytes)};
}

}  // namespace allot
