// allot why, doctor, fit, cost, check and report. Each returns the exit status.
#pragma once

#include <span>

#include "cli/allot/commands.h"

namespace allot::cli {

struct Question {
  std::string subject;  // a job, or for `fit` a script; empty for the user's latest job that suits
  Style style = Style::text;
  bool wants_slurm = false;
  std::vector<std::string> logs;  // these three are for `doctor` with no job
  std::string exit_code;
  std::string site_file;
  std::string archive;  // for `report`
};

[[nodiscard]] Result<int> answer_why(const Question& question);
[[nodiscard]] Result<int> answer_doctor(const Question& question);
[[nodiscard]] Result<int> answer_fit(const Question& question);
[[nodiscard]] Result<int> answer_cost(const Question& question);
[[nodiscard]] Result<int> write_report(const Question& question);
// `words` are as for sbatch. The status is 1 if the job would be refused.
[[nodiscard]] Result<int> check_script(std::span<const std::string> words, Style style, bool wants_slurm);

// For an agent: JOB UID GID [GID...]. Becomes that user, and prints the job's diagnosis and fit for a mail.
[[nodiscard]] Result<int> appraise(std::span<const std::string> words);

}  // namespace allot::cli
