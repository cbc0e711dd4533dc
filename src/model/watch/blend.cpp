#include "model/watch/blend.h"

namespace allot {
namespace {

using P = HistoryPoint;

constexpr std::array kCounted{&P::nodes_up,       &P::nodes_off,      &P::nodes_out,
                              &P::cpus,           &P::allocated_cpus, &P::gpus,
                              &P::allocated_gpus, &P::memory_mib,     &P::allocated_memory_mib,
                              &P::running_jobs,   &P::pending_jobs};
constexpr std::array kMeasured{&P::load,
                               &P::busy_cpus,
                               &P::busy_gpus,
                               &P::available_memory_mib,
                               &P::received_bytes_per_s,
                               &P::sent_bytes_per_s};

std::uint64_t nearest(std::uint64_t sum, std::uint64_t weight) { return (sum + weight / 2) / weight; }

}  // namespace

void Blend::add(const HistoryPoint& point, std::uint64_t weight) {
  static_assert(kMeasured.size() == kMeasures);
  weight_ += weight;
  for (const auto amount : kCounted) sum_.*amount += point.*amount * weight;
  for (std::size_t at = 0; at < kMeasures; ++at) {
    const auto amount = kMeasured[at];
    if (!(point.*amount)) continue;
    sum_.*amount = (sum_.*amount).value_or(0) + *(point.*amount) * weight;
    measured_weights_[at] += weight;
  }
}

HistoryPoint Blend::mean() const {
  HistoryPoint mean;
  for (const auto amount : kCounted) mean.*amount = nearest(sum_.*amount, weight_);
  for (std::size_t at = 0; at < kMeasures; ++at) {
    if (const auto& sum = sum_.*kMeasured[at]) mean.*kMeasured[at] = nearest(*sum, measured_weights_[at]);
  }
  return mean;
}

}  // namespace allot
