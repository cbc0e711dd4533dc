// Durations and instants in Slurm's spellings, in the local time zone.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "base/time.h"

namespace allot {

// M, M:S, H:M:S, D-H, D-H:M or D-H:M:S, rounded up to minutes. "0", "-1", "UNLIMITED" and "INFINITE" give no
// limit. The error names the right spelling where one can be guessed ("1h" is "1:00:00").
[[nodiscard]] Result<std::optional<Minutes>> parse_time_limit(std::string_view text);

// Which day a bare time of day falls on.
enum class Lean { future, past };

// What --begin, --deadline, -S and -E take: dates, times of day, "now+1hour", "tomorrow", "noon" and so on.
[[nodiscard]] Result<Instant> parse_instant(std::string_view text, Instant now, Lean lean);

// [D-]HH:MM:SS, as sacct and scontrol print a duration.
[[nodiscard]] std::string format_duration(Seconds duration);
// [D-][H:]M:SS, as squeue and sinfo print one.
[[nodiscard]] std::string format_short_duration(Seconds duration);
// YYYY-MM-DDTHH:MM:SS, or what SLURM_TIME_FORMAT asks for.
[[nodiscard]] std::string format_instant(Instant time);

}  // namespace allot
