#include "cli/srun/relay/task_board.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

namespace allot::cli::srun {
namespace {

using wire::session::TaskExited;

bool failed(const TaskExited& end) { return !end.exit.ok() || end.out_of_memory; }

std::string cause_of(const TaskExited& end) {
  if (end.out_of_memory) return "Out Of Memory";
  if (end.exit.signal == 0) return fmt::format("Exited with exit code {}", end.exit.code);
  return fmt::format("{}{}", ::strsignal(end.exit.signal), end.core_dumped ? " (core dumped)" : "");
}

}  // namespace

TaskBoard::TaskBoard(const TaskLayout& layout) : tasks_(task_count(layout)), running_(tasks_.size()) {
  for (const NodeTasks& node : layout) {
    for (const std::uint32_t rank : node.ranks) tasks_[rank].node = nodes_.size();
    nodes_.push_back(node.share.node);
  }
}

void TaskBoard::record(const TaskExited& end, bool quiet) {
  if (end.rank >= tasks_.size() || tasks_[end.rank].end) return;
  tasks_[end.rank].end = end;
  --running_;
  if (failed(end) && !quiet) unreported_.push_back(end.rank);
}

std::vector<std::string> TaskBoard::take_reports() {
  std::map<std::pair<std::size_t, std::string>, std::vector<std::uint32_t>> groups;
  for (const std::uint32_t rank : std::exchange(unreported_, {})) {
    groups[{tasks_[rank].node, cause_of(*tasks_[rank].end)}].push_back(rank);
  }
  std::vector<std::string> lines;
  lines.reserve(groups.size());
  for (const auto& [key, ranks] : groups) {
    lines.push_back(fmt::format("{}: {}: {}", nodes_[key.first], tasks_phrase(ranks), key.second));
  }
  return lines;
}

std::vector<std::string> TaskBoard::states() const {
  constexpr std::array kWords = {"running", "exited abnormally", "exited"};
  std::array<std::vector<std::uint32_t>, kWords.size()> groups;
  for (std::uint32_t rank = 0; rank < tasks_.size(); ++rank) {
    const auto& end = tasks_[rank].end;
    groups[!end ? 0 : (failed(*end) ? 1 : 2)].push_back(rank);
  }
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (!groups[i].empty()) lines.push_back(fmt::format("{}: {}", tasks_phrase(groups[i]), kWords[i]));
  }
  return lines;
}

ExitStatus TaskBoard::exit() const {
  ExitStatus highest;
  for (const Task& task : tasks_) {
    if (!task.end) continue;
    highest.signal = std::max(highest.signal, task.end->exit.signal);
    highest.code = std::max(highest.code, task.end->exit.code);
  }
  return highest.signal != 0 ? ExitStatus{.signal = highest.signal} : highest;
}

bool TaskBoard::out_of_memory() const {
  return std::any_of(tasks_.begin(), tasks_.end(),
                     [](const Task& task) { return task.end && task.end->out_of_memory; });
}

std::string tasks_phrase(std::vector<std::uint32_t> ranks, std::string_view noun) {
  std::sort(ranks.begin(), ranks.end());
  std::string text = fmt::format("{}{} ", noun, ranks.size() == 1 ? "" : "s");
  for (std::size_t first = 0, last = 0; first < ranks.size(); first = ++last) {
    while (last + 1 < ranks.size() && ranks[last + 1] == ranks[last] + 1) ++last;
    text += fmt::format("{}{}", first > 0 ? "," : "", ranks[first]);
    if (last > first) text += fmt::format("-{}", ranks[last]);
  }
  return text;
}

}  // namespace allot::cli::srun
