#include "slurm/read/history.h"

#include <fmt/core.h>

#include <array>

#include "base/text/printed.h"
#include "base/text/strings.h"
#include "slurm/read/cells.h"
#include "slurm/read/endings.h"

namespace allot::slurm {
namespace {

// 22.05 lacks the last two.
constexpr auto kFields = std::to_array<std::string_view>({"JobID",
                                                          "JobIDRaw",
                                                          "JobName",
                                                          "UID",
                                                          "GID",
                                                          "User",
                                                          "Account",
                                                          "QOS",
                                                          "Partition",
                                                          "State",
                                                          "ExitCode",
                                                          "DerivedExitCode",
                                                          "Reason",
                                                          "Submit",
                                                          "Eligible",
                                                          "Start",
                                                          "End",
                                                          "ElapsedRaw",
                                                          "TimelimitRaw",
                                                          "ReqTRES",
                                                          "AllocTRES",
                                                          "NodeList",
                                                          "NTasks",
                                                          "UserCPU",
                                                          "SystemCPU",
                                                          "MaxRSS",
                                                          "MaxRSSNode",
                                                          "TRESUsageInTot",
                                                          "TRESUsageOutTot",
                                                          "Constraints",
                                                          "Reservation",
                                                          "WorkDir",
                                                          "SubmitLine",
                                                          "StdOut",
                                                          "StdErr"});
constexpr std::size_t kOldFields = kFields.size() - 2;

using Fields = Row<kFields>;

std::size_t fields_known() {
  const auto help = ask({{"sacct", "--helpformat"}}, Freshness::recent);
  return help && help->text.find("StdOut") != std::string::npos ? kFields.size() : kOldFields;
}

// From now, since sacct reads a date in the local zone, which has an hour twice each autumn.
std::string relative(Instant time) {
  return fmt::format("now-{}",
                     std::max(Seconds{0}, std::chrono::floor<Seconds>(wall_clock() - time)).count());
}

Query query_of(const HistoryFilter& filter, std::size_t fields) {
  Query query{{"sacct", "--noheader", "--noconvert", "--parsable", "--duplicates",
               "--delimiter=" + std::string(kMark),
               "--format=" + join({kFields.begin(), kFields.begin() + fields}, ",")}};
  const auto add = [&](std::string word) { query.words.push_back(std::move(word)); };
  if (!filter.with_steps) add("--allocations");
  add(filter.user && !filter.job ? fmt::format("--uid={}", number(*filter.user)) : "--allusers");
  if (filter.job) {
    add(fmt::format("--jobs={}", number(*filter.job)));
    return query;
  }
  add("--starttime=" + relative(filter.window.start));
  add("--endtime=" + relative(filter.window.end));
  // sacct takes a list, and strips quotes.
  const bool is_plain =
      printable(filter.name) == filter.name && filter.name.find_first_of(",'\" ") == std::string::npos;
  if (!filter.name.empty() && is_plain) add("--name=" + filter.name);
  return query;
}

Submission submission_of(const Fields& row, Values& values) {
  const std::string_view shown = row["JobID"].text;
  const bool is_task = shown.find('_') != std::string_view::npos;
  Submission submission{
      .id = JobId{values.required_count(is_task ? Cell{"JobID", cut(shown, '_').first} : row["JobIDRaw"])},
      .owner = {UserId{values.required_count(row["UID"])}, GroupId{values.required_count(row["GID"])}},
      .time = values.instant(row["Submit"]).value_or(Instant{}),
      .asked = values.totals(row["ReqTRES"])};
  Totals& asked = submission.asked;
  asked.tasks = asked.nodes = std::max(1U, asked.nodes);
  JobRequest& request = submission.request;
  request.name = row["JobName"].text;
  for (const std::string_view name : split(row["Partition"].text, ',')) request.partitions.emplace_back(name);
  if (request.partitions.empty()) request.partitions.emplace_back();
  request.account = row["Account"].word();
  request.qos = row["QOS"].word();
  request.reservation = row["Reservation"].word();
  request.time_limit = values.time_limit(row["TimelimitRaw"]);
  request.work_dir = row["WorkDir"].text;
  request.files = {.output = std::string(row["StdOut"].text), .error = std::string(row["StdErr"].text)};
  request.labels.submit_line = row["SubmitLine"].text;
  const std::string_view program = cut(row["SubmitLine"].text, ' ').first;
  if (program.ends_with("srun") || program.ends_with("salloc")) request.kind = JobKind::attended;
  ResourceRequest& resources = request.resources;
  resources.constraint = row["Constraints"].word();
  resources.min_nodes = asked.nodes;
  resources.min_cpus_per_node = std::max(1U, (asked.cpus + asked.nodes - 1) / asked.nodes);
  resources.memory = {MemoryRequest::Per::node, asked.memory_mib / asked.nodes};
  if (asked.gpus > 0) resources.gpus = {GpuRequest::Per::job, asked.gpus};
  return submission;
}

void read_state(Job& job, const Fields& row, Values& values) {
  const std::string_view name = row["State"].text;
  const auto ending = name == "RESIZING" ? JobState::requeued : ending_named(name);
  if (!ending) {
    if (name != "PENDING" && name != "RUNNING" && name != "SUSPENDED" && name != "REVOKED")
      values.reject(row["State"]);
    job.state = job.run ? JobState::running : JobState::pending;
    if (job.run && name == "SUSPENDED") job.state = JobState::suspended;
    if (job.run) job.run->busy_nodes = node_names(job.run->placement);
    return;
  }
  job.state = *ending;
  end_job(job, values.instant(row["End"]).value_or(Instant{}), values.exit(row["ExitCode"]));
  job.outcome->derived = values.exit(row["DerivedExitCode"]);
  if (const auto by = parse_u32(name.substr(name.rfind(' ') + 1))) job.outcome->stopped_by = UserId{*by};
  if (row["Reason"].text == "DependencyNeverSatisfied" && !job.run) job.wait = {Cause::dependency_failed};
}

bool is_part(const Fields& row) { return row["JobID"].text.find('+') != std::string_view::npos; }

Usage cpu_time_of(const Fields& row, Values& values) {
  return {values.duration(row["UserCPU"]), values.duration(row["SystemCPU"])};
}

Job job_of(const Fields& row, Values& values, Instant now) {
  Job job{.id = JobId{values.required_count(row["JobIDRaw"])}, .eligible = values.instant(row["Eligible"])};
  Submission submission = submission_of(row, values);
  if (const auto tasks = cut(row["JobID"].text, '_').second)
    make_task(job, submission, {"JobID", *tasks}, values);
  const auto nodes = values.hosts(row["NodeList"]);
  if (const auto start = values.instant(row["Start"]); start && !nodes.empty()) {
    Totals held = values.totals(row["AllocTRES"]);
    if (is_part(row) && held.billing == 0) held.billing = submission.asked.billing;  // 26.05 records none
    job.run = Run{.start = *start,
                  .partition = submission.request.partitions.front(),
                  .placement = spread(held, nodes),
                  .time_limit = submission.request.time_limit,
                  .usage = cpu_time_of(row, values),
                  .billing = held.billing};
  }
  job.submission = std::make_shared<const Submission>(std::move(submission));
  read_state(job, row, values);
  const auto longest_s = static_cast<std::uint64_t>(Seconds{kLongestDuration}.count());
  set_time_run(job, Seconds{std::min(values.amount(row["ElapsedRaw"]), longest_s)}, now);
  return job;
}

// Nothing for `extern` and `interactive`, which the job's script did not start.
std::optional<StepId> step_named(std::string_view name) {
  if (name == "batch") return StepId::batch;
  const auto counted = parse_u32(cut(name, '+').first);
  return counted ? std::optional{StepId{*counted}} : std::nullopt;
}

Step step_of(const Job& job, StepId id, const Fields& row, Values& values) {
  Totals held = values.totals(row["AllocTRES"]);
  held.tasks = values.count(row["NTasks"]).value_or(1);
  held.memory_mib = 0;  // sacct does not say whether it was the step's own or the job's
  auto nodes = values.hosts(row["NodeList"]);
  if (nodes.empty()) nodes = {job.run->placement.front().node};
  Step step{.run = job.run_id(),
            .id = id,
            .name = std::string(row["JobName"].text),
            .state = ending_named(row["State"].text).value_or(JobState::running),
            .start = values.instant(row["Start"]).value_or(job.run->start),
            .end = values.instant(row["End"]),
            .placement = spread(held, nodes),
            .exit = values.exit(row["ExitCode"]),
            .usage = cpu_time_of(row, values),
            .peak_node = std::string(row["MaxRSSNode"].word())};
  const auto total = [&](Cell list, const char* name) {
    return values.amount({list.name, in_tres(list.text, name)});
  };
  const std::uint64_t largest_task = values.amount(row["MaxRSS"]);
  const std::uint64_t if_all_alike = largest_task * step.placement.front().tasks;
  const std::uint64_t of_all_tasks = total(row["TRESUsageInTot"], "mem");
  step.usage.peak_memory_bytes =
      of_all_tasks >= largest_task ? std::min(if_all_alike, of_all_tasks) : if_all_alike;
  step.usage.read_bytes = total(row["TRESUsageInTot"], "fs/disk");
  step.usage.written_bytes = total(row["TRESUsageOutTot"], "fs/disk");
  return step;
}

// Steps that run at once on a node add up, as the script's own processes do with any step.
std::uint64_t peak_on_fullest_node(const std::vector<Step>& steps) {
  struct Change {
    std::string_view node;
    Millis time;
    std::int64_t bytes = 0;
  };
  std::vector<Change> changes;
  for (const Step& step : steps) {
    const auto bytes = static_cast<std::int64_t>(step.usage.peak_memory_bytes);
    const Instant end = std::max(step.end.value_or(Instant::max()), step.start + Millis{1});
    for (const Share& share : step.placement) {
      changes.push_back({share.node, step.start.time_since_epoch(), bytes});
      changes.push_back({share.node, end.time_since_epoch(), -bytes});
    }
  }
  std::ranges::sort(changes, {},
                    [](const Change& each) { return std::tie(each.node, each.time, each.bytes); });
  std::int64_t held = 0;
  std::int64_t peak = 0;
  for (const Change& change : changes) peak = std::max(peak, held += change.bytes);
  return static_cast<std::uint64_t>(peak);
}

void sum_up_steps(HistoryRow& record) {
  if (!record.job.run) return;
  Run& run = *record.job.run;
  run.usage.peak_memory_bytes = peak_on_fullest_node(record.steps);
  for (const Step& step : record.steps) {
    run.usage.read_bytes += step.usage.read_bytes;
    run.usage.written_bytes += step.usage.written_bytes;
    run.step_out_of_memory = run.step_out_of_memory || step.state == JobState::out_of_memory;
  }
}

// Slurm's ids come round again, so an earlier row is an attempt only if it went back to the queue.
void number_attempts(std::vector<Accounted>& rows) {
  std::ranges::stable_sort(rows, {}, [](const Accounted& row) {
    return std::pair{row.record.job.id, row.record.job.submission->time};
  });
  std::vector<Accounted> kept;
  for (Accounted& row : rows) {
    Job& job = row.record.job;
    const auto is_same_id = [&] { return !kept.empty() && kept.back().record.job.id == job.id; };
    if (is_same_id()) {
      const Job& before = kept.back().record.job;
      const bool went_back = before.state == JobState::requeued || before.state == JobState::preempted ||
                             before.state == JobState::node_fail;
      job.attempt = went_back && before.user() == job.user() ? before.attempt + 1 : 0;
    }
    while (job.attempt == 0 && is_same_id()) kept.pop_back();
    kept.push_back(std::move(row));
  }
  rows = std::move(kept);
}

}  // namespace

Result<std::vector<Accounted>> read_history(const HistoryFilter& filter) {
  const std::size_t fields = fields_known();
  const auto output = ask(query_of(filter, fields), Freshness::live);
  ALLOT_TRY(output);
  return read_accounted(*output, fields > kOldFields);
}

Result<std::vector<Accounted>> read_accounted(const Output& output, bool names_files) {
  const auto table = Table::of(output, names_files ? kFields.size() : kOldFields);
  ALLOT_TRY(table);
  Values values{output.command};
  std::vector<Accounted> rows;
  for (std::size_t at = 0; at < table->size(); ++at) {
    const Fields row{(*table)[at]};
    const auto step = cut(row["JobIDRaw"].text, '.').second;
    if (!step)
      rows.push_back({{job_of(row, values, output.taken)},
                      std::string(row["User"].text),
                      names_files,
                      row["Partition"].text.empty() && row["ReqTRES"].text.empty(),
                      is_part(row)});
    const auto id = step ? step_named(*step) : std::nullopt;
    if (!id || rows.empty() || !rows.back().record.job.run) continue;
    HistoryRow& record = rows.back().record;
    record.steps.push_back(step_of(record.job, *id, row, values));
  }
  ALLOT_TRY(values.verdict());
  for (Accounted& row : rows) sum_up_steps(row.record);
  number_attempts(rows);
  return rows;
}

std::optional<std::string> script_from_controller(JobId id) {
  auto output =
      ask({{"scontrol", "write", "batch_script", std::to_string(number(id)), "-"}}, Freshness::live);
  if (!output || !output->text.starts_with("#!")) return std::nullopt;
  return std::move(output->text);
}

std::optional<std::string> script_from_database(JobId id) {
  const auto output =
      ask({{"sacct", "--batch-script", fmt::format("--jobs={}", number(id))}}, Freshness::live);
  // Each script follows a heading, and an array has one for each task.
  const std::size_t start = output ? output->text.find("\n#!") : std::string::npos;
  if (start == std::string::npos) return std::nullopt;
  return output->text.substr(start + 1, output->text.find("\nBatch Script for ", start) - start);
}

}  // namespace allot::slurm
