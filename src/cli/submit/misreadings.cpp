#include "cli/submit/misreadings.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text/strings.h"
#include "base/text/times.h"
#include "model/site/mail.h"
#include "words/job_spelling.h"

namespace allot::cli::submit {
namespace {

// No program that is worth a batch job fits in less, and many want so many gigabytes.
constexpr std::uint64_t kLeastLikelyMib = 257;

Correction correct_prefix(std::string_view word, std::string_view name, std::string_view value) {
  const std::string_view typed = cut(word, '=').first;
  if (name == "tasks-per-node" && !typed.starts_with("--tasks-p"))
    return fmt::format("{0} is short for --tasks-per-node; for {1} tasks in all, write --ntasks={1}", typed,
                       value);
  if (name == "cores-per-socket" && !typed.starts_with("--cores-p"))
    return fmt::format("{0} is short for --cores-per-socket; for {1} cores, write --cpus-per-task={1}", typed,
                       value);
  return std::nullopt;
}

Correction correct_time(std::string_view name, std::string_view value) {
  const auto limit = parse_time_limit(value);
  if (std::ranges::count(value, ':') != 1 || value.find('-') != std::string_view::npos || !limit || !*limit)
    return std::nullopt;
  const auto minutes = (*limit)->count();
  return fmt::format(
      "--{0}={1} is minutes and seconds, so the job gets {2} minute{3}; for hours, write --{0}={1}:00", name,
      value, minutes, minutes == 1 ? "" : "s");
}

Correction correct_memory(std::string_view name, std::string_view value) {
  const auto mib = parse_u64(value);
  if (!mib || *mib == 0 || *mib >= kLeastLikelyMib) return std::nullopt;
  return fmt::format("--{0}={1} is {1} megabytes; for gigabytes, write --{0}={1}G", name, value);
}

Correction correct_mail_types(std::string_view value) {
  for (const std::string_view type : split(value, ',')) {
    if (parse_mail_types(type)) continue;
    return fmt::format(
        "{} is not a mail type, and is dropped; write BEGIN, END, FAIL, REQUEUE, TIME_LIMIT or ALL", type);
  }
  return std::nullopt;
}

std::uint32_t line_of(const Options& options, std::string_view name) {
  const auto last = std::find_if(options.given.rbegin(), options.given.rend(),
                                 [&](const Given& each) { return each.name == name; });
  return last == options.given.rend() ? 0 : last->line;
}

// "%j" does too: each task has an id of its own.
bool varies_by_task(std::string_view pattern) {
  for (std::size_t at = pattern.find('%'); at != pattern.npos; at = pattern.find('%', at + 1)) {
    at = pattern.find_first_not_of("0123456789", at + 1);
    if (at == pattern.npos) break;
    if (std::string_view("ajJ").find(pattern[at]) != std::string_view::npos) return true;
  }
  return false;
}

void warn_of_shared_files(Options& options) {
  const JobRequest& job = options.job;
  if (!job.array || job.array->tasks.size() < 2 || job.files.append) return;
  for (const auto& [name, file] : {std::pair{"output", job.files.output}, {"error", job.files.error}}) {
    if (file.empty() || file == "/dev/null" || varies_by_task(file)) continue;
    options.warnings.push_back(
        {fmt::format("every task of the array writes to {}, and erases what is there; put %A_%a in --{}",
                     file, name),
         line_of(options, name)});
  }
}

void warn_of_foreign_overrides(Options& options) {
  for (const Given& foreign : options.given) {
    if (foreign.origin != Origin::foreign_directive || foreign.name == "mail-type") continue;
    const auto own = std::find_if(options.given.rbegin(), options.given.rend(), [&](const Given& each) {
      return each.origin == Origin::directive && each.name == foreign.name;
    });
    if (own == options.given.rend() || own->value == foreign.value) continue;
    options.warnings.push_back(
        {fmt::format(
             "this line sets --{}={}, which overrides the #SBATCH of line {}; remove it, or add --ignore-pbs",
             foreign.name, foreign.value, own->line),
         foreign.line});
  }
}

}  // namespace

Correction correct_misreading(std::string_view word, std::string_view name, std::string_view value) {
  if (value.starts_with('=') && word.starts_with("--") && word.find('=') == std::string_view::npos)
    return fmt::format("the = becomes part of the value; remove the space: write {}{}", word, value);
  if (name == "time" || name == "time-min") return correct_time(name, value);
  if (name == "mem" || name == "mem-per-cpu" || name == "mem-per-gpu") return correct_memory(name, value);
  if (name == "mail-type") return correct_mail_types(value);
  return correct_prefix(word, name, value);
}

void warn_of_combinations(Options& options) {
  warn_of_shared_files(options);
  warn_of_foreign_overrides(options);
  const JobLabels& labels = options.job.labels;
  if (const auto addresses = mail_addresses(labels.mail_user); !addresses && !labels.mail_types.empty()) {
    options.warnings.push_back(
        {addresses.error().message + ", so no mail is sent; write it as in name@example.org",
         line_of(options, "mail-user")});
  }
}

}  // namespace allot::cli::submit
