#include "site/text/document.h"

#include <fmt/core.h>

#include <set>

#include "base/text/strings.h"
#include "site/bounds.h"
#include "site/text/syntax.h"

// toml++ 3.3 asserts things that malformed input makes false, just before it reports that input. With NDEBUG,
// as in Debian's shared build, it lets the compiler assume them. So it is compiled here, with neither.
#undef NDEBUG
#define TOML_ASSERT(expr) static_assert(true)
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

namespace allot::site {
namespace {

using Kind = Value::Kind;

// Each mistake of syntax costs a parse of the file up to there.
constexpr std::size_t kMostParsedBytes = 2 * bounds::kFileBytes;

Place place_of(const toml::source_region& region) { return {region.begin.line, region.begin.column}; }

std::string spell(const toml::date& date) {
  return fmt::format("{:04}-{:02}-{:02}", date.year, date.month, date.day);
}

std::string spell(const toml::time& time) {
  return fmt::format("{:02}:{:02}:{:02}", time.hour, time.minute, time.second);
}

std::string spell(const toml::date_time& moment) {
  std::string text = spell(moment.date) + 'T' + spell(moment.time);
  if (!moment.offset) return text;
  const int minutes = std::abs(moment.offset->minutes);
  return fmt::format("{}{}{:02}:{:02}", text, moment.offset->minutes < 0 ? '-' : '+', minutes / 60,
                     minutes % 60);
}

// Never as a whole number, since 1.000 may have been meant as a thousand.
std::string spell(double real) {
  std::string text = fmt::format("{}", real);
  return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
}

std::pair<Kind, std::string> single_value(const toml::node& node) {
  if (const auto* string = node.as_string()) return {Kind::string, string->get()};
  if (const auto* integer = node.as_integer()) return {Kind::integer, std::to_string(integer->get())};
  if (const auto* real = node.as_floating_point()) return {Kind::real, spell(real->get())};
  if (const auto* boolean = node.as_boolean()) return {Kind::boolean, boolean->get() ? "true" : "false"};
  if (const auto* date = node.as_date()) return {Kind::moment, spell(date->get())};
  if (const auto* time = node.as_time()) return {Kind::moment, spell(time->get())};
  return {Kind::moment, spell(node.as_date_time()->get())};
}

Value convert(const toml::node& node, std::string_view key, Place key_place,
              const std::set<std::uint32_t>& spoilt_lines) {
  Value value{.place = place_of(node.source()), .key = std::string{key}, .key_place = key_place};
  if (const auto* table = node.as_table()) {
    for (const auto& [name, entry] : *table)
      value.items.push_back(convert(entry, name.str(), place_of(name.source()), spoilt_lines));
    std::stable_sort(value.items.begin(), value.items.end(),
                     [](const Value& a, const Value& b) { return a.key_place < b.key_place; });
  } else if (const auto* list = node.as_array()) {
    value.kind = Kind::list;
    // Only a key that is known is ever shown from within its list, and none of those is long.
    for (const toml::node& item : *list)
      value.items.push_back(convert(item, key.substr(0, 64), key_place, spoilt_lines));
  } else if (spoilt_lines.contains(value.place.line)) {
    value.kind = Kind::spoilt;
  } else {
    std::tie(value.kind, value.text) = single_value(node);
  }
  return value;
}

}  // namespace

std::optional<Value> parse_document(std::string_view text, Findings& findings) {
  std::string mended = with_unix_line_ends(without_bom(text));
  if (!fit_for_parser(mended, findings)) return std::nullopt;
  std::set<std::uint32_t> spoilt_lines;
  for (std::size_t parsed = 0; parsed < kMostParsedBytes && !findings.full(); parsed += text.size()) {
    try {
      Value root = convert(toml::parse(std::string_view{mended}), "", {1, 1}, spoilt_lines);
      root.place = {1, 1};
      return root;
    } catch (const toml::parse_error& error) {
      const Place place = place_of(error.source());
      if (!spoilt_lines.insert(place.line).second) break;
      if (!report_and_mend(mended, place, error.description(), findings)) break;
    }
  }
  return std::nullopt;
}

}  // namespace allot::site
