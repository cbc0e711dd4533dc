// From parsed options to what is sent to the cluster.
#pragma once

#include "base/result.h"
#include "cli/submit/options.h"
#include "jobenv/variables.h"
#include "wire/calls.h"

namespace allot::cli::submit {

// The request for a new job, with its kind, Slurm's default name, an absolute working folder that exists, its
// labels, and no more nodes than tasks. Prints its warnings.
[[nodiscard]] Result<JobRequest, Mistake> make_job_request(const Options& options);

[[nodiscard]] std::string this_host();
[[nodiscard]] Result<std::string, Mistake> current_folder();
// -D made absolute, or the current folder.
[[nodiscard]] Result<std::string, Mistake> working_folder(const Options& options);

// Refuses a -M that names only other clusters. It asks the cluster for its name only if -M was given.
[[nodiscard]] Result<void, Mistake> check_cluster(const Options& options);

// --test-only: prints when and where the job would start, or why it never would. Returns the exit status.
[[nodiscard]] int try_out(wire::call::Submit call);

// Tells a terminal where the job differs from what its user may expect.
void warn_of_surprises(const wire::Submitted& submitted);

// What becomes of the SLURM_* variables that describe the job or step in which the command runs.
enum class Enclosing : std::uint8_t {
  keep,    // for a step of that job
  forget,  // for a new job, which also gets SLURM_SUBMIT_DIR and the variables that pass options to srun
};

// "027".
[[nodiscard]] std::optional<std::uint32_t> parse_umask(std::string_view text);

// The environment that --export selects, the umask, and the limits that --propagate selects. The
// environment is within model/limits.h.
[[nodiscard]] Result<ProcessContext, Mistake> make_process_context(const Options& options,
                                                                   Enclosing enclosing);

}  // namespace allot::cli::submit
