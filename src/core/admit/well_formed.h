// Checks that need no cluster. The commands make them too, but anything can write to the socket.
#pragma once

#include <optional>

#include "model/job/step.h"

namespace allot::core {

// Each gives a rejection whose cause is `malformed` or `over_limit`, or nothing.
[[nodiscard]] std::optional<Rejection> fault_in(const JobRequest& request);
[[nodiscard]] std::optional<Rejection> fault_in(const Payload& payload);
[[nodiscard]] std::optional<Rejection> fault_in(const StepRequest& request);
[[nodiscard]] std::optional<Rejection> fault_in(const IndexSet& tasks);  // that would wait together

[[nodiscard]] Rejection malformed(std::string what);
[[nodiscard]] std::optional<Rejection> over_limit(std::string_view what, std::uint64_t amount,
                                                  std::uint64_t limit);
[[nodiscard]] bool is_signal(int signal);

}  // namespace allot::core
