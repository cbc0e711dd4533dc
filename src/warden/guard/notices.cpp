#include "warden/guard/notices.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text/counts.h"
#include "base/text/shell.h"
#include "base/text/sizes.h"
#include "base/text/strings.h"
#include "base/text/times.h"

namespace allot::warden::guard {
namespace {

constexpr std::string_view kCut = " ...";

// In the largest unit that loses nothing.
std::string span_text(Seconds span) {
  constexpr std::array<std::pair<std::uint64_t, const char*>, 3> kUnits{
      {{24 * 3600, "day"}, {3600, "hour"}, {60, "minute"}}};
  const auto whole = static_cast<std::uint64_t>(span.count());
  for (const auto& [seconds, unit] : kUnits) {
    if (whole % seconds == 0) return with_noun(whole / seconds, unit);
  }
  return with_noun(whole, "second");
}

std::string excess(const LoginGuard& rule, const Offence& spell) {
  const bool by_memory = spell.memory_mib > rule.memory_mib;
  std::vector<std::string> used;
  std::vector<std::string> allowed;
  if (!by_memory || spell.cpu_percent > rule.cpu_percent) {
    used.push_back(cpus_text(spell.cpu_percent));
    allowed.push_back(cpus_text(rule.cpu_percent));
  }
  if (by_memory) {
    used.push_back(format_size(spell.memory_mib) + " of memory");
    allowed.push_back(format_size(rule.memory_mib));
  }
  return fmt::format("Your programs keep using {}; the limit here is {}.\n", join(used, " and "),
                     join(allowed, " and "));
}

std::string threat(const LoginGuard& rule) {
  if (rule.block_after < 2) return "";
  return fmt::format("Whoever is slowed {} times within {} is blocked from the login nodes.\n",
                     rule.block_after, span_text(rule.remember));
}

std::string consequence(const LoginGuard& rule, const Offence& spell) {
  const std::string throttle = cpus_text(rule.throttle_percent);
  if (!spell.throttled) {
    return fmt::format("After {} more, all that you run here will be slowed to {}.\n",
                       span_text(rule.throttle_after), throttle);
  }
  const std::string text = fmt::format(
      "All that you run here is now slowed to {}. Nothing is killed.\n"
      "Full speed comes back {} after the heavy use has ended.\n",
      throttle, span_text(rule.release_after));
  return text + threat(rule);
}

}  // namespace

std::string command_text(std::vector<std::string> words) {
  // That marks a login shell.
  if (!words.empty() && words.front().starts_with('-')) words.front().erase(0, 1);
  std::string text;
  for (const std::string& word : words) {
    const std::string next = (text.empty() ? "" : " ") + shell_word(word);
    if (text.size() + next.size() + kCut.size() > Offence::kCommandBytes)
      return text.empty() ? text : text.append(kCut);
    text += next;
  }
  return text;
}

std::string srun_line(const Offence& spell) {
  constexpr std::uint32_t kSlackPercent = 20;
  const std::uint32_t cpus = std::max(1U, (spell.cpu_percent + 99 - kSlackPercent) / 100);
  const std::uint64_t wanted_mib = spell.memory_mib + spell.memory_mib / 4 + 1;
  const std::uint64_t step_mib = wanted_mib > 1024 ? 1024 : 256;
  const std::uint64_t memory_mib = (wanted_mib + step_mib - 1) / step_mib * step_mib;
  // A program that has no arguments may well be one that is typed into.
  const bool is_bare = spell.command.find(' ') == std::string::npos;
  return fmt::format("srun --cpus-per-task={} --mem={} {}{}", cpus, format_size_exact(memory_mib),
                     is_bare ? "--pty " : "", spell.command.empty() ? "bash" : spell.command);
}

std::string spell_notice(const NodeRules& rules, const Offence& spell) {
  const LoginGuard& rule = *rules.rules.guard;
  return fmt::format(
      "allot: {} is a login node, and is not for computing.\n{}{}"
      "Please stop the work, and start it on a compute node:\n    {}\n{}",
      rules.node.name, excess(rule, spell), consequence(rule, spell), srun_line(spell),
      rules.support.empty() ? "" : "Support: " + rules.support + '\n');
}

std::string past_spell_notice(const NodeRules& rules, const Offence& spell) {
  return fmt::format(
      "allot: {} is a login node, and is not for computing.\nAt {} your programs kept using too much of "
      "it{}.\n{}"
      "Please start such work on a compute node:\n    {}\n",
      rules.node.name, format_instant(spell.time), spell.throttled ? ", and were slowed" : "",
      threat(*rules.rules.guard), srun_line(spell));
}

std::string block_notice(const NodeRules& rules, const Block& block) {
  return fmt::format(
      "allot: {}\nUntil then you cannot log in again, and all that you run here is slowed to {}.\n",
      block.notice, cpus_text(rules.rules.guard->throttle_percent));
}

std::string release_notice(const NodeRules& rules) {
  return fmt::format("allot: your programs{} run at full speed again.\n",
                     rules.node.name.empty() ? "" : " on " + rules.node.name);
}

}  // namespace allot::warden::guard
