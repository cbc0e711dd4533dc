#include "cli/scontrol/change_jobs.h"

#include "base/text/strings.h"
#include "cli/common/accounts_of_host.h"
#include "cli/common/console.h"
#include "cli/common/failure_text.h"
#include "cli/common/filters.h"
#include "cli/common/options.h"
#include "cli/scontrol/words.h"
#include "words/job_spelling.h"
#include "words/refusal/parts.h"

namespace allot::cli::scontrol {
namespace {

bool is_about_a_hold(const JobChange& change) {
  return std::holds_alternative<change::PutOnHold>(change) || std::holds_alternative<change::Release>(change);
}

std::string message_for(const Rejection& rejection, const JobChange& change) {
  const auto* update = std::get_if<change::Update>(&change);
  if (rejection.cause == Cause::already_finished && (update != nullptr || is_about_a_hold(change)))
    return "Job has already finished";
  if (update == nullptr) return std::string(slurm_message(rejection.cause));
  ResourceRequest asked;
  asked.constraint = update->constraint.value_or("");
  asked.prefer = update->prefer.value_or("");
  return std::string(wording::job_message(rejection, asked));
}

// The refusals that one list of jobs met with.
class Complaints {
 public:
  Complaints(const Style& style, const JobChange& change) : style_(style), change_(change) {}

  void add_bad_id(std::string_view id) { add_for_job(printable(id), {Cause::unknown_job}); }

  void add(const ChangeResult& result) {
    // A job that is suspended already is as the caller wants it.
    if (!result.rejection || result.rejection->cause == Cause::job_suspended) return;
    const JobSelector& target = result.target;
    const std::string id = std::to_string(number(target.job));
    if (target.tasks) {
      say(id + '_' + target.tasks->to_string() + ": " + message_for(*result.rejection, change_));
    } else {
      add_for_job(id, *result.rejection);
    }
    if (const std::string limit = explain(*result.rejection); !limit.empty() && !style_.quiet)
      print_error(limit);
  }

  // Returns the exit status.
  int finish() {
    if (is_about_a_hold(change_) && !last_for_job_.empty()) say("slurm_suspend error: " + last_for_job_);
    return status_;
  }

 private:
  void say(const std::string& line) { status_ = complain_unless_quiet(style_, line); }

  void add_for_job(const std::string& id, const Rejection& rejection) {
    last_for_job_ = message_for(rejection, change_);
    say(last_for_job_ + " for job " + id);
  }

  Style style_;
  const JobChange& change_;
  std::string last_for_job_;
  int status_ = 0;
};

int change_each(const Style& style, Words words, const JobChange& change, const JobFilter& filter = {}) {
  int status = 0;
  for (const std::string& word : words) {
    const std::size_t equals = word.find('=');
    const std::string key = equals == std::string::npos ? "" : word.substr(0, equals);
    const std::string value = word.substr(equals + 1);  // all of it, if there is no '='
    if (is_about_a_hold(change) && (Keyword{"Name", 4}.matches(key) || Keyword{"JobName", 4}.matches(key))) {
      status |= change_jobs_by_name(style, {.names = {value}, .states = {JobState::pending}}, change);
    } else {
      status |= change_jobs(style, Keyword{"JobId", 3}.matches(key) ? value : word, change, filter);
    }
  }
  return status;
}

int requeue_each(const Style& style, Words words, bool hold) {
  JobFilter filter;
  if (words.size() > 1 && starts_with_ignoring_case(words[0], "State=")) {
    return report({printable(words[0]) + " is not supported yet; requeuehold holds a job without it"});
  }
  if (words.size() > 1 && Keyword{"Incomplete", 4}.matches(words[0])) {
    filter.states = {JobState::running, JobState::suspended};
    words = words.subspan(1);
  }
  return change_each(style, words, change::Requeue{hold}, filter);
}

}  // namespace

int change_jobs(const Style& style, std::string_view ids, const JobChange& change, JobFilter filter) {
  Complaints complaints(style, change);
  const std::vector<std::string> words = comma_list(ids);
  if (words.empty()) complaints.add_bad_id(ids);
  for (const std::string& word : words) {
    if (auto selector = parse_job_selector(word)) {
      filter.jobs.push_back(std::move(*selector));
    } else {
      complaints.add_bad_id(word);
    }
  }
  // With no id left, the call would change every job.
  if (filter.jobs.empty()) return complaints.finish();
  const auto changed = ask<wire::JobsChanged>(wire::call::ChangeJobs{std::move(filter), change});
  if (!changed) return complain(slurm_message(changed.error()) + " for job " + printable(ids));
  for (const ChangeResult& result : changed->results) complaints.add(result);
  return complaints.finish();
}

int change_jobs_by_name(const Style& style, JobFilter filter, const JobChange& change) {
  if (filter.users.empty() && calling_user() != UserId::root) filter.users = {calling_user()};
  const std::string name = printable(join(filter.names, ","));
  const auto changed = ask<wire::JobsChanged>(wire::call::ChangeJobs{std::move(filter), change});
  if (!changed) return complain_of_call(style, "slurm_load_jobs", changed.error());
  if (changed->results.empty() && !is_about_a_hold(change))
    return report({"No jobs with name '" + name + "'"});
  Complaints complaints(style, change);
  for (const ChangeResult& result : changed->results) complaints.add(result);
  return complaints.finish();
}

int hold(const Style& style, Words words) { return change_each(style, words, change::PutOnHold{}); }
int user_hold(const Style& style, Words words) { return change_each(style, words, change::PutOnHold{true}); }
int release(const Style& style, Words words) { return change_each(style, words, change::Release{}); }
int requeue(const Style& style, Words words) { return requeue_each(style, words, false); }
int requeue_and_hold(const Style& style, Words words) { return requeue_each(style, words, true); }
int suspend(const Style& style, Words words) { return change_each(style, words, change::Suspend{}); }
int resume(const Style& style, Words words) { return change_each(style, words, change::Resume{}); }

}  // namespace allot::cli::scontrol
