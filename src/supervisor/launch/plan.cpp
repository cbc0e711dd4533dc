#include "supervisor/launch/plan.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/check.h"
#include "jobenv/file_names.h"
#include "jobenv/variables.h"
#include "supervisor/launch/user.h"
#include "wire/places.h"

namespace allot::supervisor {
namespace {

Plan plan_of(const host::Assignment& assignment, session::StartTasks start) {
  return {.owner = assignment.launch.job.submission->owner,
          .node = assignment.node,
          .commands_dir = assignment.commands_dir,
          .start = std::move(start),
          .site_variables = assignment.launch.variables,
          .forced_variables = {fmt::format("{}={}", wire::kSocketVariable, assignment.socket)}};
}

Result<> write_script(const std::string& path, std::string_view text, const Identity& owner) {
  const Fd file{::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)};
  if (!file || ::fchmod(file.get(), 0500) != 0 || !write_all(file.get(), text)) return fail_errno(path);
  return show_to(owner, file.get());
}

// Open MPI takes a process that has one of these for a task of srun's.
bool belongs_to_a_step(const std::string& variable) {
  return variable.starts_with("SLURM_STEP_") || variable.starts_with("SLURM_STEPID=");
}

}  // namespace

IndexSet os_cpus_of(const host::Assignment& assignment, const IndexSet& cpus) {
  std::vector<std::uint32_t> numbers;
  for (std::uint32_t cpu = 0; cpu < assignment.os_cpus.size(); ++cpu) {
    if (cpus.contains(cpu)) numbers.push_back(assignment.os_cpus[cpu]);
  }
  return IndexSet::of(std::move(numbers));
}

Result<Plan> plan_batch(const host::Assignment& assignment, const host::RunFolder& folder) {
  const Job& job = assignment.launch.job;
  ALLOT_CHECK(assignment.launch.payload != nullptr);
  const Payload& payload = *assignment.launch.payload;
  ALLOT_TRY(write_script(folder.script(), payload.script, job.submission->owner));

  const std::string user = account_of(job.user()).name;
  const JobFiles files = jobenv::batch_files(job, user);
  const auto file = [](const std::string& path) { return session::Route{session::Route::Kind::file, path}; };
  session::StartTasks start{.step = StepId::batch,
                            .command = {folder.script()},
                            .context = payload.context,
                            .work_dir = job.request().work_dir,
                            .append = files.append};
  start.command.insert(start.command.end(), payload.arguments.begin(), payload.arguments.end());
  std::erase_if(start.context.environment, belongs_to_a_step);
  start.tasks.push_back({.environment = jobenv::batch_variables(job, assignment.launch.cluster, user),
                         .input = file(files.input),
                         .output = file(files.output),
                         .error = file(files.error),
                         .cpus = os_cpus_of(assignment, job.run->placement.front().cpus)});
  return plan_of(assignment, std::move(start));
}

Result<Plan> plan_step(const host::Assignment& assignment, const Share& granted, session::StartTasks start) {
  if (start.tasks.empty() || start.tasks.size() > granted.tasks) {
    return fail(fmt::format("the step has {} tasks on {}, and not {}", granted.tasks, assignment.node,
                            start.tasks.size()));
  }
  for (session::Task& task : start.tasks) {
    if (task.command.empty() && start.command.empty())
      return fail(fmt::format("task {} has no command", task.rank));
    const IndexSet own = task.cpus.intersection(granted.cpus);
    task.cpus = os_cpus_of(assignment, own.empty() ? granted.cpus : own);
  }
  return plan_of(assignment, std::move(start));
}

}  // namespace allot::supervisor
