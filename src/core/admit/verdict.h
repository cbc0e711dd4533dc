// Admission for a caller that tries many requests, and so cannot pay for advice on each refusal.
#pragma once

#include "core/admit/fitting.h"

namespace allot::core {

// As admit(), but a refusal has no nearest request and no alternatives, which may cost a hundred trials.
[[nodiscard]] Result<Admitted, Refusal> admit_without_advice(const Ground& ground, Submission submission,
                                                             Instant now);

}  // namespace allot::core
