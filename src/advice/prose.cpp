#include "advice/prose.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>

#include "base/text/hostlist.h"
#include "base/text/strings.h"
#include "words/slurm_words.h"

namespace allot::advice {
namespace {

using std::chrono::days;
using std::chrono::hours;

std::string with_commas(std::uint64_t count) {
  std::string digits = std::to_string(count);
  for (std::size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, ",");
  return digits;
}

std::string local(Instant time, const char* format) {
  const std::time_t seconds = unix_seconds(time);
  std::tm parts{};
  std::array<char, 64> text{};
  if (::localtime_r(&seconds, &parts) == nullptr) return "?";
  return {text.data(), std::strftime(text.data(), text.size(), format, &parts)};
}

std::string with_rest(const std::string& whole, std::int64_t rest, std::string_view unit) {
  return rest == 0 ? whole : fmt::format("{} {} {}", whole, rest, unit);
}

}  // namespace

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string listed(const std::vector<std::string>& items, std::size_t most) {
  std::vector<std::string> shown(items.begin(),
                                 items.begin() + static_cast<std::ptrdiff_t>(std::min(most, items.size())));
  if (items.size() > most) shown.push_back(with_commas(items.size() - most) + " more");
  if (shown.size() < 2) return join(shown, "");
  const std::string last = std::move(shown.back());
  shown.pop_back();
  return join(shown, ", ") + " and " + last;
}

std::string sentence(std::string text) {
  if (text.empty()) return text;
  text.front() = to_upper(text.substr(0, 1)).front();
  return text.ends_with('.') ? text : text + '.';
}

std::string figure(double value) {
  if (value >= 99.5) return with_commas(static_cast<std::uint64_t>(std::llround(std::min(value, 1e18))));
  if (value > 0 && value < 0.001) return "under 0.001";
  return fmt::format("{:.{}g}", value, value < 1 ? 2 : 3);
}

std::string percent(double share) {
  return share > 0 && share < 0.005 ? "under 1%" : fmt::format("{:.0f}%", 100 * share);
}

std::string span_text(Millis span) {
  span = std::max(span, Millis{0});
  if (span < Millis{9950})
    return fmt::format("{:.2g} s", std::max(1.0, std::round(static_cast<double>(span.count()) / 100)) / 10);
  const auto seconds = std::chrono::round<Seconds>(span).count();
  if (seconds < 60) return fmt::format("{} s", seconds);
  if (seconds < 300) return with_rest(fmt::format("{} min", seconds / 60), seconds % 60, "s");
  const auto minutes = std::chrono::round<Minutes>(span).count();
  if (minutes < 60) return fmt::format("{} min", minutes);
  if (span < days{2}) return with_rest(fmt::format("{} h", minutes / 60), minutes % 60, "min");
  const auto whole_hours = std::chrono::round<hours>(span).count();
  return with_rest(counted(static_cast<std::uint64_t>(whole_hours / 24), "day"),
                   span < days{30} ? whole_hours % 24 : 0, "h");
}

std::string when_text(Instant time, Instant now) {
  const std::string day = local(time, "%F");
  std::string clock = local(time, "at %R");
  if (day == local(now, "%F")) return clock;
  if (day == local(now + days{1}, "%F")) return "tomorrow " + clock;
  if (day == local(now - days{1}, "%F")) return "yesterday " + clock;
  return fmt::format("on {} {}", day, clock);
}

std::string when_and_how_soon(Instant time, Instant now) {
  if (time < now + Seconds{10}) return "at any moment";
  const Millis wait = time - now < Seconds{90} ? time - now : std::chrono::round<Minutes>(time - now);
  return fmt::format("{}, in {}", when_text(time, now), span_text(wait));
}

std::string memory_text(std::uint64_t bytes) {
  double amount = static_cast<double>(bytes) / (1 << 20);
  std::string_view units = "MGTP";
  while (amount >= 1024 && units.size() > 1) {
    amount /= 1024;
    units.remove_prefix(1);
  }
  return fmt::format("{}{}", amount >= 99.5 ? fmt::format("{:.0f}", amount) : figure(amount), units.front());
}

std::string nodes_text(const std::vector<std::string>& nodes) {
  constexpr std::size_t kMostBytes = 60;
  constexpr std::size_t kNamed = 3;
  const std::string all = compress_hostlist(nodes);
  return printable(all.size() <= kMostBytes ? all : listed(nodes, kNamed));
}

std::string time_option(Minutes limit) {
  const auto minutes = limit.count();
  if (limit < days{1}) return fmt::format("{}:{:02}:00", minutes / 60, minutes % 60);
  return fmt::format("{}-{:02}:{:02}:00", minutes / 60 / 24, minutes / 60 % 24, minutes % 60);
}

std::string job_name(const Job& job) {
  if (!job.array) return std::to_string(number(job.id));
  return task_count(job) > 1 ? job_id_text(job)
                             : fmt::format("{}_{}", number(job.submission->id), job.array->tasks.front());
}

}  // namespace allot::advice
