#include "words/slurm_words.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/text/strings.h"

namespace allot {
namespace {

struct StateWords {
  SlurmState state;
  std::string_view long_name;
  std::string_view short_name;
  std::optional<JobState> ours;
};

constexpr std::array kStates = std::to_array<StateWords>({
    {SlurmState::pending, "PENDING", "PD", JobState::pending},
    {SlurmState::running, "RUNNING", "R", JobState::running},
    {SlurmState::suspended, "SUSPENDED", "S", JobState::suspended},
    {SlurmState::completed, "COMPLETED", "CD", JobState::completed},
    {SlurmState::cancelled, "CANCELLED", "CA", JobState::cancelled},
    {SlurmState::failed, "FAILED", "F", JobState::failed},
    {SlurmState::timeout, "TIMEOUT", "TO", JobState::timeout},
    {SlurmState::node_fail, "NODE_FAIL", "NF", JobState::node_fail},
    {SlurmState::preempted, "PREEMPTED", "PR", JobState::preempted},
    {SlurmState::boot_fail, "BOOT_FAIL", "BF"},
    {SlurmState::deadline, "DEADLINE", "DL", JobState::deadline},
    {SlurmState::out_of_memory, "OUT_OF_MEMORY", "OOM", JobState::out_of_memory},
    {SlurmState::completing, "COMPLETING", "CG"},
    {SlurmState::configuring, "CONFIGURING", "CF"},
    {SlurmState::resizing, "RESIZING", "RS"},
    {SlurmState::resv_del_hold, "RESV_DEL_HOLD", "RD"},
    {SlurmState::requeued, "REQUEUED", "RQ", JobState::requeued},
    {SlurmState::requeue_fed, "REQUEUE_FED", "RF"},
    {SlurmState::requeue_hold, "REQUEUE_HOLD", "RH"},
    {SlurmState::revoked, "REVOKED", "RV"},
    {SlurmState::signaling, "SIGNALING", "SI"},
    {SlurmState::special_exit, "SPECIAL_EXIT", "SE"},
    {SlurmState::stage_out, "STAGE_OUT", "SO"},
    {SlurmState::stopped, "STOPPED", "ST"},
});

static_assert([] {
  for (std::size_t i = 0; i < kStates.size(); ++i) {
    if (number(kStates[i].state) != i) return false;
  }
  return kStates.back().state == SlurmState::stopped;
}());

// 0 for no limit.
std::size_t longest_task_list() {
  static const std::size_t longest = [] {
    constexpr std::uint32_t kDefault = 64;
    const char* chosen = std::getenv("SLURM_BITSTR_LEN");
    return chosen != nullptr ? parse_u32(chosen).value_or(kDefault) : kDefault;
  }();
  return longest;
}

// Slurm writes evenly spaced tasks as "0-12:2" only if there are more than five and they span more than ten.
std::string task_list(const IndexSet& tasks) {
  const bool too_few_for_step = tasks.runs().size() == 1 && tasks.runs().front().step > 1 &&
                                (tasks.size() <= 5 || tasks.back() - tasks.front() <= 10);
  if (!too_few_for_step) return tasks.to_string();
  std::vector<std::string> words;
  for (const auto task : tasks.values()) words.push_back(std::to_string(task));
  return join(words, ",");
}

void add_tres(std::string& text, std::string_view name, std::string_view amount) {
  text.append(text.empty() ? "" : ",").append(name).append("=").append(amount);
}

void add_tres(std::string& text, std::string_view name, std::uint64_t count) {
  if (count != 0) add_tres(text, name, std::to_string(count));
}

void add_named(std::string& text, const Quantities& named, Resource::Kind kind) {
  for (const Quantity& each : named) {
    if (each.resource.kind == kind) add_tres(text, tres_name(each.resource), each.count);
  }
}

}  // namespace

SlurmState slurm_state(JobState state) {
  const auto* words =
      std::find_if(kStates.begin(), kStates.end(), [&](const StateWords& row) { return row.ours == state; });
  // A state from a newer daemon is one of the ways to end.
  return words != kStates.end() ? words->state : SlurmState::failed;
}

SlurmState queue_state(const Job& job) {
  if (job.configuring()) return SlurmState::configuring;
  return job.completing() ? SlurmState::completing : slurm_state(job.state);
}

std::optional<JobState> job_state(SlurmState state) { return kStates[number(state)].ours; }
std::string_view long_name(SlurmState state) { return kStates[number(state)].long_name; }
std::string_view short_name(SlurmState state) { return kStates[number(state)].short_name; }

std::optional<SlurmState> parse_state(std::string_view text) {
  for (const StateWords& row : kStates) {
    if (equals_ignoring_case(text, row.long_name) || equals_ignoring_case(text, row.short_name))
      return row.state;
  }
  return std::nullopt;
}

std::string all_state_names() {
  std::string text;
  for (const StateWords& row : kStates) text.append(text.empty() ? "" : ",").append(row.long_name);
  return text;
}

std::string tasks_text(const ArrayPart& array) {
  std::string text = task_list(array.tasks);
  if (!array.grouped) return text;
  constexpr std::string_view kMore = "...";
  if (const std::size_t longest = longest_task_list(); longest > kMore.size()) {
    if (text.size() > longest - kMore.size()) text = text.substr(0, longest - kMore.size() - 1).append(kMore);
  }
  if (array.throttle != 0) text += '%' + std::to_string(array.throttle);
  return text;
}

std::string job_id_text(const Job& job) {
  if (!job.array) return std::to_string(number(job.id));
  const std::string prefix = std::to_string(number(job.submission->id)) + '_';
  return job.array->grouped ? prefix + '[' + tasks_text(*job.array) + ']' : prefix + tasks_text(*job.array);
}

std::string step_text(StepId step) { return step == StepId::batch ? "batch" : std::to_string(number(step)); }

std::string step_id_text(const Job& job, StepId step) { return job_id_text(job) + '.' + step_text(step); }

Totals job_totals(const Job& job) {
  if (!job.run) return job.submission->asked;
  Totals held = totals(job.run->placement);
  held.billing = job.run->billing;
  return held;
}

Quantities named_resources(const JobRequest& request, const Totals& totals) {
  Quantities list =
      request.licences.empty() ? Quantities{} : parse_licences(request.licences).value_or(Quantities{});
  const auto& gpus = request.resources.gpus;
  if (gpus && !gpus->model.empty()) set_count(list, {Resource::Kind::gpu, gpus->model}, totals.gpus);
  return list;
}

std::string partition_text(const Job& job) {
  return job.run ? job.run->partition : join(job.request().partitions, ",");
}

std::string queue_tres(const Totals& totals, std::string_view memory, const Quantities& named) {
  std::string text;
  add_tres(text, "cpu", totals.cpus);
  if (totals.memory_mib != 0) add_tres(text, "mem", memory);
  add_tres(text, "node", totals.nodes);
  add_tres(text, "billing", totals.billing.value_or(totals.cpus));
  add_tres(text, "gres/gpu", totals.gpus);
  add_named(text, named, Resource::Kind::gpu);
  add_named(text, named, Resource::Kind::licence);
  return text;
}

std::string accounting_tres(const Totals& totals, std::string_view memory, bool billed,
                            const Quantities& named) {
  std::string text;
  if (billed) add_tres(text, "billing", totals.billing.value_or(totals.cpus));
  add_tres(text, "cpu", totals.cpus);
  add_named(text, named, Resource::Kind::gpu);
  add_tres(text, "gres/gpu", totals.gpus);
  add_named(text, named, Resource::Kind::licence);
  if (totals.memory_mib != 0) add_tres(text, "mem", memory);
  add_tres(text, "node", totals.nodes);
  return text;
}

std::string exit_text(ExitStatus exit) {
  return std::to_string(exit.code) + ':' + std::to_string(exit.signal);
}

}  // namespace allot
