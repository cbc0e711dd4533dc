// allot why.
#include "advice/prose.h"
#include "cli/allot/answers/commands.h"
#include "cli/allot/answers/json.h"
#include "cli/allot/answers/texts.h"
#include "cli/common/accounts_of_host.h"
#include "cli/common/console.h"

namespace allot::cli {
namespace answers {

Result<Explained> ask_why(Source& source, const std::string& subject) {
  std::optional<JobSelector> selector;
  if (!subject.empty()) {
    const auto parsed = parse_job(subject);
    ALLOT_TRY(parsed);
    selector = *parsed;
  }
  auto unfinished = source.explain(selector);
  ALLOT_TRY(unfinished);
  if (*unfinished) return std::move(**unfinished);
  auto records = records_of(source, subject);
  ALLOT_TRY(records);
  const QueueRow ended{std::move(records->back().job)};
  if (!ended.job.outcome)
    return fail("job " + advice::job_name(ended.job) + " has only just come; ask again");
  auto cluster = source.cluster();
  ALLOT_TRY(cluster);
  return Explained{ended.job, advice::why({cluster->now, std::move(cluster->site)}, ended, calling_user())};
}

void write_why(Page& page, const advice::Why& why) {
  page.paragraph(why.summary, "", Tone::strong);
  for (const std::string& each : why.evidence) page.paragraph(each, "  - ");
  page.gap();
  page.paragraph(why.outlook);
  page.gap();
  for (const advice::Suggestion& each : why.suggestions) page.step(each.step.purpose, each.step.command);
  for (const advice::NextStep& each : why.steps) page.step(each.purpose, each.command);
  write_gaps(page, {.gaps = why.gaps});
}

}  // namespace answers

Result<int> answer_why(const Question& question) {
  const auto source = answers::open_source(question.wants_slurm);
  const auto answer = answers::ask_why(*source, question.subject);
  ALLOT_TRY(answer);
  Page page{look_of_stdout()};
  answers::write_why(page, answer->why);
  print(question.style == Style::json ? answers::json_of(answer->job, answer->why, source->engine())
                                      : page.text());
  return 0;
}

}  // namespace allot::cli
