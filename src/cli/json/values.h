// The values that recur throughout Slurm's JSON.
#pragma once

#include <initializer_list>
#include <optional>

#include "base/time.h"
#include "cli/json/writer.h"
#include "model/job/job.h"

namespace allot::cli::json {

using Keys = std::initializer_list<Key>;

// These four write {"set": ..., "infinite": ..., "number": ...}. Absent means unset for an amount, infinite
// for a limit, and 0 for an instant.
void amount(Writer& out, Key key, std::optional<std::int64_t> value);
void real_amount(Writer& out, Key key, std::optional<double> value);
void limit(Writer& out, Key key, std::optional<std::int64_t> value);
void instant(Writer& out, Key key, std::optional<Instant> time);

[[nodiscard]] inline std::int64_t seconds_or_zero(std::optional<Instant> time) {
  return time ? unix_seconds(*time) : 0;
}
[[nodiscard]] inline std::optional<std::int64_t> minutes(std::optional<Minutes> span) {
  return span ? std::optional{span->count()} : std::nullopt;
}

// For the members that allot has no notion of: each gets what Slurm gives it when it is not in use.
void empty_texts(Writer& out, Keys keys);
void empty_lists(Writer& out, Keys keys);
void zeros(Writer& out, Keys keys);
void zero_amounts(Writer& out, Keys keys);
void unset_amounts(Writer& out, Keys keys);

void exit_code(Writer& out, Key key, ExitStatus exit);

// Slurm's base state, and then its flags: {"CANCELLED", "COMPLETING"}.
[[nodiscard]] std::vector<std::string> state_names(JobState state);
[[nodiscard]] std::vector<std::string> queue_state_names(const Job& job);

}  // namespace allot::cli::json
