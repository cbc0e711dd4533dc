#include "slurm/import/write/report.h"

#include <fmt/core.h>

#include <map>

#include "base/text/strings.h"

namespace allot::slurm {
namespace {

constexpr std::size_t kWidth = 100;
constexpr std::size_t kAlikeShown = 10;
constexpr std::size_t kMostLines = 400;  // of each of the two lists
constexpr std::size_t kLongestLine = 1000;

using Lines = std::vector<std::string>;

Lines lost_lines(const std::vector<Omission>& omissions) {
  Lines lines;
  std::map<std::pair<std::string, std::string_view>, std::size_t> alike;
  std::size_t hidden = 0;
  for (const Omission& each : omissions) {
    if (each.loss == Loss::none) continue;
    if (++alike[{to_lower(each.setting.key), each.why}] > kAlikeShown || lines.size() == kMostLines) {
      ++hidden;
      continue;
    }
    lines.push_back(
        fmt::format("  {}: {}: {}", each.setting.origin.text(), each.what(), printable(each.why)));
  }
  if (hidden > 0) lines.push_back(fmt::format("  and {} more like these, which --json lists", hidden));
  return lines;
}

// "SlurmUser:3" or "NodeAddr:7 (and 15 more)".
std::string mention(const Omission& first, std::size_t count) {
  const std::uint32_t line = first.setting.origin.line;
  return printable(first.setting.key.empty() ? first.subject.text() : first.setting.key) +
         (line > 0 ? fmt::format(":{}", line) : "") +
         (count > 1 ? fmt::format(" (and {} more)", count - 1) : "");
}

// For each file and reason, the keys.
Lines unneeded_lines(const std::vector<Omission>& omissions) {
  using Keys = std::map<std::string, std::pair<const Omission*, std::size_t>>;
  std::map<std::pair<std::string_view, std::string_view>, Keys> groups;
  for (const Omission& each : omissions) {
    if (each.loss != Loss::none) continue;
    Keys& keys = groups[{each.setting.origin.source, each.why}];
    ++keys.try_emplace(to_lower(each.setting.key), &each, 0).first->second.second;
  }
  Lines lines;
  for (const auto& [group, keys] : groups) {
    lines.push_back(printable(fmt::format("  {}: {}:", group.first, group.second)));
    for (const auto& [key, uses] : keys) {
      const std::string word = mention(*uses.first, uses.second);
      if (lines.back().size() + word.size() >= kWidth) lines.emplace_back("   ");
      lines.back() += ' ' + word + ',';
    }
    lines.back().pop_back();
  }
  if (lines.size() <= kMostLines) return lines;
  lines.resize(kMostLines);
  lines.emplace_back("  and more, which --json lists");
  return lines;
}

}  // namespace

Lines report_lines(const std::vector<Omission>& omissions) {
  Lines lines;
  for (const auto& [title, list] :
       {std::pair{"Not carried over, so allot will differ:", lost_lines(omissions)},
        {"Not needed:", unneeded_lines(omissions)}}) {
    if (!list.empty()) lines.emplace_back(title);
    for (const std::string& line : list) lines.push_back(line.substr(0, kLongestLine));
  }
  return lines;
}

}  // namespace allot::slurm
