// Mail about jobs: who gets it, on which occasions, and how the site sends it.
#pragma once

#include "base/result.h"
#include "model/job/job.h"
#include "model/site/upkeep.h"

namespace allot {

struct MailPolicy {
  bool enabled = true;
  SiteCommand sendmail;  // if empty: the `sendmail` on the controller's PATH, or in /usr/sbin
  std::string from;      // if empty, that program decides
  std::string domain;    // for an address that has none

  static void fields(auto& s, auto& f) { f(1, s.enabled)(2, s.sendmail)(3, s.from)(4, s.domain); }
};

// The words of --mail-type.
enum class MailType : std::uint8_t {
  begin,
  end,
  fail,
  requeue,
  invalid_depend,
  time_limit,
  time_limit_50,
  time_limit_80,
  time_limit_90,
  array_tasks,
};

[[nodiscard]] bool wants_mail(const Job& job, MailType type);

// The addresses of --mail-user, which commas part. Refuses what a mailer might take for an option, a file, a
// program, a route or a further header.
[[nodiscard]] Result<std::vector<std::string>> mail_addresses(std::string_view text);

// A mail that is due.
struct Letter {
  MailType occasion = MailType::end;
  JobPtr job;                // as it was then; of an array that has ended, the task that ended worst
  std::string owner;         // the name
  bool whole_array = false;  // it stands for all the tasks
};

}  // namespace allot
