// [login_guard].
#include <fmt/core.h>

#include <cmath>

#include "base/text/strings.h"
#include "site/bounds.h"
#include "site/read/hosts/parts.h"
#include "site/text/amounts.h"

namespace allot::site {
namespace {

constexpr std::size_t kMostPrograms = 256;
constexpr std::size_t kProgramNameBytes = 255;
constexpr std::chrono::days kLongest{3660};

// "0.5" or "50%", as a percentage of one CPU.
Parsed<std::uint32_t> cpu_share(std::string_view text) {
  std::string_view digits = trim(text);
  const bool is_percent = digits.ends_with('%');
  if (is_percent) digits.remove_suffix(1);
  const auto value = factor(digits);
  if (!value)
    return mistake(in_quotes(text) + " is not a number of CPUs", R"(write it as in 2, 0.5 or "50%")");
  const double percent = std::round(is_percent ? *value : *value * 100);
  if (percent < 1) return mistake("it is less than 0.01 CPUs", "write that or more");
  if (percent > 100.0 * bounds::kCpusPerNode)
    return mistake(fmt::format("it is over {} CPUs", bounds::kCpusPerNode), "write fewer");
  return static_cast<std::uint32_t>(percent);
}

Parsed<Seconds> span(std::string_view text) {
  auto time = duration(text);
  if (time && *time == Seconds{0}) return mistake("it cannot be 0", R"(write "1s" or more)");
  if (time && *time > kLongest) return mistake("it is over " + spell_duration(kLongest), "write less");
  return time;
}

Parsed<std::uint32_t> repeats(std::string_view text) {
  if (plain(text) == "never") return 0;
  auto times = count(text);
  if (times && *times > 0 && *times <= LoginGuard::kMostRepeats) return times;
  return mistake(fmt::format("{} is not a count from 1 to {}", in_quotes(text), LoginGuard::kMostRepeats),
                 R"(write how many throttlings lead to a block, or "never")");
}

Parsed<std::string> program(std::string_view text) {
  text = trim(text);
  if (text.find_first_of("*?") != std::string_view::npos)
    return mistake(in_quotes(text) + " is a pattern", "list each name, or the folder that has them all");
  if (text.find('/') != std::string_view::npos) {
    auto path = absolute_path(text);
    if (path == "/") return mistake("every program is beneath /", "to act on none, set report_only = true");
    return path;
  }
  const bool is_name = !text.empty() && text.size() <= kProgramNameBytes && text != "." && text != ".." &&
                       text.find(' ') == std::string_view::npos && printable(text) == text;
  if (is_name) return std::string{text};
  return mistake(in_quotes(text) + " is not the name of a program",
                 R"(write one word for each, with no arguments: ["rsync", "tar"])");
}

void warn_of_oddities(Section& section, const LoginGuard& rule) {
  Draft& draft = section.draft();
  const auto is_login = [](const Node& node) { return node.role == NodeRole::login; };
  if (!draft.nodes_in_doubt && std::none_of(draft.site.nodes.begin(), draft.site.nodes.end(), is_login)) {
    draft.findings.warning(section.place(), "[login_guard] has no effect without a login node",
                           R"(give one role = "login")");
  }
  const auto can_exceed = [&](const Node& node) {
    return is_login(node) && 100 * node.cpus() > rule.cpu_percent;
  };
  if (std::any_of(draft.site.nodes.begin(), draft.site.nodes.end(), is_login) &&
      !draft.findings.any_error() &&
      std::none_of(draft.site.nodes.begin(), draft.site.nodes.end(), can_exceed)) {
    draft.findings.warning(section.place("cpus"),
                           "no login node has more CPUs than this, so nobody can exceed it",
                           R"(lower it; a part of one CPU is written as 0.75 or "75%")");
  }
  if (rule.interval > rule.warn_after) {
    draft.findings.warning(section.place(section.has("interval") ? "interval" : "warn_after"),
                           fmt::format("users are looked at only every {}, which is longer than warn_after",
                                       spell_duration(rule.interval)),
                           "lower interval");
  }
}

}  // namespace

void read_guard(Section& top, HostRules& rules) {
  top.read_table("login_guard", [&](Section& section) {
    LoginGuard& rule = rules.guard.emplace();
    section.read("report_only", rule.report_only, flag);
    section.read("cpus", rule.cpu_percent, cpu_share);
    section.read("memory", rule.memory_mib, size_mib);
    section.read("warn_after", rule.warn_after, span);
    section.read("throttle_after", rule.throttle_after, span);
    section.read("throttle_cpus", rule.throttle_percent, cpu_share);
    section.read("release_after", rule.release_after, span);
    section.read("block_after", rule.block_after, repeats);
    section.read("remember", rule.remember, span);
    section.read("interval", rule.interval, span);
    section.read_names("exempt_programs", rule.programs, program);
    if (rule.programs.size() > kMostPrograms) {
      section.refuse(*section.find("exempt_programs"),
                     {fmt::format("there are more than {}", kMostPrograms), "list their folders"});
    }
    warn_of_oddities(section, rule);
  });
}

}  // namespace allot::site
