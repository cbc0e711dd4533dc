// Amounts, times and lists as the guide words them. Unlike the answers' own, none is rounded: they are rules.
#pragma once

#include "advice/prose.h"
#include "base/calendar.h"
#include "guide/document.h"
#include "model/site/policy.h"

namespace allot::guide {

using advice::counted;
using Names = std::vector<std::string>;

// "192 GB", "1 TB", "250000 MB".
[[nodiscard]] std::string size_text(std::uint64_t mib);
// "7 days", "200 hours", "1 hour 30 minutes".
[[nodiscard]] std::string length_text(Seconds length);
// "2030-03-04", and "Monday 2030-03-04 at 08:00".
[[nodiscard]] std::string day_text(LocalTime time);
[[nodiscard]] std::string moment_text(LocalTime time);
// The same for what follows "until": midnight is "the end of" the day before.
[[nodiscard]] std::string end_text(LocalTime time);
// "Monday to Friday, 08:00 to 20:00".
[[nodiscard]] std::string hours_text(const WeeklyHours& hours);

// "a, b and c", or with `last` "a, b or c". `total` counts those that are not given too: "a, b and 7 more".
[[nodiscard]] Text series(const Texts& items, const char* last = " and ", std::size_t total = 0);
// The same, of the first few names.
[[nodiscard]] Text some_of(const Names& names, const char* last = " and ", std::size_t total = 0);
// "group a", "groups a and b".
[[nodiscard]] Text labelled(std::string_view noun, const Names& names, std::size_t total = 0);
// Of those that are not empty.
[[nodiscard]] Text joined(const Texts& items, const char* separator);
// A host list, or of a long one the beginning.
[[nodiscard]] Text hosts_text(const Names& hosts);

// "10 nodes", "2 a100 GPUs".
[[nodiscard]] Text quantity_text(const Quantity& quantity);
// "each job: 1 hour, 10 nodes; each user: 4 running jobs". `all` names the jobs that `total` counts.
[[nodiscard]] Text limits_text(const Limits& limits, const char* all = "all jobs together");

// Adds a table of the first rows of `total`, and says where the rest are.
void add_first_rows(Section& section, Table table, std::size_t total, const char* command);
inline constexpr std::size_t kMostRows = 30;

}  // namespace allot::guide
