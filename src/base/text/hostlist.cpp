#include "base/text/hostlist.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/text/strings.h"

namespace allot {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::size_t kMaxDigits = 18;  // so that a number and its successor fit 64 bits
constexpr std::size_t kMaxNameBytes = 255;

struct Range {
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  std::size_t width = 0;  // numbers are padded with zeros to this many digits

  [[nodiscard]] std::string spell(std::uint64_t number) const { return fmt::format("{:0{}}", number, width); }
};

// "rack[1-2]n[01-04]" has two groups; what follows the last is `suffix`.
struct Pattern {
  struct Group {
    std::string_view prefix;
    std::vector<Range> ranges;
  };
  std::vector<Group> groups;
  std::string_view suffix;
};

Result<Range> parse_range(std::string_view text) {
  const std::size_t dash = text.find('-');
  const std::string_view low = text.substr(0, dash);
  const std::string_view high = dash == std::string_view::npos ? low : text.substr(dash + 1);
  const auto first = parse_u64(low);
  const auto last = parse_u64(high);
  if (!first || !last || *first > *last || std::max(low.size(), high.size()) > kMaxDigits) {
    return fail(fmt::format("'{}' is not a number or a rising range such as 1-4", printable(text)));
  }
  return Range{*first, *last, low.size()};
}

Result<Pattern> parse_pattern(std::string_view text) {
  Pattern pattern;
  for (std::size_t open = 0; (open = text.find_first_of("[]")) != std::string_view::npos;) {
    const std::size_t close = text.find(']', open);
    if (text[open] == ']' || close == std::string_view::npos) return fail("its brackets do not match");
    auto& group = pattern.groups.emplace_back(Pattern::Group{.prefix = text.substr(0, open)});
    for (std::size_t start = open + 1, end = 0; start <= close; start = end + 1) {
      end = text.find_first_of(",]", start);
      const auto range = parse_range(trim(text.substr(start, end - start)));
      ALLOT_TRY(range);
      group.ranges.push_back(*range);
    }
    text.remove_prefix(close + 1);
  }
  pattern.suffix = text;
  return pattern;
}

// Stops counting just past kMaxHostlistSize.
std::size_t count_names(const Pattern& pattern) {
  constexpr std::uint64_t kTooMany = kMaxHostlistSize + 1;
  std::uint64_t names = 1;
  for (const auto& group : pattern.groups) {
    std::uint64_t numbers = 0;
    for (const Range& range : group.ranges)
      numbers = std::min(numbers + range.last - range.first + 1, kTooMany);
    names = std::min(names * numbers, kTooMany);
  }
  return names;
}

std::size_t shortest_name(const Pattern& pattern) {
  std::size_t bytes = pattern.suffix.size();
  for (const auto& group : pattern.groups) bytes += group.prefix.size() + 1;
  return bytes;
}

void append_names(const Pattern& pattern, std::size_t depth, const std::string& stem,
                  std::vector<std::string>& names) {
  if (depth == pattern.groups.size()) {
    names.push_back(stem + std::string(pattern.suffix));
    return;
  }
  const std::string prefix = stem + std::string(pattern.groups[depth].prefix);
  for (const Range& range : pattern.groups[depth].ranges) {
    for (std::uint64_t number = range.first; number <= range.last; ++number) {
      append_names(pattern, depth + 1, prefix + range.spell(number), names);
    }
  }
}

// Removes and returns the text before the first comma or blank outside brackets.
std::string_view take_word(std::string_view& text) {
  std::size_t length = 0;
  for (bool inside = false; length < text.size(); ++length) {
    const char c = text[length];
    if (c == '[' || c == ']') inside = c == '[';
    if (!inside && std::string_view(", \t\r\n").find(c) != std::string_view::npos) break;
  }
  const std::string_view word = text.substr(0, length);
  text.remove_prefix(std::min(length + 1, text.size()));
  return word;
}

Result<std::vector<std::string>> expand(std::string_view text) {
  std::vector<Pattern> patterns;
  std::size_t count = 0;
  while (!text.empty()) {
    const std::string_view word = take_word(text);
    if (word.empty()) continue;
    auto pattern = parse_pattern(word);
    ALLOT_TRY(pattern);
    if (shortest_name(*pattern) > kMaxNameBytes)
      return fail(fmt::format("a name is over {} bytes", kMaxNameBytes));
    count += count_names(*pattern);
    if (count > kMaxHostlistSize) return fail(fmt::format("it names more than {} hosts", kMaxHostlistSize));
    patterns.push_back(std::move(*pattern));
  }
  std::vector<std::string> names;
  names.reserve(count);
  for (const Pattern& pattern : patterns) append_names(pattern, 0, "", names);
  return names;
}

// "n01" is "n" and "01". A name that does not end in a number has no digits.
struct NumberedName {
  std::string_view prefix;
  std::string_view digits;

  explicit NumberedName(std::string_view name) : prefix(name) {
    const std::size_t length = name.size() - (name.find_last_not_of(kDigits) + 1);
    if (length > kMaxDigits) return;
    prefix.remove_suffix(length);
    digits = name.substr(prefix.size());
  }
};

std::string spell_ranges(const std::vector<Range>& ranges) {
  std::string text;
  for (const Range& range : ranges) {
    text += (text.empty() ? "" : ",") + range.spell(range.first);
    if (range.last != range.first) text += '-' + range.spell(range.last);
  }
  return text;
}

// Removes and returns the leading run of digits, less its leading zeros.
std::string_view take_number(std::string_view& text) {
  std::string_view digits = text.substr(0, text.find_first_not_of(kDigits));
  text.remove_prefix(digits.size());
  while (digits.starts_with('0')) digits.remove_prefix(1);
  return digits;
}

std::strong_ordering compare_naturally(std::string_view a, std::string_view b) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  while (!a.empty() && !b.empty()) {
    if (is_digit(a.front()) && is_digit(b.front())) {
      const std::string_view x = take_number(a);
      const std::string_view y = take_number(b);
      if (x != y) return x.size() != y.size() ? x.size() <=> y.size() : x <=> y;
    } else {
      if (a.front() != b.front()) return a.substr(0, 1) <=> b.substr(0, 1);
      a.remove_prefix(1);
      b.remove_prefix(1);
    }
  }
  return a.size() <=> b.size();
}

}  // namespace

Result<std::vector<std::string>> expand_hostlist(std::string_view text) {
  auto names = expand(text);
  if (names) return names;
  return fail(
      fmt::format("'{}' is not a host list: {}", printable(text.substr(0, 200)), names.error().message));
}

std::string compress_hostlist(const std::vector<std::string>& names) {
  std::vector<std::string> words;
  for (std::size_t first = 0, end = 0; first < names.size(); first = end) {
    const std::string_view prefix = NumberedName(names[first]).prefix;
    std::vector<Range> ranges;
    for (end = first; end < names.size(); ++end) {
      const NumberedName name(names[end]);
      if (name.prefix != prefix || name.digits.empty()) break;
      if (!ranges.empty() && name.digits == ranges.back().spell(ranges.back().last + 1)) {
        ++ranges.back().last;
      } else {
        const std::uint64_t number = *parse_u64(name.digits);
        ranges.push_back({number, number, name.digits.size()});
      }
    }
    end = std::max(end, first + 1);
    words.push_back(end == first + 1 ? names[first] : fmt::format("{}[{}]", prefix, spell_ranges(ranges)));
  }
  return join(words, ",");
}

bool host_before(std::string_view a, std::string_view b) {
  const auto order = compare_naturally(a, b);
  return std::is_eq(order) ? a < b : std::is_lt(order);
}

}  // namespace allot
