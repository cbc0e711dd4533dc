// The options of why, doctor, fit, cost, report and check.
#include "cli/allot/line/subcommands.h"

#include <memory>

#include "cli/allot/answers/commands.h"

namespace allot::cli {
namespace {

using Answer = Result<int> (*)(const Question&);

// Adds what every question about a job has.
Subcommand about_job(Subcommand table, Answer answer, const std::shared_ptr<Question>& question,
                     Common& common, Offer offer = Offer::recent_jobs, std::string_view subject = "JOB") {
  table.parameters.insert(
      table.parameters.begin(),
      {{subject, operand(offer), "As in 123 or 123_7; by default your latest job", stores(question->subject)},
       json_flag(common),
       slurm_flag(question->wants_slurm)});
  table.run = [answer, question, &common] {
    question->style = common.style;
    return answer(*question);
  };
  return table;
}

Result<> check_logs(const Question& question) {
  constexpr std::size_t kMostLogs = 64;
  if (question.logs.size() > kMostLogs) return fail("give at most 64 logs");
  if (!question.logs.empty() && !question.subject.empty()) return fail("give a job or --log, and not both");
  if (!question.logs.empty() && question.wants_slurm)
    return fail("--log asks no cluster, so it takes no --slurm");
  if (question.logs.empty() && (!question.exit_code.empty() || !question.site_file.empty()))
    return fail("--exit-code and --site go with --log FILE");
  return {};
}

}  // namespace

Subcommand why_subcommand(Common& common) {
  return about_job({"why", "Say why a job waits, and what would start it sooner"}, answer_why,
                   std::make_shared<Question>(), common, Offer::jobs);
}

Subcommand doctor_subcommand(Common& common) {
  const auto question = std::make_shared<Question>();
  Subcommand doctor{
      .name = "doctor",
      .summary = "Say why a job died, and what to do about it",
      .parameters = {{"--log", takes("FILE", Offer::files),
                      "Read this log in place of a job's, with no cluster; - for stdin",
                      appends(question->logs), Parameter::Times::any},
                     {"--exit-code", takes("N"), "With --log: how that job ended, as in 137 or 0:9",
                      stores_text(question->exit_code)},
                     {"--site", takes("FILE", Offer::files),
                      "With --log: use this site file's known problems", stores_text(question->site_file)}},
      .check = [question] { return check_logs(*question); }};
  return about_job(std::move(doctor), answer_doctor, question, common);
}

Subcommand fit_subcommand(Common& common) {
  return about_job({"fit", "Say what memory, time, CPUs and GPUs to ask for"}, answer_fit,
                   std::make_shared<Question>(), common, Offer::recent_jobs_or_files, "JOB_OR_SCRIPT");
}

Subcommand cost_subcommand(Common& common) {
  return about_job({"cost", "Say what a job costs, and what that does to your fair share"}, answer_cost,
                   std::make_shared<Question>(), common);
}

Subcommand report_subcommand(Common& common) {
  const auto question = std::make_shared<Question>();
  Subcommand report{"report",
                    "Pack up a job's script, logs and diagnosis for support",
                    {{"-o,--output", takes("FILE", Offer::files),
                      "The archive, if not allot-report-JOB.tar.gz", stores_text(question->archive)}}};
  return about_job(std::move(report), write_report, question, common);
}

// With sbatch's words, main() goes round the parser.
Subcommand check_subcommand(Common& common) {
  const auto wants_slurm = std::make_shared<bool>();
  return {.name = "check",
          .summary = "Check a script, and say when it would start and what it would cost",
          .parameters = {json_flag(common), slurm_flag(*wants_slurm)},
          .footer =
              "`allot check [OPTIONS OF SBATCH] SCRIPT [ARGUMENTS]` takes what sbatch takes, and submits "
              "nothing.",
          .takes_words_of_sbatch = true,
          .run = [&common, wants_slurm] { return check_script({}, common.style, *wants_slurm); }};
}

}  // namespace allot::cli
