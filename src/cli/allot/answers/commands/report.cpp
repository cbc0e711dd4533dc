// allot report.
#include <fmt/core.h>

#include <cerrno>

#include "advice/doctor/logs/transcript.h"
#include "advice/prose.h"
#include "advice/secrets.h"
#include "base/text/strings.h"
#include "cli/allot/answers/archive.h"
#include "cli/allot/answers/commands.h"
#include "cli/allot/answers/texts.h"
#include "cli/common/console.h"

namespace allot::cli {
namespace {

using answers::Packed;

constexpr std::size_t kWindowBytes = 128 << 10;
constexpr Look kForFiles{.width = 100};
constexpr int kMostNames = 100;

// Support will print it on a terminal.
std::string as_lines(std::string_view bytes) {
  std::string text{with_unix_line_ends(bytes)};
  std::ranges::replace(text, '\r', '\n');
  std::erase(text, '\0');
  std::string lines;
  for (std::optional<std::string_view> rest = text; rest && !rest->empty();) {
    std::string_view line;
    std::tie(line, rest) = cut(*rest, '\n');
    lines += advice::plain_text(line) + '\n';
  }
  return lines;
}

// A word that was cut in two could be half of a secret, which nothing would recognise.
std::string text_of(const advice::Log& log) {
  if (log.skipped() == 0) return as_lines(log.head + log.tail);
  const std::string_view breaks{" \n\0", 3};
  const std::string head = log.head.substr(0, log.head.find_last_of(breaks) + 1);
  const std::string tail = log.tail.substr(std::min(log.tail.size(), log.tail.find_first_of(breaks)));
  return fmt::format("{}[... {} left out ...]\n{}", as_lines(head),
                     advice::counted(log.size - head.size() - tail.size(), "byte"), as_lines(tail));
}

std::string samples_of(const HistoryRow& record) {
  const auto blank_or = [](const auto& value, const auto& show) {
    return value ? show(*value) : std::string{};
  };
  const auto seconds = [](Millis span) { return fmt::format("{:.3f}", in_seconds(span)); };
  std::string csv = "node,time_s,cpu_s,memory_bytes,read_bytes,written_bytes,gpu_busy_s,gpu_memory_bytes\n";
  for (const auto& [node, samples] : record.samples) {
    for (const Sample& each : samples) {
      csv += fmt::format(
          "{},{},{},{},{},{},{},{}\n", node, seconds(each.since_start), seconds(each.cpu), each.memory_bytes,
          each.read_bytes, each.written_bytes, blank_or(each.gpu_busy, seconds),
          blank_or(each.gpu_memory_bytes, [](std::uint64_t bytes) { return std::to_string(bytes); }));
    }
  }
  return csv;
}

// Of an array: a task that has the first finding.
const HistoryRow& example_of(const std::vector<HistoryRow>& records, const advice::Diagnosis& diagnosis) {
  if (diagnosis.findings.empty() || diagnosis.findings.front().tasks.empty()) return records.front();
  const std::uint32_t task = diagnosis.findings.front().tasks.front();
  return *std::ranges::find_if(records,
                               [&](const HistoryRow& row) { return row.job.array->tasks.contains(task); });
}

Result<std::string> answer_text(answers::Source& source, const advice::Diagnosis& diagnosis, const Job& job,
                                const std::string& name) {
  Page page{{}};
  answers::write_diagnosis(page, diagnosis);
  if (job.state != JobState::pending) return page.text();
  const auto why = answers::ask_why(source, name);
  ALLOT_TRY(why);
  page.gap();
  answers::write_why(page, why->why);
  return page.text();
}

Result<Packed> pack(answers::Source& source, const std::vector<HistoryRow>& records,
                    const advice::Surroundings& surroundings) {
  const advice::Diagnosis diagnosis = answers::diagnose(source, records, surroundings);
  const advice::Patient patient = answers::patient_of(source, example_of(records, diagnosis), kWindowBytes);
  const Job& job = patient.record->job;
  const Payload payload = surroundings.payload.value_or(Payload{});
  const advice::Censor censor{payload.context.environment,
                              payload.script + '\n' + job.request().labels.submit_line};
  Packed packed{.job = records.size() > 1 || task_count(job) > 1 ? std::to_string(number(job.submission->id))
                                                                 : advice::job_name(job)};
  const auto add = [&](std::string name, std::string about, std::string bytes) {
    packed.entries.push_back({std::move(name), std::move(about), censor(std::move(bytes))});
  };
  const auto answer = answer_text(source, diagnosis, job, packed.job);
  ALLOT_TRY(answer);
  add("diagnosis.txt", "what `allot doctor` says", *answer);
  HistoryRow record = *patient.record;
  auto submission = std::make_shared<Submission>(*job.submission);
  submission->request.labels.submit_line = censor(submission->request.labels.submit_line);
  record.job.submission = std::move(submission);
  packed.entries.push_back({"record.json", "the request, ending and steps of job " + advice::job_name(job),
                            answers::json_of(record, surroundings.site.name)});
  if (!payload.script.empty()) add("script.sh", "the script, as it was submitted", payload.script);
  if (!payload.context.environment.empty())
    packed.entries.push_back({"environment.txt", "the variables' names, and the values of the harmless ones",
                              censor.environment()});
  if (job.run && !job.run->modules.empty())
    add("modules.txt", "the modules that it had loaded", join(job.run->modules, "\n") + '\n');
  for (const advice::Log& log : patient.logs) {
    const bool is_errors = patient.logs.size() > 1 && &log == patient.logs.data();
    add(is_errors ? "stderr.log" : "stdout.log",
        (log.skipped() > 0 ? "the head and tail of " : "") + printable(log.path), text_of(log));
  }
  if (!record.samples.empty()) add("samples.csv", "CPU, memory and I/O over time", samples_of(record));
  return packed;
}

void write_contents(Page& page, const Packed& packed) {
  for (const Packed::Entry& entry : packed.entries)
    page.paragraph(entry.about, fmt::format("  {:<17}", entry.name));
  page.gap();
  page.paragraph(
      "What looks like a password, a token or a key has been left out. Look through it all the same before "
      "you send it.");
}

// An earlier report is never overwritten.
Result<> write_under_free_name(Packed& packed, const std::string& wanted) {
  const std::string folder = "allot-report-" + packed.job;
  for (int attempt = 1;; ++attempt) {
    packed.archive = !wanted.empty()
                         ? wanted
                         : fmt::format("{}{}.tar.gz", folder, attempt > 1 ? fmt::format(".{}", attempt) : "");
    const auto written = answers::write_archive(packed, folder);
    if (written) return {};
    if (written.error().system_code != EEXIST || !wanted.empty() || attempt == kMostNames)
      return fail(printable(written.error().message) + "; name another file with --output");
  }
}

}  // namespace

Result<int> write_report(const Question& question) {
  const auto source = answers::open_source(question.wants_slurm);
  const auto records = answers::records_of(*source, question.subject);
  ALLOT_TRY(records);
  const auto surroundings = answers::surroundings_of(*source, *records);
  ALLOT_TRY(surroundings);
  auto packed = pack(*source, *records, *surroundings);
  ALLOT_TRY(packed);
  Page contents{kForFiles};
  write_contents(contents, *packed);
  packed->entries.push_back({"CONTENTS.txt", "this list", contents.text()});
  ALLOT_TRY(write_under_free_name(*packed, question.archive));

  Page page{look_of_stdout()};
  page.paragraph(fmt::format("Wrote {}, on job {}. It holds:", packed->archive, packed->job), "",
                 Tone::strong);
  write_contents(page, *packed);
  if (!surroundings->site.support.empty()) page.paragraph("Support is at " + surroundings->site.support);
  page.gap();
  page.step("To read it", "tar -xzOf " + shell_word(packed->archive) + " | less");
  print(question.style == Style::json ? answers::json_of(*packed) : page.text());
  return 0;
}

}  // namespace allot::cli
