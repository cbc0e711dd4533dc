// allot cost.
#include <cerrno>

#include "advice/prose.h"
#include "cli/allot/answers/commands.h"
#include "cli/allot/answers/json.h"
#include "cli/allot/answers/texts.h"
#include "cli/common/accounts_of_host.h"
#include "cli/common/console.h"

namespace allot::cli {
namespace {

// What is running is what costs now.
std::string newest_running_job(answers::Source& source) {
  JobId newest{};
  for (const Job& job : source.own_running_jobs()) newest = std::max(newest, job.submission->id);
  return newest == JobId{} ? "" : std::to_string(number(newest));
}

}  // namespace

Result<int> answer_cost(const Question& question) {
  const auto source = answers::open_source(question.wants_slurm);
  auto records = answers::records_of(
      *source, question.subject.empty() ? newest_running_job(*source) : question.subject, true);
  const bool has_no_jobs = !records && question.subject.empty() && records.error().system_code == ENOENT;
  if (!has_no_jobs) ALLOT_TRY(records);
  std::vector<Job> runs;
  for (HistoryRow& row : std::move(records).value_or(std::vector<HistoryRow>{}))
    runs.push_back(std::move(row.job));
  const auto reckoned = source->cost(runs);
  ALLOT_TRY(reckoned);
  const advice::Cost& cost = *reckoned;
  const answers::Provenance provenance = answers::provenance_of(*source, answers::Topic::cost);
  const bool is_one = !runs.empty() && runs.front().id == runs.back().id && task_count(runs.front()) == 1;
  const std::string name = runs.empty() ? ""
                                        : (is_one ? advice::job_name(runs.front())
                                                  : std::to_string(number(runs.front().submission->id)));

  Page page{look_of_stdout()};
  page.paragraph(cost.summary, "", Tone::strong);
  for (const std::string& each : cost.details) page.paragraph(each, "  - ");
  page.gap();
  const bool can_fit = cost.billed_hours > 0 && runs.front().user() == calling_user();
  page.step(can_fit ? "To see whether it could ask for less" : "To see everybody's usage",
            can_fit ? "allot fit " + name : "sshare -a");
  answers::write_gaps(page, provenance);
  print(question.style == Style::json ? answers::json_of(name, cost, provenance) : page.text());
  return 0;
}

}  // namespace allot::cli
