// The commands of a real Slurm, as the calling user would type them. All but change.h only read.
//
// Whatever the user's environment says, they print in the C locale, with instants as Unix seconds, lists of
// array tasks in full, and no format of the user's own.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/result.h"
#include "base/time.h"

namespace allot::slurm {

// In a query's words, this stands for a separator that no job's name can hold, since it is drawn afresh.
inline constexpr std::string_view kMark = "\x1f{mark}";

// allot's own squeue and the like exit so when they see this variable, and are then passed over.
inline constexpr const char* kWantsRealSlurm = "ALLOT_WANTS_REAL_SLURM";
inline constexpr int kNotRealSlurmStatus = 97;

struct Query {
  std::vector<std::string> words;  // the first is a command's name
  std::string input;
  bool may_refuse = false;  // a status other than 0 is an answer, and no error
  bool as_typed = false;    // the user's SBATCH_* variables count
};

struct Output {
  std::string command;  // its name, for messages
  std::string text;
  std::string errors;
  bool refused = false;
  std::string mark;  // what kMark stood for
  Instant taken;
};

enum class Freshness : std::uint8_t {
  live,     // asked now, and not kept
  renewed,  // asked now, and kept for a few seconds
  recent,   // as it was kept, or else renewed
};

// Whether PATH has an squeue that is not plainly allot's own. It runs nothing.
[[nodiscard]] bool is_installed();

// Runs them all at once, with a result for each. An error names the command and says what went wrong; its
// code is ETIMEDOUT for a command that took too long, and ENOENT for one that PATH lacks.
[[nodiscard]] std::vector<Result<Output>> ask(std::span<const Query> queries, Freshness freshness);
[[nodiscard]] Result<Output> ask(const Query& query, Freshness freshness);

}  // namespace allot::slurm
