// Numbers, sizes, durations and words as people write them. What could mean two things is refused.
#pragma once

#include "model/site/scheduling.h"
#include "site/findings.h"

namespace allot::site {

[[nodiscard]] Parsed<bool> flag(std::string_view text);
[[nodiscard]] Parsed<std::uint32_t> count(std::string_view text);
[[nodiscard]] Parsed<std::uint32_t> positive_count(std::string_view text);
// 0 or more, with a fraction if need be.
[[nodiscard]] Parsed<double> factor(std::string_view text);

// "192 GB", "1.5TiB", "5120M". Every unit is binary, as in Slurm. Rounds down, and refuses less than 1 MiB.
[[nodiscard]] Parsed<std::uint64_t> size_mib(std::string_view text);
// "2.3 GHz", "2300 MHz".
[[nodiscard]] Parsed<std::uint32_t> clock_mhz(std::string_view text);
// "7d", "1h30m", "1 hour, 30 minutes", "1.5 h", "0", or Slurm's H:M:S, D-H, D-H:M and D-H:M:S.
[[nodiscard]] Parsed<Seconds> duration(std::string_view text);
// A duration of whole minutes, above 0.
[[nodiscard]] Parsed<Minutes> time_limit(std::string_view text);

[[nodiscard]] bool means_unlimited(std::string_view text);

// What `Parse` takes, or "unlimited" for nothing.
template <auto Parse>
[[nodiscard]] auto or_unlimited(std::string_view text) {
  using Limit = std::optional<typename decltype(Parse(text))::value_type>;
  return means_unlimited(text) ? Parsed<Limit>{Limit{}}
                               : Parse(text).map([](auto value) { return Limit{value}; });
}

// Which of `words` it is, in any letter case.
[[nodiscard]] Parsed<std::size_t> one_of(std::string_view text, const std::vector<std::string_view>& words);
[[nodiscard]] Parsed<SchedulingPolicy> scheduling_policy(std::string_view text);

// With the no-break spaces and dashes of word processors made plain, in lower case and trimmed.
[[nodiscard]] std::string plain(std::string_view text);

// As the file would have them: "7d", "1h30m"; "192 GB", "5000 MB".
[[nodiscard]] std::string spell_duration(Seconds time);
[[nodiscard]] std::string spell_size(std::uint64_t mib);

}  // namespace allot::site
