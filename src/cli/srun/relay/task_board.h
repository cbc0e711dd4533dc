// Which of a step's tasks have ended and how, in Slurm's words.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/srun/plan/task_layout.h"
#include "wire/session.h"

namespace allot::cli::srun {

class TaskBoard {
 public:
  explicit TaskBoard(const TaskLayout& layout);

  // Ignores a task that is unknown or has ended already. A `quiet` end is never reported.
  void record(const wire::session::TaskExited& end, bool quiet = false);

  [[nodiscard]] const std::string& node_of(std::uint32_t rank) const { return nodes_[tasks_[rank].node]; }
  [[nodiscard]] const std::optional<wire::session::TaskExited>& end_of(std::uint32_t rank) const {
    return tasks_[rank].end;
  }
  [[nodiscard]] bool all_ended() const { return running_ == 0; }
  [[nodiscard]] bool has_reports() const { return !unreported_.empty(); }

  // "n1: tasks 0-2: Exited with exit code 3", for the failures recorded since the last call.
  [[nodiscard]] std::vector<std::string> take_reports();
  // "tasks 0-1: running", "task 2: exited".
  [[nodiscard]] std::vector<std::string> states() const;

  // The highest signal if any task died of one, and otherwise the highest code.
  [[nodiscard]] ExitStatus exit() const;
  [[nodiscard]] bool out_of_memory() const;

 private:
  struct Task {
    std::size_t node = 0;
    std::optional<wire::session::TaskExited> end;
  };

  std::vector<std::string> nodes_;
  std::vector<Task> tasks_;  // by rank
  std::size_t running_ = 0;
  std::vector<std::uint32_t> unreported_;
};

// "task 3" or "tasks 0,2,4-6".
[[nodiscard]] std::string tasks_phrase(std::vector<std::uint32_t> ranks, std::string_view noun = "task");

}  // namespace allot::cli::srun
