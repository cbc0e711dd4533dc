#include "cli/allot/answers/source/slurm_scripts.h"

#include <sys/stat.h>

#include <filesystem>

#include "advice/doctor/logs/log.h"
#include "advice/prose.h"
#include "base/text/strings.h"
#include "cli/allot/answers/script.h"
#include "cli/common/accounts_of_host.h"
#include "cli/sbatch/submission.h"
#include "cli/submit/request.h"
#include "jobenv/file_names.h"
#include "model/limits.h"

namespace allot::cli::answers {
namespace {

constexpr std::string_view kWrap = " --wrap";
constexpr std::size_t kMostEntriesSearched = 100'000;
constexpr Minutes kClockSlack{2};

// Slurm joins the words with spaces, and quotes none. So what is known to hold spaces is taken out first.
std::vector<submit::Word> words_of(const JobRequest& request, const std::optional<std::string>& script) {
  std::string line = request.labels.submit_line;
  if (const std::size_t at = line.find(request.name);
      request.name.find(' ') != std::string::npos && at != std::string::npos)
    line.replace(at, request.name.size(), "name");
  if (const std::size_t at = line.find(kWrap); at != std::string::npos) {
    const std::size_t body = script ? script->find("\n\n") : std::string::npos;
    const std::string_view command =
        body == std::string::npos ? "" : trim(std::string_view{*script}.substr(body));
    const std::size_t found = command.empty() ? std::string::npos : line.find(command, at + kWrap.size());
    line = line.substr(0, at) + " --wrap=true" +
           (found == std::string::npos ? "" : line.substr(found + command.size()));
  }
  std::vector<submit::Word> words;
  for (const std::string_view word : split(cut(line, ' ').second.value_or(""), ' '))
    words.push_back({std::string(word)});
  return words;
}

std::string absolute(const std::string& path, const std::string& folder) {
  return path.starts_with('/') ? path : folder + '/' + path;
}

std::optional<Instant> time_changed(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return Instant{Seconds{status.st_mtim.tv_sec}};
}

bool names(std::string_view file, const std::string& id) {
  const auto is_digit = [&](std::size_t at) {
    return at < file.size() && file[at] >= '0' && file[at] <= '9';
  };
  for (std::size_t at = file.find(id); at != std::string_view::npos; at = file.find(id, at + 1)) {
    if (!is_digit(at - 1) && !is_digit(at + id.size())) return true;
  }
  return false;
}

// "train-123.out", "job.o123", "123.err", and not "model-123.pt".
std::optional<JobFiles> search_folder(const Job& job) {
  const std::string id = advice::job_name(job);
  const Instant end = job.outcome ? job.outcome->time : wall_clock();
  JobFiles files;
  std::error_code unreadable;
  std::size_t seen = 0;
  for (std::filesystem::directory_iterator next{job.request().work_dir, unreadable};
       next != std::filesystem::directory_iterator{} && ++seen < kMostEntriesSearched;
       next.increment(unreadable)) {
    const std::string name = next->path().filename();
    const auto has = [&](const std::string& part) { return name.find(part) != std::string::npos; };
    const bool is_errors = has("err") || has(".e" + id);
    if (!names(name, id) || has("%") ||
        !(is_errors || has("out") || has("log") || has(".txt") || has(".o" + id)))
      continue;
    const auto changed = time_changed(next->path());
    if (changed > job.run->start - kClockSlack && changed < end + kClockSlack)
      (is_errors ? files.error : files.output) = name;
  }
  if (files.output.empty()) files.output = files.error;
  return files.output.empty() ? std::nullopt : std::optional{files};
}

}  // namespace

Typed read_typed(const Job& job, const std::optional<std::string>& script) {
  const JobRequest& recorded = job.request();
  Typed typed;
  if (script) typed.payload = {*script};
  const std::vector<submit::Word> words = words_of(recorded, script);
  const auto outside = sbatch::outside_options(words);
  if (recorded.kind != JobKind::batch || !outside) return typed;
  sbatch::Script read{.text = script.value_or("#!/bin/sh\n")};
  if (!outside->command.empty()) read.path = absolute(outside->command.front(), recorded.work_dir);
  const auto file = advice::read_log(read.path, limits::kScriptBytes, job.submission->owner);
  if (!script && file && file->head.starts_with("#!")) {
    read.text = file->head;
    if (file->changed < job.submission->time + Seconds{1}) typed.payload = {read.text};
  }
  submit::Options options;
  if (!sbatch::read_all_options(options, *outside, words, read)) return typed;
  options.job.work_dir.clear();  // it may have gone since, as may its --deadline
  options.job.deadline.reset();
  options.job.resources.switches.reset();
  typed.request = submit::make_job_request(options).value_or(options.job);
  // The submit line has lost its quotes, so it can be typed again only if nothing follows a script that is
  // right.
  const bool is_repeatable =
      options.command.size() == 1 && file && typed.payload && trim(file->head) == trim(typed.payload->script);
  if (!is_repeatable) typed.request->labels.command.clear();
  if (!typed.payload) return typed;
  keep_what_holds_on_slurm(options.warnings);
  typed.payload->remarks = std::move(options.warnings);
  return typed;
}

bool adopt_shape(Submission& submission, const JobRequest& typed) {
  const ResourceRequest& shape = typed.resources;
  const std::uint32_t tasks =
      shape.tasks.value_or(shape.min_nodes.value_or(1) * shape.tasks_per_node.value_or(1));
  submission.request.labels.command = typed.labels.command;
  if (std::uint64_t{tasks} * shape.cpus_per_task.value_or(1) != submission.asked.cpus) return false;
  const auto recorded_memory = submission.request.resources.memory;
  submission.request.resources = shape;
  if (!shape.memory) submission.request.resources.memory = recorded_memory;
  submission.asked.tasks = tasks;
  return true;
}

Fingerprint fingerprint_of(const JobRequest& request) {
  const std::string& line = request.labels.submit_line;
  const std::size_t command = request.kind == JobKind::batch ? std::min(line.find(kWrap), line.size()) : 0;
  const std::uint64_t print = std::hash<std::string>{}(request.work_dir + '\n' + line.substr(command));
  return {print, print};
}

std::optional<JobFiles> find_files(const Job& job, const Typed& typed, bool may_search) {
  for (const JobFiles& files : {typed.request ? typed.request->files : JobFiles{}, JobFiles{}}) {
    Submission submission = *job.submission;
    submission.request.files = files;
    Job tried = job;
    tried.submission = std::make_shared<const Submission>(std::move(submission));
    const std::string output = jobenv::batch_files(tried, user_name(job.user())).output;
    if (output == "/dev/null" || time_changed(output) > job.run->start - kClockSlack) return files;
  }
  return may_search ? search_folder(job) : std::nullopt;
}

}  // namespace allot::cli::answers
