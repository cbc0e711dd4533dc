// The records of a real Slurm's jobs: from its database, from its controller while that has them, and from
// the user's own files.
#pragma once

#include <map>

#include "cli/allot/answers/source/slurm_scripts.h"
#include "cli/allot/answers/source/source.h"
#include "slurm/import/live.h"
#include "slurm/read/history.h"
#include "slurm/read/queue.h"

namespace allot::cli::answers {

// Good for one question. The functions are as Source's.
class SlurmRecords {
 public:
  explicit SlurmRecords(slurm::Traits traits) : traits_(std::move(traits)) {}

  [[nodiscard]] Result<std::vector<HistoryRow>> records(const JobSelector& selector, bool every_attempt);
  [[nodiscard]] HistoryRow in_detail(const HistoryRow& record);
  [[nodiscard]] std::optional<Payload> payload_of(const Job& job);
  // Empty if the site has no accounting.
  [[nodiscard]] Result<std::vector<Job>> jobs_of(const slurm::HistoryFilter& filter);
  // Those that the controller has.
  [[nodiscard]] static Result<std::vector<Job>> recent_jobs_of(UserId user);

  [[nodiscard]] std::vector<std::string> gaps(Topic topic) const;

 private:
  // What is known of a run, and by what means.
  struct Known {
    HistoryRow record;
    bool is_accounted = false;  // to its present state
    bool is_listed = false;     // by the controller
    bool names_files = false;
    bool is_sketch = false;  // see slurm::Accounted
    bool is_part = false;
    bool is_examined = false;  // by in_detail()
  };

  [[nodiscard]] Result<std::vector<RunId>> learn_from_database(const slurm::HistoryFilter& filter);
  [[nodiscard]] RunId learn_from_controller(const slurm::Listed& listed);
  [[nodiscard]] const Typed& typed_of(const Job& job);
  [[nodiscard]] std::string why_missing(const JobSelector& selector) const;
  void distrust_memory(Job& job) const;
  void add_fit_gaps(std::vector<std::string>& gaps, const Known& known) const;
  void add_doctor_gaps(std::vector<std::string>& gaps, const Known& known) const;

  slurm::Traits traits_;
  std::map<RunId, Known> known_;
  std::map<JobId, Typed> typed_;  // by submission
  std::optional<RunId> subject_;  // the latest run of the job in question
  std::optional<Error> database_fault_;
  bool has_guessed_files_ = false;
  bool has_lost_files_ = false;
  bool knows_shape_ = false;
};

}  // namespace allot::cli::answers
