#include "core/life/letters.h"

namespace allot::core {
namespace {

constexpr auto kReminders = std::to_array<std::pair<std::uint32_t, MailType>>(
    {{50, MailType::time_limit_50}, {80, MailType::time_limit_80}, {90, MailType::time_limit_90}});

bool is_launched(const Job& job) { return job.run && !job.configuring(); }
bool is_hopeless(const Job& job) { return job.wait && job.wait->cause == Cause::dependency_failed; }
bool mails_as_a_whole(const Job& job) { return job.array && !wants_mail(job, MailType::array_tasks); }

void add_letter(State& state, MailType occasion, const JobPtr& job) {
  state.effects.letters.push_back({occasion, job, state.people[job->user()].name, mails_as_a_whole(*job)});
}

// One mail tells of an ending, however many of the types asked for it meets.
std::optional<MailType> occasion_of_end(const Job& job) {
  if (job.state == JobState::timeout && wants_mail(job, MailType::time_limit)) return MailType::time_limit;
  const bool failed = job.state != JobState::completed && job.state != JobState::cancelled;
  if (failed && (wants_mail(job, MailType::fail) || wants_mail(job, MailType::end))) return MailType::fail;
  return wants_mail(job, MailType::end) ? std::optional{MailType::end} : std::nullopt;
}

void note_end(State& state, const JobPtr& ended) {
  const Family& family = *state.family(ended->submission->id);
  const bool whole = mails_as_a_whole(*ended);
  if (whole && family.verdict() == Verdict::open) return;
  const JobPtr job = whole ? family.worst() : ended;
  if (const auto occasion = occasion_of_end(*job)) add_letter(state, *occasion, job);
}

bool is_first_to_begin(const State& state, const Job& job) {
  const Family& family = *state.family(job.submission->id);
  return family.running() == 1 && job.attempt == 0 && (!family.worst() || !family.worst()->run);
}

}  // namespace

void note_letters(State& state, const JobPtr& before, const JobPtr& after) {
  if (after->request().labels.mail_types.empty()) return;
  const bool whole = mails_as_a_whole(*after);
  const auto note_if = [&](bool is_due, MailType type, const JobPtr& job) {
    if (is_due && wants_mail(*job, type)) add_letter(state, type, job);
  };
  note_if(!is_launched(*before) && is_launched(*after) && (!whole || is_first_to_begin(state, *after)),
          MailType::begin, after);
  note_if(!is_hopeless(*before) && is_hopeless(*after), MailType::invalid_depend, after);
  if (!is_finished(*before) && is_finished(*after)) note_end(state, after);
  if (whole) return;
  note_if(after->attempt > before->attempt, MailType::requeue, before);
  if (!before->run || !after->run || before->run->mailed_percent == after->run->mailed_percent) return;
  for (const auto& [percent, type] : kReminders) note_if(percent == after->run->mailed_percent, type, after);
}

Reminder next_reminder(const Job& job) {
  if (job.request().labels.mail_types.empty() || mails_as_a_whole(job) || !job.due()) return {};
  for (const auto& [percent, type] : kReminders) {
    if (percent > job.run->mailed_percent && wants_mail(job, type))
      return {*job.due() - (Millis{*job.time_limit()} * (100 - percent) / 100), percent};
  }
  return {};
}

}  // namespace allot::core
