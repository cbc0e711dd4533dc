// What a job is billed, by what it holds or would hold. That may be more than it asked for: whole cores or
// nodes, and GPUs of a dearer model.
#pragma once

#include <memory>

#include "model/site/site.h"

namespace allot::core {
struct Ground;
}

namespace allot::advice {

struct Bill {
  std::uint64_t billing = 0;  // for each second that it runs
  std::uint64_t cpus = 0;
  // "8 CPUs at 1 and 16G of memory at 0.25 a GB". Empty if the partition bills only CPUs, at 1.
  std::string parts;
};

// One thread at a time may use it and its copies.
class Tariff {
 public:
  explicit Tariff(const Site& site);

  // Of its run, if it has one.
  [[nodiscard]] Bill bill(const Job& job) const;
  // On the nodes that are foreseen for it, or else on idle ones of its first partition.
  [[nodiscard]] Bill bill(const Submission& submission, const std::optional<Forecast>& forecast) const;

 private:
  std::shared_ptr<const core::Ground> ground_;
};

}  // namespace allot::advice
