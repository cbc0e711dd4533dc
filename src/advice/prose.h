// Numbers, times and lists as they go into a sentence. Times are in the local zone.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text/shell.h"
#include "model/job/job.h"

namespace allot::advice {

// "1 CPU", "12,000 CPUs".
[[nodiscard]] std::string counted(std::uint64_t count, std::string_view noun);
// "a, b and c". Beyond `most` items: "a, b and 7 more".
[[nodiscard]] std::string listed(const std::vector<std::string>& items, std::size_t most = SIZE_MAX);
// With a capital and a full stop.
[[nodiscard]] std::string sentence(std::string text);
// Three significant digits: "0.25", "12.5", "1,250".
[[nodiscard]] std::string figure(double value);
[[nodiscard]] std::string percent(double share);

// "0.4 s", "40 s", "5 min", "1 h 5 min", "3 days 4 h".
[[nodiscard]] std::string span_text(Millis span);
// "at 14:30", "tomorrow at 08:00", "on 2027-03-04 at 08:00".
[[nodiscard]] std::string when_text(Instant time, Instant now);
// The same for a time to come, with how far off it is: "at 14:30, in 2 h".
[[nodiscard]] std::string when_and_how_soon(Instant time, Instant now);
// "312M", "1.5G", "0.4M".
[[nodiscard]] std::string memory_text(std::uint64_t bytes);
[[nodiscard]] inline std::string mib_text(std::uint64_t mib) { return memory_text(mib << 20); }
// A host list, cut short if it is long.
[[nodiscard]] std::string nodes_text(const std::vector<std::string>& nodes);

// As --time takes it: "1:45:00", "2-00:00:00".
[[nodiscard]] std::string time_option(Minutes limit);

// What it is asked about by: "12" or "12_3".
[[nodiscard]] std::string job_name(const Job& job);

}  // namespace allot::advice
