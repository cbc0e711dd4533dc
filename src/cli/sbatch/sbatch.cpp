// sbatch: submits a script.
#include <fmt/core.h>

#include <cstdio>

#include "base/text/strings.h"
#include "cli/commands.h"
#include "cli/common/client.h"
#include "cli/common/console.h"
#include "cli/common/failure_text.h"
#include "cli/sbatch/submission.h"
#include "cli/submit/request.h"

namespace allot::cli {
namespace {

using submit::Options;

void announce(const Options& options, const wire::Submitted& submitted) {
  if (options.quiet) return;
  submit::warn_of_surprises(submitted);
  const bool parsable = options.batch.parsable;
  std::string line = fmt::format("{}{}", parsable ? "" : "Submitted batch job ", number(submitted.job));
  if (!options.clusters.empty()) line += (parsable ? ";" : " on cluster ") + submitted.cluster;
  print(line + '\n');
}

// Slurm gives the script's status, 1 for a signal, and 0 for a job that was cancelled before it started.
int status_of(const Job& job) {
  const ExitStatus exit = job.outcome ? job.outcome->exit : ExitStatus{};
  if (exit.signal != 0 || job.state == JobState::out_of_memory) return 1;
  if (exit.code != 0 || job.state == JobState::completed) return exit.code;
  return job.state == JobState::cancelled && !job.run ? 0 : 1;
}

int wait_for(JobId job) {
  std::fflush(stdout);  // the caller may need the id meanwhile
  const auto reached = ask<wire::JobReached>(wire::call::AwaitJob{job});
  if (!reached) {
    print_failure(fmt::format("Lost track of job {}", number(job)), reached.error());
    return 1;
  }
  const Job& ended = reached->job;
  if (ended.outcome && !ended.outcome->failure.empty()) print_error(printable(ended.outcome->failure));
  if (!ended.run) print_warning(fmt::format("job {} ended before it could start", number(job)));
  if (ended.state == JobState::preempted) print_warning(fmt::format("job {} was preempted", number(job)));
  return status_of(ended);
}

int send(const Options& options, wire::call::Submit call) {
  if (options.test_only) return submit::try_out(std::move(call));
  const JobRequest request = call.request;
  const auto submitted = ask<wire::Submitted>(std::move(call));
  if (!submitted) {
    print_failure(submit::failure_lead(options.program), submitted.error(), &request);
    return submit::error_status();
  }
  announce(options, *submitted);
  return options.batch.wait ? wait_for(submitted->job) : 0;
}

}  // namespace

int sbatch_main(int argc, char** argv) {
  const auto words = submit::words_of(argc, argv);
  const auto outside = sbatch::outside_options(words);
  if (!outside) return report(outside.error());
  if (submit::answer_question(*outside)) return 0;

  auto script = sbatch::script_for(*outside, words);
  if (!script) return report(script.error());
  Options options;
  if (const auto read = sbatch::read_all_options(options, *outside, words, *script); !read)
    return report(read.error());
  options.job.labels.submit_line = join({argv, argv + argc}, " ");
  auto call = sbatch::make_call(options, std::move(script->text));
  submit::print_remarks(options);
  if (!call) return report(call.error());
  return send(options, std::move(*call));
}

}  // namespace allot::cli
