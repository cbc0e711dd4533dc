// allot doctor.
#include <fmt/core.h>
#include <unistd.h>

#include "advice/prose.h"
#include "base/text/strings.h"
#include "cli/allot/answers/commands.h"
#include "cli/allot/answers/json.h"
#include "cli/allot/answers/texts.h"
#include "cli/allot/lmod/spider.h"
#include "cli/common/client.h"
#include "cli/common/console.h"
#include "model/hosts/rules.h"
#include "site/site_file.h"

namespace allot::cli {
namespace answers {
namespace {

constexpr std::size_t kTaskListBytes = 60;

std::string tasks_lead(const IndexSet& tasks) {
  if (tasks.empty()) return "";
  std::string list = tasks.to_string();
  if (list.size() > kTaskListBytes) list = list.substr(0, list.rfind(',', kTaskListBytes)) + ",...";
  return tasks.size() == 1 ? fmt::format("Task {}: ", list)
                           : fmt::format("{} ({}): ", advice::counted(tasks.size(), "task"), list);
}

void write_finding(Page& page, const advice::Finding& finding) {
  page.gap();
  const std::string kind = finding.gravity == Gravity::notice ? "Note: " : "";
  page.paragraph(
      kind + tasks_lead(finding.tasks) + finding.cause + (finding.of_site ? " (Known at this site.)" : ""),
      "", Tone::strong);
  for (const std::string& fact : finding.facts) page.paragraph(fact, "  - ");
  for (const std::string& quote : finding.quotes) page.line(quote, "  > ", Tone::faint);
  page.paragraph(finding.remedy, "  ");
  if (!finding.command.empty()) page.line(finding.command, "    ", Tone::typed);
}

// "137", sacct's "0:9", or "-9" as Python gives a signal.
Result<ExitStatus> parse_exit(std::string_view text) {
  constexpr std::int64_t kMost = 255;
  const auto [first, second] = cut(trim(text), ':');
  const auto code = parse_i64(first);
  const auto signal = parse_i64(second.value_or("0"));
  if (!code || !signal || std::abs(*code) > kMost || *signal < 0 || *signal > kMost / 2)
    return fail(fmt::format(
        "--exit-code: '{}' is not an exit status; give 0 to 255, or CODE:SIGNAL as sacct shows it",
        printable(text)));
  if (*signal > 0 || *code < 0) return ExitStatus{.signal = static_cast<int>(*signal > 0 ? *signal : -*code)};
  return ExitStatus{.code = static_cast<int>(*code)};
}

// Lmod is asked only if a log has one of its errors, and then once.
advice::Surroundings with_lmod(advice::Surroundings surroundings) {
  using Library = std::shared_ptr<const advice::ModuleLibrary>;
  if (!host_rules_of(surroundings.site).modules) return surroundings;
  surroundings.ask_lmod = [site = surroundings.site, known = std::optional<Library>{}]() mutable {
    if (known) return *known;
    auto library = lmod::read_library(site);
    return known.emplace(library ? std::make_shared<const advice::ModuleLibrary>(std::move(*library))
                                 : nullptr);
  };
  return surroundings;
}

void write_modules(Page& page, const Job& job) {
  constexpr std::size_t kMostShown = 12;
  if (!job.run || job.run->modules.empty()) return;
  page.gap();
  page.paragraph("It had loaded " + advice::listed(job.run->modules, kMostShown) + '.', "", Tone::faint);
}

// The known problems of that file, or of the cluster if one is there.
Result<advice::Surroundings> surroundings_of_log(const std::string& site_file) {
  const advice::Surroundings none{.now = wall_clock()};
  if (site_file.empty()) return connect_to_cluster() ? own_source()->cluster().value_or(none) : none;
  site::Reading reading = site::read_site_file(site_file);
  if (!reading.site) return fail(std::string(trim(site::describe(site_file, reading.findings))));
  return advice::Surroundings{.now = none.now, .site = std::move(*reading.site)};
}

Result<advice::Log> read_named_log(const std::string& path, std::size_t window_bytes) {
  if (path == "-" || path == "/dev/stdin") return advice::read_log(STDIN_FILENO, "stdin");
  // What a shell makes of <(zcat FILE).
  constexpr std::string_view kOpenFiles = "/dev/fd/";
  if (const auto stream =
          path.starts_with(kOpenFiles) ? parse_u32(path.substr(kOpenFiles.size())) : std::nullopt)
    return advice::read_log(static_cast<int>(*stream), path);
  return advice::read_log(path, window_bytes, std::nullopt);
}

Result<advice::Diagnosis> diagnose_logs(const Question& question) {
  advice::Patient patient;
  if (!question.exit_code.empty()) {
    const auto exit = parse_exit(question.exit_code);
    ALLOT_TRY(exit);
    patient.exit = *exit;
  } else {
    patient.gaps.emplace_back(
        "With --exit-code, this could also tell whether the job got over what its log shows.");
  }
  const std::size_t window_bytes =
      2 * advice::kLogWindowBytes / std::max<std::size_t>(2, question.logs.size());
  for (const std::string& path : question.logs) {
    auto log = read_named_log(path, window_bytes);
    if (!log)
      return fail("cannot read the log: " + printable(log.error().message) +
                  (log.error().system_code == 0 ? "; for a pipe, give --log -" : ""));
    if (log->head.starts_with("\xff\xfe") || log->head.starts_with("\xfe\xff") ||
        log->head.starts_with("\x1f\x8b"))
      return fail(printable(path) + " is compressed, or saved as UTF-16; give it as plain UTF-8 text");
    patient.logs.push_back(std::move(*log));
  }
  const auto surroundings = surroundings_of_log(question.site_file);
  ALLOT_TRY(surroundings);
  const advice::Surroundings informed = with_lmod(*surroundings);
  return advice::Doctor{informed}.examine(patient);
}

bool is_array(const std::vector<HistoryRow>& records) { return records.size() > 1; }

std::string name_of(const std::vector<HistoryRow>& records) {
  const Job& job = records.front().job;
  return is_array(records) || task_count(job) > 1 ? std::to_string(number(job.submission->id))
                                                  : advice::job_name(job);
}

}  // namespace

advice::Diagnosis diagnose(Source& source, const std::vector<HistoryRow>& records,
                           const advice::Surroundings& surroundings) {
  const advice::Surroundings informed = with_lmod(surroundings);
  const advice::Doctor doctor{informed};
  const auto patient = [&](const HistoryRow& record, std::size_t window_bytes) {
    return patient_of(source, record, window_bytes);
  };
  advice::Diagnosis diagnosis = is_array(records)
                                    ? doctor.examine(records, patient)
                                    : doctor.examine(patient(records.front(), advice::kLogWindowBytes));
  std::ranges::move(source.gaps(Topic::doctor), std::back_inserter(diagnosis.gaps));
  return diagnosis;
}

void write_diagnosis(Page& page, const advice::Diagnosis& diagnosis) {
  constexpr std::array kTones{Tone::good, Tone::doubtful, Tone::bad};  // by Health
  page.paragraph(diagnosis.summary, "", kTones.at(number(diagnosis.verdict)));
  for (const std::string& gap : diagnosis.gaps) page.paragraph(gap, "", Tone::faint);
  for (const advice::Finding& finding : diagnosis.findings) write_finding(page, finding);
}

void write_visit(Page& page, const advice::Diagnosis& diagnosis, const std::vector<HistoryRow>& records) {
  write_diagnosis(page, diagnosis);
  if (!is_array(records)) write_modules(page, records.front().job);
  if (!diagnosis.findings.empty() && !diagnosis.findings.back().command.empty()) return;
  const std::string name = name_of(records);
  page.gap();
  if (std::ranges::all_of(records,
                          [](const HistoryRow& row) { return row.job.state == JobState::pending; })) {
    page.step("To see why it waits", "allot why " + name);
  } else if (diagnosis.verdict == advice::Health::healthy) {
    page.step("To see what to ask for next time", "allot fit " + name);
  } else {
    page.step("To pack all this up for support", "allot report " + name);
  }
}

}  // namespace answers

Result<int> answer_doctor(const Question& question) {
  Page page{look_of_stdout()};
  const bool is_json = question.style == Style::json;
  if (!question.logs.empty()) {
    const auto diagnosis = answers::diagnose_logs(question);
    ALLOT_TRY(diagnosis);
    answers::write_diagnosis(page, *diagnosis);
    print(is_json ? answers::json_of("", *diagnosis, std::nullopt) : page.text());
    return 0;
  }
  const auto source = answers::open_source(question.wants_slurm);
  const auto records = answers::records_of(*source, question.subject);
  ALLOT_TRY(records);
  const auto surroundings = answers::surroundings_of(*source, *records);
  ALLOT_TRY(surroundings);
  const advice::Diagnosis diagnosis = answers::diagnose(*source, *records, *surroundings);
  answers::write_visit(page, diagnosis, *records);
  print(is_json ? answers::json_of(answers::name_of(*records), diagnosis, source->engine()) : page.text());
  return 0;
}

}  // namespace allot::cli
