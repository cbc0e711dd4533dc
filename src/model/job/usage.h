// How processes ended, and what they used.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/time.h"

namespace allot {

// Slurm's "CODE:SIGNAL". At most one of the two is not zero.
struct ExitStatus {
  int code = 0;
  int signal = 0;

  [[nodiscard]] bool ok() const { return code == 0 && signal == 0; }
  // As a shell reports it.
  [[nodiscard]] int shell_status() const { return signal != 0 ? 128 + signal : code; }
  friend bool operator==(const ExitStatus&, const ExitStatus&) = default;
  static void fields(auto& s, auto& f) { f(1, s.code)(2, s.signal); }
};

// The one with the higher shell status, which is what several tasks or jobs report together.
[[nodiscard]] ExitStatus worse(ExitStatus a, ExitStatus b);

struct Usage {
  Millis user_cpu{0};
  Millis system_cpu{0};
  std::uint64_t peak_memory_bytes = 0;  // on the fullest node, all tasks together, without file cache
  std::uint64_t read_bytes = 0;
  std::uint64_t written_bytes = 0;
  // These two are absent where GPUs were not measured.
  std::optional<Millis> gpu_busy;                      // summed over the run's GPUs
  std::optional<std::uint64_t> peak_gpu_memory_bytes;  // on the fullest node, all its GPUs together

  static void fields(auto& s, auto& f) {
    f(1, s.user_cpu)(2, s.system_cpu)(3, s.peak_memory_bytes)(4, s.read_bytes)(5, s.written_bytes);
    f(6, s.gpu_busy)(7, s.peak_gpu_memory_bytes);
  }
};

// Usage on two nodes: amounts add up, and the higher peak stands.
[[nodiscard]] Usage combined(const Usage& a, const Usage& b);

// A run on one node at one moment. Amounts are totals since its start.
struct Sample {
  Millis since_start{0};
  Millis cpu{0};
  std::uint64_t memory_bytes = 0;  // the most since the sample before, without file cache
  std::uint64_t read_bytes = 0;
  std::uint64_t written_bytes = 0;
  std::optional<Millis> gpu_busy;
  std::optional<std::uint64_t> gpu_memory_bytes;  // the most since the sample before

  static void fields(auto& s, auto& f) {
    f(1, s.since_start)(2, s.cpu)(3, s.memory_bytes)(4, s.read_bytes)(5, s.written_bytes);
    f(6, s.gpu_busy)(7, s.gpu_memory_bytes);
  }
};

}  // namespace allot
