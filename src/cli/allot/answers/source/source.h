// Where the answers get their facts: allot's own cluster, or a real Slurm. Errors are sentences for the user.
#pragma once

#include <span>

#include "advice/cost.h"
#include "advice/doctor/doctor.h"
#include "advice/fit/fit.h"
#include "advice/why/why.h"

namespace allot::cli::answers {

struct Checked;
struct ReadScript;

enum class Topic : std::uint8_t { why, doctor, fit, cost, check, simulate };

struct Explained {
  Job job;
  advice::Why why;
};

// Good for one question, and one thread.
class Source {
 public:
  virtual ~Source() = default;

  [[nodiscard]] virtual advice::Engine engine() const = 0;

  // Of an unfinished job that it selects, or with none of the caller's: see job_to_explain(). Nothing if
  // there is no such job.
  [[nodiscard]] virtual Result<std::optional<Explained>> explain(
      const std::optional<JobSelector>& selector) = 0;
  // Adds what the cluster says of a job that is not submitted. `words` are sbatch's.
  virtual void judge(Checked& checked, const ReadScript& script, std::span<const std::string> words) = 0;
  [[nodiscard]] virtual advice::Quoter quoter(const Site& site) = 0;
  // `runs` are as for advice::cost().
  [[nodiscard]] virtual Result<advice::Cost> cost(const std::vector<Job>& runs) = 0;

  // The caller's, in any order: some that have ended lately, or else the unfinished ones.
  [[nodiscard]] virtual Result<std::vector<Job>> latest_own_jobs() = 0;
  [[nodiscard]] virtual std::vector<Job> own_running_jobs() = 0;
  // Never empty: the error says where to look for a job that is not there.
  [[nodiscard]] virtual Result<std::vector<HistoryRow>> records(const JobSelector& selector,
                                                                bool every_attempt) = 0;
  // With its steps, its samples and the names of its files.
  [[nodiscard]] virtual Result<HistoryRow> in_detail(const HistoryRow& record) = 0;
  [[nodiscard]] virtual std::optional<Payload> payload_of(const Job& job) = 0;
  // For Surroundings::others. Requires: the job has ended.
  [[nodiscard]] virtual Result<std::vector<Job>> jobs_around(const Job& job) = 0;
  // Its owner's latest runs, at least those that may be like it.
  [[nodiscard]] virtual Result<std::vector<Job>> runs_before(const Job& job) = 0;

  // The site and its nodes alone.
  [[nodiscard]] virtual Result<advice::Surroundings> cluster() = 0;
  // With every member.
  [[nodiscard]] virtual Result<Site> whole_site() = 0;
  // Hands over each job that the caller may see, with its owner's name.
  [[nodiscard]] virtual Result<> for_each_job(
      std::optional<Instant> since, const std::function<void(const Job&, const std::string&)>& take) = 0;

  // A sentence on each thing that was missing from what has been read so far, and how that weakens the
  // answer.
  [[nodiscard]] virtual std::vector<std::string> gaps(Topic /*topic*/) const { return {}; }
};

// allot's own cluster if ALLOT_SOCKET names one or one answers; else Slurm, if its commands are there.
[[nodiscard]] std::unique_ptr<Source> open_source(bool wants_slurm);
[[nodiscard]] std::unique_ptr<Source> own_source();
// `by_default` if the user did not ask for it, and so may have meant a cluster of allot's that is not
// running.
[[nodiscard]] std::unique_ptr<Source> slurm_source(bool by_default);

}  // namespace allot::cli::answers
