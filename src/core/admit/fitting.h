// Whether a job could ever run in one partition, and what it asks for there.
#pragma once

#include "core/plan/ground.h"

namespace allot::core {

struct Admitted {
  Submission submission;  // with the defaults, and what it asks for in all
  std::optional<CpusRaised> cpus_raised;
};

// Working out the nearest request that would fit costs many layouts.
enum class Advice : std::uint8_t { none, nearest };

// A draining partition keeps the jobs that wait in it, also when they are changed.
enum class Standing : std::uint8_t { arriving, waiting_there };

// Requires: the request's names are checked, and it has its account and QOS.
[[nodiscard]] Result<Admitted, Refusal> fit_to(const Ground& ground, const Person& owner,
                                               const Submission& given, const std::string& partition,
                                               Standing standing, Instant now, Advice advice);

}  // namespace allot::core
