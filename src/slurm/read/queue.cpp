#include "slurm/read/queue.h"

#include <array>

#include "base/text/strings.h"
#include "slurm/read/cells.h"
#include "slurm/read/endings.h"
#include "words/job_spelling.h"
#include "words/slurm_words.h"

namespace allot::slurm {
namespace {

// Those from WorkDir on are not asked of the whole queue, where each field costs the user's time.
constexpr auto kFields = std::to_array<std::string_view>(
    {"JobID",         "ArrayJobID",   "ArrayTaskID",   "HetJobID",     "UserID",        "UserName",
     "Name",          "State",        "Reason",        "Partition",    "Account",       "QOS",
     "Reservation",   "PriorityLong", "SubmitTime",    "EligibleTime", "StartTime",     "TimeLimit",
     "MaxNodes",      "NumTasks",     "cpus-per-task", "ntpernode",    "MinMemory",     "tres-alloc",
     "tres-per-node", "tres-per-job", "tres-per-task", "mem-per-tres", "OverSubscribe", "Exclusive",
     "Feature",       "ReqNodes",     "NodeList",      "Dependency",   "Licenses",      "WorkDir",
     "StdOut",        "StdErr",       "Command",       "GroupID",      "BatchFlag",     "EndTime",
     "exit_code",     "RestartCnt",   "TimeUsed"});
constexpr std::size_t kQueueFields = std::ranges::find(kFields, "WorkDir") - kFields.begin();
// Releases that lack it print an empty field, and complain.
constexpr std::string_view kNewerField = "Exclusive";

using Fields = Row<kFields>;

Query query_of(std::vector<std::string> options, std::size_t fields) {
  options.insert(options.begin(), {"squeue", "--all", "--noheader", "--noconvert",
                                   "--Format=" + marked_format(std::span{kFields}.first(fields))});
  return {std::move(options)};
}

Cause cause_of(std::string_view reason) {
  constexpr auto kCauses = std::to_array<std::pair<std::string_view, Cause>>({
      {"None", Cause::priority},
      {"Priority", Cause::priority},
      {"SchedDefer", Cause::priority},
      {"Resources", Cause::resources},
      {"ReqNodeNotAvail", Cause::resources},
      {"Nodes required", Cause::resources},
      {"Licenses", Cause::resources},
      {"DependencyNeverSatisfied", Cause::dependency_failed},
      {"Dependency", Cause::dependency},
      {"BeginTime", Cause::begin_time},
      {"JobHeldUser", Cause::held_by_user},
      {"JobHeldAdmin", Cause::held_by_admin},
      {"JobArrayTaskLimit", Cause::array_throttle},
  });
  const auto* found =
      std::ranges::find_if(kCauses, [&](const auto& each) { return reason.starts_with(each.first); });
  if (found != kCauses.end()) return found->second;
  return reason == "Reservation" ? Cause::resources : Cause::policy_limit;
}

// "gres:gpu:a100:2" in 22.05, and "gres/gpu:a100:2" or "cpu=2,gres/gpu:a100=2" since.
void read_gres(Listed& listed, ResourceRequest& resources, Cell cell, GpuRequest::Per per) {
  for (const std::string_view item : split(cell.word(), ',')) {
    if (item.starts_with("cpu") || item.starts_with("license")) continue;
    std::string spelt{item};
    std::ranges::replace(spelt, '=', ':');
    const auto gpus = parse_gres(spelt);
    if (gpus && gpus->count == 0) continue;
    if (!gpus || resources.gpus) listed.oddity = "its request for " + printable(item);
    if (gpus && !resources.gpus) resources.gpus = {per, gpus->count, gpus->model};
  }
}

MemoryRequest memory_of(const Fields& row, const Totals& asked, Values& values) {
  using Per = MemoryRequest::Per;
  if (const auto each = row["mem-per-tres"].word(); !each.empty())
    return {Per::gpu, values.amount({"mem-per-tres", each.substr(each.find_last_of(":=") + 1)}, 'M')};
  const std::uint64_t least = values.amount(row["MinMemory"], 'M');
  return {least > 0 && asked.memory_mib > (least + 1) * asked.nodes ? Per::cpu : Per::node, least};
}

void read_resources(Listed& listed, Submission& submission, const Fields& row, Values& values) {
  ResourceRequest& resources = submission.request.resources;
  Totals& asked = submission.asked;
  asked = values.totals(row["tres-alloc"]);
  asked.nodes = std::max(1U, asked.nodes);
  resources.cpus_per_task = values.count(row["cpus-per-task"]);
  resources.tasks_per_node = values.count(row["ntpernode"]);
  resources.min_nodes = asked.nodes;
  resources.max_nodes = std::max(asked.nodes, values.count(row["MaxNodes"]).value_or(0));
  asked.tasks = std::max(asked.nodes, values.count(row["NumTasks"]).value_or(0));
  if (!resources.tasks_per_node || asked.tasks > asked.nodes * *resources.tasks_per_node)
    resources.tasks = asked.tasks;
  resources.memory = memory_of(row, asked, values);
  const std::string_view exclusive = row["Exclusive"].text;
  resources.exclusive = exclusive.empty() ? row["OverSubscribe"].text == "NO" : exclusive == "NODE";
  for (const std::string_view sharing : {exclusive, row["OverSubscribe"].text}) {
    if (sharing == "USER" || sharing == "MCS" || sharing == "TOPO")
      listed.oddity = "its --exclusive=" + to_lower(sharing);
  }
  resources.constraint = row["Feature"].word();
  resources.required_nodes = values.hosts(row["ReqNodes"]);
  read_gres(listed, resources, row["tres-per-node"], GpuRequest::Per::node);
  read_gres(listed, resources, row["tres-per-task"], GpuRequest::Per::task);
  read_gres(listed, resources, row["tres-per-job"], GpuRequest::Per::job);
  // Slurm counts them only if the site has told it to.
  if (const auto& gpus = resources.gpus; gpus && asked.gpus == 0) {
    const std::uint32_t units = gpus->per == GpuRequest::Per::task ? asked.tasks : asked.nodes;
    asked.gpus = gpus->count * (gpus->per == GpuRequest::Per::job ? 1 : units);
  }
}

void read_files(JobRequest& request, const Fields& row) {
  request.kind = row["BatchFlag"].text == "0" ? JobKind::attended : JobKind::batch;
  request.work_dir = row["WorkDir"].word().empty() ? "/" : row["WorkDir"].text;
  request.labels.command = row["Command"].word();
  request.files = {.output = std::string(row["StdOut"].word()), .error = std::string(row["StdErr"].word())};
  // 22.05 prints this where the job has no --output, also for an array's task, whose file has another name.
  const std::string usual = request.work_dir + "/slurm-" + std::string(row["JobID"].text) + ".out";
  for (std::string* file : {&request.files.output, &request.files.error}) {
    if (*file == usual) file->clear();
  }
}

Submission submission_of(Listed& listed, const Fields& row, Values& values) {
  Submission submission{.id = JobId{values.required_count(row["ArrayJobID"])},
                        .owner = {UserId{values.required_count(row["UserID"])},
                                  GroupId{parse_u32(row["GroupID"].text).value_or(UINT32_MAX)}},
                        .time = values.instant(row["SubmitTime"]).value_or(Instant{})};
  JobRequest& request = submission.request;
  request.name = row["Name"].text;
  for (const std::string_view name : split(row["Partition"].word(), ','))
    request.partitions.emplace_back(name);
  if (request.partitions.empty()) request.partitions.emplace_back();
  request.account = row["Account"].word();
  request.qos = row["QOS"].word();
  request.reservation = row["Reservation"].word();
  request.licences = row["Licenses"].word();
  request.time_limit = values.time_limit(row["TimeLimit"]);
  request.priority = std::max(1U, values.required_count(row["PriorityLong"]));
  read_files(request, row);
  read_resources(listed, submission, row, values);
  listed.is_part = !row["HetJobID"].word().empty();
  if (listed.is_part) listed.oddity = "the other parts of its heterogeneous job";
  return submission;
}

void read_wait(Listed& listed, Submission& submission, const Fields& row, Values& values) {
  Job& job = listed.job;
  const Cause cause = cause_of(listed.reason);
  job.wait = {cause, cause == Cause::dependency_failed ? Outlook::never : Outlook::not_now};
  if (cause == Cause::held_by_user) job.hold = Hold::user;
  if (cause == Cause::held_by_admin) job.hold = Hold::admin;
  listed.expected_start = values.instant(row["StartTime"]);
  if (job.eligible > submission.time) submission.request.begin = job.eligible;
  const std::string_view conditions = row["Dependency"].word();
  auto dependency = parse_dependency(conditions);
  if (!dependency) listed.oddity = "its --dependency=" + printable(conditions);
  job.awaited = std::move(dependency).value_or(Dependency{});
  for (Condition& each : job.awaited.conditions) {
    const std::string term = format_dependency({{each}}, DependencyStyle::as_typed);
    each.failed = conditions.find(term + "(failed)") != std::string_view::npos ||
                  conditions.find(term + "_*(failed)") != std::string_view::npos;
  }
  submission.request.dependency = job.awaited;
}

// Slurm has more states than allot, and adds new ones.
JobState state_of(const Fields& row, Values& values) {
  const std::string_view name = row["State"].text;
  const auto is_capital = [](char c) { return (c >= 'A' && c <= 'Z') || c == '_'; };
  if (name.empty() || !std::ranges::all_of(name, is_capital)) values.reject(row["State"]);
  if (name == "COMPLETING") return JobState::completed;
  if (const auto state = ending_named(name); state && *state != JobState::requeued) return *state;
  if (name == "SUSPENDED") return JobState::suspended;
  return row["NodeList"].word().empty() ? JobState::pending : JobState::running;
}

void read_run(Job& job, const Submission& submission, const Fields& row, Values& values, Instant now) {
  const auto nodes = values.hosts(row["NodeList"]);
  if (!nodes.empty()) {
    job.run = Run{.start = values.instant(row["StartTime"]).value_or(now),
                  .partition = submission.request.partitions.front(),
                  .placement = spread(submission.asked, nodes),
                  .time_limit = submission.request.time_limit,
                  .billing = submission.asked.billing};
    if (!is_over(job.state) || row["State"].text == "COMPLETING") job.run->busy_nodes = nodes;
    if (job.state == JobState::suspended) job.run->suspended_at = now;
  }
  if (is_over(job.state)) {
    end_job(job, std::min(now, values.instant(row["EndTime"]).value_or(now)), values.exit(row["exit_code"]));
  } else if (!job.run) {
    values.reject(row["NodeList"]);
  }
}

Listed listed_of(const Fields& row, Values& values, Instant now) {
  Listed listed{.job = {.id = JobId{values.required_count(row["JobID"])},
                        .attempt = values.count(row["RestartCnt"]).value_or(0),
                        .state = state_of(row, values),
                        .eligible = values.instant(row["EligibleTime"])},
                .owner = std::string(row["UserName"].text),
                .reason = std::string(row["Reason"].text)};
  Job& job = listed.job;
  Submission submission = submission_of(listed, row, values);
  job.priority = *submission.request.priority;
  if (!row["ArrayTaskID"].word().empty()) make_task(job, submission, row["ArrayTaskID"], values);
  if (job.state == JobState::pending) {
    read_wait(listed, submission, row, values);
  } else {
    read_run(job, submission, row, values, now);
    if (!row["TimeUsed"].text.empty())
      set_time_run(job, std::chrono::floor<Seconds>(values.duration(row["TimeUsed"])), now);
  }
  job.submission = std::make_shared<const Submission>(std::move(submission));
  return listed;
}

Result<> check_complaints(const Output& output) {
  for (const std::string_view line : split(output.errors, '\n')) {
    if (line.find("format specification") != std::string_view::npos && !line.ends_with(kNewerField))
      return unreadable(output.command, "a complaint", line);
  }
  return {};
}

}  // namespace

Query queue_query() { return query_of({}, kQueueFields); }

Query job_query(JobId id) {
  return query_of({"--states=all", "--jobs=" + std::to_string(number(id))}, kFields.size());
}

Query user_query(UserId user) {
  return query_of({"--states=all", "--user=" + std::to_string(number(user))}, kFields.size());
}

Result<std::vector<Listed>> read_queue(const Result<Output>& output, Scope scope) {
  if (!output && output.error().message.ends_with("Invalid job id specified")) return {};
  ALLOT_TRY(output);
  ALLOT_TRY(check_complaints(*output));
  const auto table = Table::of(*output, scope == Scope::queue ? kQueueFields : kFields.size());
  ALLOT_TRY(table);
  Values values{output->command};
  std::vector<Listed> jobs;
  jobs.reserve(table->size());
  for (std::size_t at = 0; at < table->size(); ++at)
    jobs.push_back(listed_of(Fields{(*table)[at]}, values, output->taken));
  ALLOT_TRY(values.verdict());
  const auto id_of = [](const Listed& each) { return each.job.id; };
  std::ranges::sort(jobs, {}, id_of);
  // A job that waits in several partitions may have a row for each.
  jobs.erase(std::ranges::unique(jobs, {}, id_of).begin(), jobs.end());
  return jobs;
}

}  // namespace allot::slurm
