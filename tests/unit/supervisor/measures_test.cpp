#include "supervisor/track/measures.h"

#include <gtest/gtest.h>

#include "model/limits.h"

namespace allot::supervisor {
namespace {

std::uint64_t peak(std::initializer_list<host::MemoryReading> readings, const Usage& used) {
  PeakMemory memory;
  for (const auto& reading : readings) memory.see(reading);
  return memory.estimate(used);
}

TEST(PeakMemory, CountsProcessesThatCameAndWentBetweenReadings) {
  EXPECT_EQ(peak({{.other_bytes = 2, .high_bytes = 402}}, {.peak_memory_bytes = 100}), 400U);
  EXPECT_EQ(peak({}, {.peak_memory_bytes = 100}), 100U);
  EXPECT_EQ(peak({{.other_bytes = 500, .high_bytes = 500}}, {.peak_memory_bytes = 100}), 100U);
}

TEST(PeakMemory, LeavesOutFiles) {
  const host::MemoryReading after_deleting{.own_bytes = 3, .high_bytes = 503};
  EXPECT_EQ(peak({after_deleting}, {.peak_memory_bytes = 3, .written_bytes = 500}), 3U);
  EXPECT_EQ(peak({{.own_bytes = 3, .mapped_bytes = 300}}, {.peak_memory_bytes = 503}), 3U);
  EXPECT_EQ(peak({{.high_bytes = 3}}, {.peak_memory_bytes = 503}), 3U);
}

TEST(SampleSeries, StaysBoundedAndEvenAndKeepsASpike) {
  SampleSeries series;
  constexpr Seconds kLife{100'000};
  for (Seconds age{0}; age < kLife; ++age) {
    series.see_memory(age == Seconds{777} ? 900 : 10);
    if (series.wants_sample(age)) series.add(age, {.user_cpu = age});
    ASSERT_LE(series.samples().size(), limits::kSamplesPerRun);
  }
  EXPECT_GE(series.samples().size(), limits::kSamplesPerRun / 2);
  Millis before{0};
  for (const Sample& sample : series.samples()) {
    EXPECT_LE(sample.since_start - before, 2 * kLife / limits::kSamplesPerRun);
    EXPECT_EQ(sample.cpu, sample.since_start);
    EXPECT_EQ(sample.memory_bytes, before < Seconds{777} && Seconds{777} <= sample.since_start ? 900U : 10U);
    before = sample.since_start;
  }
}

}  // namespace
}  // namespace allot::supervisor
