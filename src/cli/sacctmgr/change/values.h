// The values of settings. Each Error says what to write, and the caller names the key.
#pragma once

#include "cli/sacctmgr/change/settings.h"

namespace allot::cli::sacctmgr {

// A description or a reason.
[[nodiscard]] Result<std::string> parse_text(std::string_view value);
// Empty if the value clears.
[[nodiscard]] Result<std::string> parse_name(std::string_view value);
[[nodiscard]] Result<std::uint32_t> parse_number(std::string_view value, std::uint32_t if_cleared);
[[nodiscard]] Result<std::uint32_t> parse_shares(std::string_view value);
[[nodiscard]] Result<Seconds> parse_grace(std::string_view value);
[[nodiscard]] Result<double> parse_usage_factor(std::string_view value);
[[nodiscard]] Result<std::optional<PreemptMode>> parse_preempt_mode(std::string_view value);
// A day with no time lasts to its end.
[[nodiscard]] Result<std::optional<Instant>> parse_until(std::string_view value);
// The reason, or nothing if the value lifts the block.
[[nodiscard]] Result<std::optional<std::string>> parse_block(std::string_view value);

enum class Operator : std::uint8_t { assign, add, remove };  // =, += and -=

// These add to what an earlier word of the same key gave.
[[nodiscard]] Result<> read_names(Operator how, std::string_view value, Given<ListEdit>& edit);
[[nodiscard]] Result<> read_flags(Operator how, std::string_view value, Given<ListEdit>& edit);

}  // namespace allot::cli::sacctmgr
