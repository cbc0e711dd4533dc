// allot why.
#include "advice/prose.h"
#include "base/text/strings.h"
#include "cli/allot/answers/commands.h"
#include "cli/allot/answers/json.h"
#include "cli/allot/answers/texts.h"
#include "cli/common/accounts_of_host.h"
#include "cli/common/console.h"

namespace allot::cli {
namespace answers {
namespace {

// Of those that pass: a waiting one before a running one, and then the newest. Of an array, the tasks that
// are next.
const QueueRow* choose(const std::vector<QueueRow>& rows, const std::function<bool(const Job&)>& passes) {
  const auto order = [](const Job& job) {
    return std::tuple{job.state == JobState::pending, job.configuring(), job.submission->id,
                      job.array ? ~job.array->tasks.front() : 0};
  };
  const QueueRow* best = nullptr;
  for (const QueueRow& row : rows) {
    if (passes(row.job) && (best == nullptr || order(row.job) > order(best->job))) best = &row;
  }
  return best;
}

}  // namespace

Result<std::pair<Job, advice::Why>> ask_why(const std::string& subject) {
  const auto selector = subject.empty() ? JobSelector{} : parse_job(subject);
  ALLOT_TRY(selector);
  const auto read = snapshot(true);
  ALLOT_TRY(read);
  const Snapshot& state = *read;
  const UserId caller = calling_user();
  const QueueRow* row = choose(state.jobs, [&](const Job& job) {
    return subject.empty() ? job.user() == caller : selects(*selector, job);
  });
  if (row != nullptr) return std::pair{row->job, advice::why(state, *row, caller)};
  auto records = records_of(subject);
  ALLOT_TRY(records);
  const QueueRow ended{std::move(records->back().job)};
  if (!ended.job.outcome)
    return fail("job " + advice::job_name(ended.job) + " has only just come; ask again");
  return std::pair{ended.job, advice::why(state, ended, caller)};
}

void write_why(Page& page, const advice::Why& why) {
  page.paragraph(why.summary, "", Tone::strong);
  for (const std::string& each : why.evidence) page.paragraph(each, "  - ");
  page.gap();
  page.paragraph(why.outlook);
  page.gap();
  for (const advice::Suggestion& each : why.suggestions) page.step(each.step.purpose, each.step.command);
  for (const advice::NextStep& each : why.steps) page.step(each.purpose, each.command);
}

}  // namespace answers

Result<int> answer_why(const Question& question) {
  const auto answer = answers::ask_why(question.subject);
  ALLOT_TRY(answer);
  Page page{look_of_stdout()};
  answers::write_why(page, answer->second);
  print(question.style == Style::json ? answers::json_of(answer->first, answer->second) : page.text());
  return 0;
}

}  // namespace allot::cli
