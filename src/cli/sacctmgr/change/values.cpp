#include "cli/sacctmgr/change/values.h"

#include <fmt/core.h>

#include <charconv>

#include "base/text/strings.h"
#include "base/text/times.h"
#include "cli/sacctmgr/qos_words.h"
#include "model/limits.h"

namespace allot::cli::sacctmgr {
namespace {

constexpr double kMostUsageFactor = 1e6;

// Scripts that quote twice pass the quotes on.
std::string_view unquoted(std::string_view value) {
  value = trim(value);
  const bool quoted =
      value.size() > 1 && value.front() == value.back() && (value[0] == '"' || value[0] == '\'');
  return quoted ? value.substr(1, value.size() - 2) : value;
}

// Unlike clears(), it leaves "none" and "unlimited" free to be names.
bool clears_names(std::string_view value) { return unquoted(value).empty() || unquoted(value) == "-1"; }

Result<std::string> parse_flag(std::string_view word) {
  if (const auto* flag = find_entry(word, kQosFlags)) return std::string(flag->name);
  return fail(
      fmt::format("allot has no flag '{}'; it has DenyOnLimit, PartitionMaxNodes and PartitionTimeLimit",
                  printable(word)));
}

Result<> read_list(Operator how, std::string_view value, Given<ListEdit>& given,
                   Result<std::string> (*parse_item)(std::string_view)) {
  ListEdit& edit = given ? *given : given.emplace();
  if (clears_names(value)) {
    if (how != Operator::assign) return fail("it names nothing to add or to remove");
    edit = {.replaces = true};
    return {};
  }
  for (const std::string& word : accounting::unquoted_list(value)) {
    const bool has_sign = word.size() > 1 && (word[0] == '+' || word[0] == '-');
    const auto item = parse_item(std::string_view(word).substr(has_sign ? 1 : 0));
    ALLOT_TRY(item);
    const bool removes = has_sign ? word[0] == '-' : how == Operator::remove;
    (removes ? edit.removed : edit.added).push_back(*item);
    if (!has_sign && how == Operator::assign) edit.replaces = true;
  }
  return {};
}

}  // namespace

Result<std::string> parse_text(std::string_view value) {
  std::string text(unquoted(value));
  if (text.size() > limits::kNameBytes) return fail(fmt::format("it is over {} bytes", limits::kNameBytes));
  if (printable(text) == text && text.find('|') == std::string::npos) return text;
  return fail("a control character or a | would break the listings");
}

Result<std::string> parse_name(std::string_view value) {
  if (clears_names(value)) return std::string();
  return parse_text(value).map(to_lower);
}

Result<std::uint32_t> parse_number(std::string_view value, std::uint32_t if_cleared) {
  if (clears_names(value)) return if_cleared;
  if (const auto number = parse_u32(unquoted(value))) return *number;
  return fail(fmt::format("write a whole number, or -1 for the default of {}", if_cleared));
}

Result<std::uint32_t> parse_shares(std::string_view value) {
  if (equals_ignoring_case(unquoted(value), "parent")) {
    return fail("allot does not have 'parent'; users with equal shares divide their account's evenly");
  }
  return parse_number(value, Entitlement{}.shares);
}

Result<Seconds> parse_grace(std::string_view value) {
  const auto seconds = parse_number(value, 0);
  if (!seconds) return fail("write a number of seconds");
  return Seconds{*seconds};
}

Result<double> parse_usage_factor(std::string_view value) {
  if (clears_names(value)) return Qos{}.usage_factor;
  value = unquoted(value);
  double factor = 0;
  const auto [end, problem] = std::from_chars(value.begin(), value.end(), factor);
  if (problem == std::errc{} && end == value.end() && factor >= 0 && factor <= kMostUsageFactor)
    return factor;
  return fail(fmt::format("write a number from 0 to {}, such as 0.5", kMostUsageFactor));
}

Result<std::optional<PreemptMode>> parse_preempt_mode(std::string_view value) {
  if (clears_names(value)) return std::optional<PreemptMode>{};
  if (const auto mode = look_up(unquoted(value), kPreemptModes)) return *mode;
  return fail("allot has cancel, requeue, off, and cluster, which is requeue");
}

Result<std::optional<Instant>> parse_until(std::string_view value) {
  value = unquoted(value);
  if (clears(value) || equals_ignoring_case(value, "never")) return std::optional<Instant>{};
  const Instant now = wall_clock();
  // Only a bare day can take a time.
  if (const auto last = parse_instant(std::string(value) + "T23:59:59", now, Lean::future)) {
    return std::optional{*last + Seconds{1}};
  }
  return parse_instant(value, now, Lean::future).map([](Instant instant) { return std::optional{instant}; });
}

Result<std::optional<std::string>> parse_block(std::string_view value) {
  const auto reason = parse_text(value);
  ALLOT_TRY(reason);
  if (clears(*reason) || accounting::allows({"no", "false", "off", "0"}, *reason))
    return std::optional<std::string>{};
  const bool says_why = !accounting::allows({"yes", "true", "on", "1"}, *reason);
  return std::optional{says_why ? *reason : "blocked by the site's administrators"};
}

Result<> read_names(Operator how, std::string_view value, Given<ListEdit>& edit) {
  return read_list(how, value, edit, parse_name);
}

Result<> read_flags(Operator how, std::string_view value, Given<ListEdit>& edit) {
  return read_list(how, value, edit, parse_flag);
}

}  // namespace allot::cli::sacctmgr
