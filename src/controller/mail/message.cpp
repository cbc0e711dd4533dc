#include "controller/mail/message.h"

#include <fmt/core.h>

#include "base/text/hostlist.h"
#include "base/text/strings.h"
#include "base/text/times.h"
#include "model/limits.h"
#include "words/slurm_words.h"

namespace allot::controller {
namespace {

// A line of a mail may have 998.
constexpr std::size_t kLineBytes = 900;
constexpr std::size_t kNameBytes = 200;

std::string id_of(const Letter& letter) {
  return letter.whole_array ? std::to_string(number(letter.job->submission->id)) : job_id_text(*letter.job);
}

// A header is ASCII. The body has the name as it is.
std::string ascii_name(const Job& job) {
  std::string name = job.request().name.substr(0, kNameBytes);
  std::ranges::replace_if(name, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return name;
}

std::string what_happened(const Letter& letter) {
  const Job& job = *letter.job;
  const Instant now = job.outcome ? job.outcome->time : wall_clock();
  const std::string ran = letter.whole_array ? "" : ", Run time " + format_duration(job.elapsed(now));
  switch (letter.occasion) {
    case MailType::begin: {
      const Seconds waited = std::chrono::floor<Seconds>(job.run->start - job.submission->time);
      return letter.whole_array ? "Began" : "Began, Queued time " + format_duration(waited);
    }
    case MailType::requeue: return "Requeued" + ran;
    case MailType::invalid_depend: return "Invalid dependency";
    case MailType::time_limit: return "Reached time limit" + ran;
    case MailType::time_limit_50:
    case MailType::time_limit_80:
    case MailType::time_limit_90:
      return fmt::format("Reached {}% of time limit{}", job.run->mailed_percent, ran);
    default: break;
  }
  return fmt::format("{}{}, {}, ExitCode {}", letter.occasion == MailType::fail ? "Failed" : "Ended", ran,
                     long_name(slurm_state(job.state)), job.outcome->exit.shell_status());
}

// As Slurm words it, since people's filters go by that.
std::string subject_of(const Letter& letter) {
  const Job& job = *letter.job;
  std::string which = "Job_id=" + id_of(letter);
  if (letter.whole_array) which = fmt::format("Array Summary {}_* ({})", which, id_of(letter));
  if (job.array && !letter.whole_array) which = fmt::format("Array Task {} ({})", which, number(job.id));
  return fmt::format("Slurm {} Name={} {}", which, ascii_name(job), what_happened(letter));
}

std::string as_lines(std::string_view text) {
  std::string lines;
  for (std::optional<std::string_view> rest = trim(text); rest;) {
    std::string_view line;
    std::tie(line, rest) = cut(*rest, '\n');
    lines += printable(line.substr(0, kLineBytes)) + '\n';
  }
  return lines;
}

std::string facts_of(const Letter& letter, const Site& site) {
  const Job& job = *letter.job;
  std::string facts =
      fmt::format("Job {} on {}: {}\n\nName:    {}\nFolder:  {}\n", id_of(letter), site.name,
                  what_happened(letter), printable(job.request().name), printable(job.request().work_dir));
  if (job.run && !letter.whole_array) {
    facts += fmt::format("Nodes:   {}\nStarted: {}\n", compress_hostlist(node_names(job.run->placement)),
                         format_instant(job.run->start));
  }
  if (job.outcome && !job.outcome->failure.empty())
    facts += "Failure: " + printable(job.outcome->failure) + '\n';
  if (letter.occasion == MailType::requeue && job.state == JobState::out_of_memory)
    facts += "Failure: it ran out of memory, and is run again with more\n";
  return facts;
}

std::string what_to_type(const Letter& letter) {
  const bool waits = letter.occasion == MailType::invalid_depend || letter.occasion == MailType::requeue;
  return fmt::format("For more, type on the cluster: allot {} {}\n", waits ? "why" : "doctor", id_of(letter));
}

}  // namespace

bool wants_appraisal(const Letter& letter) {
  const Job& job = *letter.job;
  const bool is_of_the_end = letter.occasion == MailType::end || letter.occasion == MailType::fail ||
                             letter.occasion == MailType::time_limit;
  return is_of_the_end && job.run && job.state != JobState::node_fail;
}

Result<std::string> message_of(const Letter& letter, const Site& site, std::string_view appraisal) {
  const std::string& given = letter.job->request().labels.mail_user;
  auto addresses = mail_addresses(split(given, ',').empty() ? letter.owner : given);
  ALLOT_TRY(addresses);
  for (std::string& address : *addresses) {
    if (!site.mail.domain.empty() && address.find('@') == std::string::npos)
      address += '@' + site.mail.domain;
  }
  const std::string headers = fmt::format(
      "{}To: {}\nSubject: {}\nAuto-Submitted: auto-generated\nMIME-Version: 1.0\n"
      "Content-Type: text/plain; charset=UTF-8\nContent-Transfer-Encoding: 8bit\n",
      site.mail.from.empty() ? "" : "From: " + site.mail.from + '\n', join(*addresses, ",\n "),
      subject_of(letter));
  const std::string more(appraisal.empty() ? what_to_type(letter)
                                           : appraisal.substr(0, limits::kAppraisalBytes));
  return headers + '\n' + as_lines(facts_of(letter, site) + '\n' + more);
}

}  // namespace allot::controller
