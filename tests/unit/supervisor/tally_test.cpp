#include "supervisor/gpu/tally.h"

#include <gtest/gtest.h>

namespace allot::supervisor {
namespace {

using namespace std::chrono_literals;
using Readings = std::vector<GpuReading>;

TEST(GpuTally, AddsUpItsOwnGpusOverTime) {
  GpuTally tally{IndexSet::of({0, 2}), 10s};
  EXPECT_EQ(tally.fill({}, 11s).gpu_busy, std::nullopt);
  tally.see(Readings{{0, 100, 5}, {1, 100, 900}, {2, 50, 7}}, 12s);
  tally.see(Readings{{0, 20, 1}, {1, 100, 900}, {2, 0, 1}}, 13s);
  const Usage usage = tally.fill({}, 13500ms);
  EXPECT_EQ(usage.gpu_busy, 3000ms + 200ms + 100ms);
  EXPECT_EQ(usage.peak_gpu_memory_bytes, 12U);
  EXPECT_EQ(tally.take_recent_memory(), 12U);
  EXPECT_EQ(tally.take_recent_memory(), 2U);
}

TEST(GpuTally, DoesNotCountTheSilenceOfAStuckDriver) {
  GpuTally tally{IndexSet::of({0}), 0s};
  tally.see(Readings{{0, 100, std::nullopt}}, 1s);
  EXPECT_EQ(tally.fill({}, 1h).gpu_busy, 6s);
  EXPECT_EQ(tally.fill({}, 1h).peak_gpu_memory_bytes, std::nullopt);
}

}  // namespace
}  // namespace allot::supervisor
