// sbatch: submits a script.
#include <fmt/core.h>

#include <cstdio>

#include "base/text/strings.h"
#include "cli/commands.h"
#include "cli/common/client.h"
#include "cli/common/console.h"
#include "cli/common/refusal_text.h"
#include "cli/sbatch/directives.h"
#include "cli/sbatch/script.h"
#include "cli/submit/corrections.h"
#include "cli/submit/request.h"

namespace allot::cli {
namespace {

using sbatch::Script;
using submit::Mistake;
using submit::Options;
using submit::Origin;
using Words = std::span<const submit::Word>;

// What the command line and the variables say, which decides where the script is and how it is read.
Result<Options, Mistake> outside_options(Words words) {
  Options options;
  const auto from_variables = submit::apply_environment(options);
  ALLOT_TRY(submit::apply_words(options, words, Origin::command_line));
  if (options.action == Options::Action::run) ALLOT_TRY(from_variables);
  return options;
}

// A word that was taken for the script's name may be the rest of a mistyped option.
Result<Script, Mistake> script_for(const Options& outside, Words words) {
  auto script = sbatch::load_script(outside);
  if (script || outside.command.empty() || !script.error().lines.front().starts_with("Unable to open"))
    return script;
  const std::size_t at = words.size() - outside.command.size();
  if (auto correction = submit::correct_stray_word(outside.program, words, at)) {
    script.error().lines.back() = std::move(*correction);
  }
  return script;
}

// Every source, weakest first.
Result<Options, Mistake> all_options(const Options& outside, Words words, const Script& script) {
  auto directives =
      sbatch::read_directives(outside.command.empty() ? "script" : outside.command.front(), script.text);
  ALLOT_TRY(directives);
  Options options{.warnings = std::move(directives->warnings)};
  ALLOT_TRY(submit::apply_words(options, directives->sbatch, Origin::directive));
  if (!outside.batch.ignore_pbs && !options.batch.ignore_pbs)
    ALLOT_TRY(sbatch::apply_foreign(options, *directives));
  ALLOT_TRY(submit::apply_environment(options));
  ALLOT_TRY(submit::apply_words(options, words, Origin::command_line));
  ALLOT_TRY(submit::settle(options));
  if (!options.command.empty()) options.command.front() = script.path;
  return options;
}

Result<wire::call::Submit, Mistake> make_call(const Options& options, std::string script) {
  auto request = submit::make_job_request(options);
  ALLOT_TRY(request);
  auto context = submit::make_process_context(options, submit::Enclosing::forget);
  ALLOT_TRY(context);
  ALLOT_TRY(submit::check_cluster(options));
  Payload payload{.script = std::move(script), .context = std::move(*context)};
  if (!options.command.empty()) payload.arguments.assign(options.command.begin() + 1, options.command.end());
  return wire::call::Submit{fresh_token(), std::move(*request), std::move(payload)};
}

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
  const auto outside = outside_options(words);
  if (!outside) return report(outside.error());
  if (submit::answer_question(*outside)) return 0;

  auto script = script_for(*outside, words);
  if (!script) return report(script.error());
  auto options = all_options(*outside, words, *script);
  if (!options) return report(options.error());
  options->job.labels.submit_line = join({argv, argv + argc}, " ");
  submit::print_remarks(*options);

  auto call = make_call(*options, std::move(script->text));
  if (!call) return report(call.error());
  return send(*options, std::move(*call));
}

}  // namespace allot::cli
