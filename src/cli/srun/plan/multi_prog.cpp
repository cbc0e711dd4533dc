#include "cli/srun/plan/multi_prog.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text/strings.h"

namespace allot::cli::srun {
namespace {

using submit::Mistake;

constexpr std::string_view kBlanks = " \t";

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

// Single quotes and a backslash keep text as it is; double quotes are ordinary characters. Nothing if a
// quote is left open.
std::optional<Command> words_for(std::string_view text, std::uint32_t rank, std::uint32_t offset) {
  Command words;
  bool in_word = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (kBlanks.find(text[at]) != std::string_view::npos) {
      in_word = false;
      continue;
    }
    std::string& word = std::exchange(in_word, true) ? words.back() : words.emplace_back();
    const std::string_view pair = text.substr(at, 2);
    if (text[at] == '\'') {
      const std::size_t close = text.find('\'', at + 1);
      if (close == std::string_view::npos) return std::nullopt;
      word += text.substr(at + 1, close - at - 1);
      at = close;
    } else if (pair == "%t" || pair == "%o") {
      word += std::to_string(text[++at] == 't' ? rank : offset);
    } else {
      word += text[text[at] == '\\' && pair.size() == 2 ? ++at : at];
    }
  }
  return words;
}

}  // namespace

Result<MultiProg, Mistake> MultiProg::parse(std::string_view text, std::string name) {
  MultiProg file;
  file.name_ = std::move(name);
  const std::string plain = with_unix_line_ends(without_bom(text));
  text = plain;
  for (std::uint32_t line = 1; !text.empty(); ++line) {
    const std::uint32_t first_line = line;
    std::string whole{take_line(text)};
    if (trim(whole).empty() || trim(whole).starts_with('#')) continue;
    for (; whole.ends_with('\\') && !whole.ends_with("\\\\"); ++line) {
      whole.pop_back();
      whole += take_line(text);
    }
    ALLOT_TRY(file.add(trim(whole), first_line));
  }
  return file;
}

Result<void, Mistake> MultiProg::add(std::string_view text, std::uint32_t line) {
  const std::string_view ranks = text.substr(0, text.find_first_of(kBlanks));
  Entry entry{.line = line, .command = std::string(trim(text.substr(ranks.size())))};
  for (const std::string_view range : split(ranks == "*" ? "" : ranks, ',')) {
    const std::size_t dash = range.find('-');
    const auto first = parse_u32(range.substr(0, dash));
    const auto last = dash == std::string_view::npos ? first : parse_u32(range.substr(dash + 1));
    if (!first || !last || *first > *last || *last == UINT32_MAX) {
      entry.ranks.clear();
      break;
    }
    entry.ranks.push_back({*first, *last});
  }
  if (entry.ranks.empty() && ranks != "*") {
    return invalid(line,
                   fmt::format("Invalid task range specification ({})", printable(ranks.substr(0, 80))));
  }
  if (entry.command.empty()) return invalid(line, "No executable program specified for this task");
  if (!words_for(entry.command, 0, 0)) return invalid(line, "A single quote is not closed");
  entries_.push_back(std::move(entry));
  return {};
}

std::optional<std::uint32_t> MultiProg::tasks_named() const {
  std::optional<std::uint32_t> tasks;
  for (const Entry& entry : entries_) {
    for (const Range& range : entry.ranks) tasks = std::max(tasks.value_or(0), range.last + 1);
  }
  return tasks;
}

Result<std::vector<Command>, Mistake> MultiProg::commands(std::uint32_t tasks) const {
  std::vector<Command> commands(tasks);
  for (const Entry& entry : entries_) {
    std::uint32_t offset = 0;
    for (const Range& range : entry.ranks) {
      if (range.last >= tasks)
        return invalid(entry.line, fmt::format("Invalid task id, {} >= ntasks", range.last));
      for (std::uint32_t rank = range.first; rank <= range.last; ++rank) {
        if (!commands[rank].empty())
          return invalid(entry.line, fmt::format("Duplicate record for task {}", rank));
        commands[rank] = *words_for(entry.command, rank, offset++);
      }
    }
  }
  const auto rest =
      std::find_if(entries_.begin(), entries_.end(), [](const Entry& e) { return e.ranks.empty(); });
  for (std::uint32_t rank = 0; rank < tasks; ++rank) {
    if (!commands[rank].empty()) continue;
    if (rest == entries_.end()) {
      return submit::mistake(
          {fmt::format("Configuration file {} invalid, no record for task id {}", name_, rank)});
    }
    commands[rank] = *words_for(rest->command, rank, rank);
  }
  return commands;
}

tl::unexpected<Mistake> MultiProg::invalid(std::uint32_t line, std::string cause) const {
  return submit::mistake(
      {std::move(cause), fmt::format("Line {} of configuration file {} invalid", line, name_)});
}

}  // namespace allot::cli::srun
