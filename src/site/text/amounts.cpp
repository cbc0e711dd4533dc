#include "site/text/amounts.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>
#include <span>

#include "base/text/strings.h"
#include "site/bounds.h"

namespace allot::site {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
constexpr double kDay = 86'400;
constexpr double kLongestSeconds = 36'500 * kDay;
constexpr std::uint32_t kLargestCount = 2'000'000'000;

struct Unit {
  std::string_view names;
  double size;
};

constexpr std::array<Unit, 5> kSizeUnits{{{"k kb kib", 1.0 / 1024},
                                          {"m mb mib", 1},
                                          {"g gb gib", 1 << 10},
                                          {"t tb tib", 1 << 20},
                                          {"p pb pib", 1 << 30}}};
constexpr std::array<Unit, 2> kClockUnits{{{"mhz", 1}, {"ghz", 1000}}};
constexpr std::array<Unit, 5> kTimeUnits{{{"w week weeks", 7 * kDay},
                                          {"d day days", kDay},
                                          {"h hr hrs hour hours", 3600},
                                          {"m min mins minute minutes", 60},
                                          {"s sec secs second seconds", 1}}};

std::string_view take(std::string_view& text, std::string_view characters) {
  const std::string_view run = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(run.size());
  return run;
}

std::optional<double> decimal(std::string_view text) {
  double value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || stop != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

// A comma, or a point before three digits, marks thousands in one country and a fraction in another.
bool reads_two_ways(std::string_view number) {
  const auto [whole, fraction] = cut(number, '.');
  return number.find(',') != kNone ||
         (fraction && fraction->size() == 3 && whole.size() <= 3 && whole != "0");
}

struct Term {
  double amount = 0;  // in the units' common measure
  double unit = 0;
};

// Removes a number and its unit from the front of `rest`, which is a part of `text`.
Parsed<Term> take_term(std::string_view& rest, std::span<const Unit> units, const Mistake& otherwise,
                       std::string_view text) {
  const std::string_view digits = take(rest, "0123456789.,");
  take(rest, " ");
  const std::string_view name = take(rest, "abcdefghijklmnopqrstuvwxyz");
  if (reads_two_ways(digits)) {
    return mistake(in_quotes(text) + " can be read in two ways",
                   "write thousands with no separator, as 1500, and a fraction with a point, as 1.5");
  }
  const auto value = decimal(digits);
  if (value && name.empty() && rest.empty()) return mistake(in_quotes(text) + " lacks a unit", otherwise.fix);
  for (const Unit& unit : units) {
    const auto names = split(unit.names, ' ');
    if (value && std::find(names.begin(), names.end(), name) != names.end())
      return Term{*value * unit.size, unit.size};
  }
  return tl::make_unexpected(otherwise);
}

Parsed<double> measure(std::string_view text, std::span<const Unit> units, const Mistake& otherwise) {
  const std::string words = plain(text);
  std::string_view rest = words;
  const auto term = take_term(rest, units, otherwise, text);
  ALLOT_TRY(term);
  if (!rest.empty()) return tl::make_unexpected(otherwise);
  return term->amount;
}

Parsed<double> slurm_seconds(std::string_view text, const Mistake& otherwise) {
  const bool has_days = text.find('-') != kNone;
  const auto day_count = parse_u32(has_days ? cut(text, '-').first : "0");
  std::optional<std::string_view> rest = has_days ? cut(text, '-').second : text;
  if (!day_count) return tl::make_unexpected(otherwise);
  double seconds = *day_count * kDay;
  int parts = 0;
  for (double unit = 3600; rest; unit /= 60, ++parts) {
    const auto [digits, after] = cut(*rest, ':');
    const auto value = parse_u32(digits);
    if (!value || parts == 3 || (parts > 0 && *value > 59)) return tl::make_unexpected(otherwise);
    seconds += *value * unit;
    rest = after;
  }
  if (has_days || parts == 3) return seconds;
  return mistake(
      in_quotes(text) + " could be hours and minutes, or minutes and seconds",
      fmt::format(R"(write "{0}h{1}m" or "{0}m{1}s")", cut(text, ':').first, *cut(text, ':').second));
}

Parsed<double> worded_seconds(std::string_view words, const Mistake& otherwise) {
  double seconds = 0;
  double last_unit = HUGE_VAL;
  std::string_view rest = words;
  do {
    const auto term = take_term(rest, kTimeUnits, otherwise, words);
    ALLOT_TRY(term);
    if (term->unit >= last_unit) return tl::make_unexpected(otherwise);
    last_unit = term->unit;
    seconds += term->amount;
    take(rest, ", ");
  } while (!rest.empty());
  return seconds;
}

}  // namespace

std::string plain(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, char>, 5> kFancy{
      {{"\u00a0", ' '}, {"\u202f", ' '}, {"\u2009", ' '}, {"\u2013", '-'}, {"\t", ' '}}};
  std::string result;
  while (!text.empty()) {
    const auto* fancy = std::find_if(kFancy.begin(), kFancy.end(),
                                     [&](const auto& each) { return text.starts_with(each.first); });
    result += fancy == kFancy.end() ? text.front() : fancy->second;
    text.remove_prefix(fancy == kFancy.end() ? 1 : fancy->first.size());
  }
  return to_lower(trim(result));
}

Parsed<std::size_t> one_of(std::string_view text, const std::vector<std::string_view>& words) {
  const std::string word = plain(text);
  if (const auto found = std::find(words.begin(), words.end(), word); found != words.end())
    return static_cast<std::size_t>(found - words.begin());
  const auto closest = closest_word(word, words);
  return mistake(
      in_quotes(text) + " is not a choice here",
      closest ? "write " + in_quotes(*closest) : "write one of " + join({words.begin(), words.end()}, ", "));
}

Parsed<SchedulingPolicy> scheduling_policy(std::string_view text) {
  return one_of(text, {kPolicyNames.begin(), kPolicyNames.end()}).map([](std::size_t index) {
    return static_cast<SchedulingPolicy>(index);
  });
}

Parsed<bool> flag(std::string_view text) {
  const auto index = one_of(text, {"false", "true", "no", "yes"});
  if (!index) return mistake(in_quotes(text) + " is neither true nor false", "write true or false");
  return *index % 2 == 1;
}

Parsed<std::uint32_t> count(std::string_view text) {
  const auto value = parse_i64(plain(text));
  if (!value) return mistake(in_quotes(text) + " is not a whole number", "write digits alone, as in 1000");
  if (*value < 0) return mistake(in_quotes(text) + " is negative", "for no limit, leave the key out");
  if (*value > kLargestCount)
    return mistake(in_quotes(text) + " is too large", fmt::format("write at most {}", kLargestCount));
  return static_cast<std::uint32_t>(*value);
}

Parsed<std::uint32_t> positive_count(std::string_view text) {
  auto value = count(text);
  if (value && *value == 0) return mistake("it cannot be 0", "write 1 or more, or leave the key out");
  return value;
}

Parsed<double> factor(std::string_view text) {
  const auto value = decimal(plain(text));
  if (value && !std::signbit(*value) && *value <= 1e6) return *value;
  return mistake(in_quotes(text) + " is not a number from 0 to 1000000", "write it as in 2 or 0.25");
}

Parsed<std::uint64_t> size_mib(std::string_view text) {
  const auto mib =
      measure(text, kSizeUnits,
              {in_quotes(text) + " is not a size", R"(write it as in "5120 MB", "192 GB" or "1.5 TB")"});
  ALLOT_TRY(mib);
  if (*mib < 1) return mistake(in_quotes(text) + " is less than 1 MB", "write more, or leave the key out");
  if (*mib > static_cast<double>(bounds::kMemoryMib))
    return mistake(in_quotes(text) + " is over " + spell_size(bounds::kMemoryMib), "check the unit");
  return static_cast<std::uint64_t>(*mib);
}

Parsed<std::uint32_t> clock_mhz(std::string_view text) {
  const auto mhz =
      measure(text, kClockUnits,
              {in_quotes(text) + " is not a clock rate", R"(write it as in "2.3 GHz" or "2300 MHz")"});
  ALLOT_TRY(mhz);
  if (*mhz < 100 || *mhz > 100'000)
    return mistake(in_quotes(text) + " is not between 100 MHz and 100 GHz", "check the unit");
  return static_cast<std::uint32_t>(std::lround(*mhz));
}

Parsed<Seconds> duration(std::string_view text) {
  const std::string words = plain(text);
  if (words == "0") return Seconds{0};
  if (trim(text).ends_with('M') && parse_u32(trim(std::string_view{words}.substr(0, words.size() - 1))))
    return mistake(in_quotes(text) + " could be minutes or months",
                   R"(write minutes as "6 min", and months in days)");
  const Mistake otherwise{in_quotes(text) + " is not a duration",
                          R"(write it as in "30s", "90 min", "1h30m", "7d" or "7-00:00:00")"};
  const auto seconds =
      words.find_first_of(":-") == kNone ? worded_seconds(words, otherwise) : slurm_seconds(words, otherwise);
  ALLOT_TRY(seconds);
  if (*seconds > kLongestSeconds) return mistake(in_quotes(text) + " is over 100 years", "check the unit");
  if (std::abs(*seconds - std::round(*seconds)) > 1e-3)
    return mistake(in_quotes(text) + " is not a whole number of seconds", "round it");
  return Seconds{std::llround(*seconds)};
}

Parsed<Minutes> time_limit(std::string_view text) {
  const auto seconds = duration(text);
  ALLOT_TRY(seconds);
  const auto minutes = std::chrono::ceil<Minutes>(*seconds);
  if (minutes == Minutes{0})
    return mistake("no job could run in no time", R"(for no limit, write "unlimited")");
  if (minutes == *seconds) return minutes;
  return mistake(in_quotes(text) + " is not a whole number of minutes",
                 "write " + in_quotes(spell_duration(minutes)));
}

bool means_unlimited(std::string_view text) {
  const std::string word = plain(text);
  return word == "unlimited" || word == "infinite";
}

std::string spell_duration(Seconds time) {
  std::string text;
  std::int64_t left = time.count();
  for (const Unit& unit : std::span{kTimeUnits}.subspan(1)) {
    const auto size = static_cast<std::int64_t>(unit.size);
    if (left >= size) text += std::to_string(left / size) + unit.names.front();
    left %= size;
  }
  return text.empty() ? "0" : text;
}

std::string spell_size(std::uint64_t mib) {
  std::string_view prefixes = "MGTP";
  for (; mib > 0 && mib % 1024 == 0 && prefixes.size() > 1; mib /= 1024) prefixes.remove_prefix(1);
  return fmt::format("{} {}B", mib, prefixes.front());
}

}  // namespace allot::site
