// Why a job waits, when it will start, and what would start it sooner.
#pragma once

#include "model/job/change.h"
#include "model/snapshot.h"

namespace allot::advice {

// Something to type, and what it is for.
struct NextStep {
  std::string purpose;
  std::string command;
};

// A change that has been tried on a copy of the plan.
struct Suggestion {
  change::Update update;
  std::vector<std::string> options;  // the same for sbatch
  NextStep step;
  Instant start;
  bool starts_now = false;
  std::optional<bool> confirmed;  // whether Slurm's own test bears that out, if it was asked
};

// All text is safe for a terminal.
struct Why {
  std::string reason;  // Slurm's code
  std::string summary;
  std::vector<std::string> evidence;
  std::string outlook;  // when it will start
  std::optional<Forecast> forecast;
  std::vector<Suggestion> suggestions;  // the soonest first
  std::vector<NextStep> steps;          // other things to do
  std::vector<std::string> gaps;        // a sentence on each thing that weakens the answer
};

// For a job in any state. One that waits must be among the snapshot's. It tells nothing that squeue, sinfo
// and sshare do not.
[[nodiscard]] Why why(const Snapshot& snapshot, const QueueRow& row, UserId asker);

}  // namespace allot::advice
