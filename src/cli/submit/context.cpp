// What a job's or a step's processes inherit from the command that asks for them.
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <span>

#include "base/os/fd.h"
#include "base/text/strings.h"
#include "cli/common/console.h"
#include "cli/submit/request.h"
#include "model/limits.h"

namespace allot::cli::submit {
namespace {

using jobenv::Environment;

// How the variables begin that describe a job or a step. A new job gets its own, where they apply to it. Most
// are whole names, because users have variables of their own such as SLURM_JOB_SCRIPT.
constexpr std::string_view kOfAJob =
    "SLURM_ARRAY_JOB_ID= SLURM_ARRAY_TASK_ SLURM_CPUS_ON_NODE= SLURM_CPUS_PER_ SLURM_CPU_BIND_ "
    "SLURM_CPU_BIND=quiet,mask SLURM_GET_USER_ENV= SLURM_GPUS= SLURM_GPUS_ON_NODE= SLURM_GPUS_PER_ "
    "SLURM_GTIDS= SLURM_HET_SIZE= SLURM_JOBID= SLURM_JOB_ACCOUNT= SLURM_JOB_CPUS_PER_NODE= "
    "SLURM_JOB_DEPENDENCY= SLURM_JOB_END_TIME= SLURM_JOB_GID= SLURM_JOB_GPUS= SLURM_JOB_ID= "
    "SLURM_JOB_NAME= SLURM_JOB_NODELIST= SLURM_JOB_NUM_NODES= SLURM_JOB_PARTITION= SLURM_JOB_QOS= "
    "SLURM_JOB_LICENSES= SLURM_JOB_RESERVATION= SLURM_JOB_START_TIME= SLURM_JOB_UID= SLURM_JOB_USER= "
    "SLURM_LAUNCH_NODE_IPADDR= SLURM_LOCALID= SLURM_MEM_PER_ SLURM_NNODES= SLURM_NODEID= SLURM_NODELIST= "
    "SLURM_NODE_ALIASES= SLURM_NPROCS= SLURM_NTASKS= SLURM_NTASKS_PER_ SLURM_PROCID= SLURM_PTY_ "
    "SLURM_RESTART_COUNT= SLURM_SRUN_COMM_ SLURM_STEPID= SLURM_STEP_ SLURM_TASKS_PER_NODE= "
    "SLURM_TASK_PID= SLURM_TOPOLOGY_ADDR SLURM_TRES_PER_TASK= SLURMD_NODENAME= ";

// These pass options to srun. Outside a job they are the user's own, and stay.
constexpr std::string_view kForItsSteps =
    "SLURM_CPU_BIND= SLURM_DISTRIBUTION= SLURM_DIST_PLANESIZE= SLURM_EXPORT_ENV= SLURM_LABELIO= "
    "SLURM_OPEN_MODE= SLURM_OVERCOMMIT= SLURM_PMI SLURM_THREADS_PER_CORE= SLURM_UMASK= "
    "SLURM_UNBUFFEREDIO= SRUN_CPUS_PER_TASK= ";

// These tie a process to the MPI server of its step, and would mislead the tasks of any other.
constexpr std::string_view kOfAnMpiRank =
    "PMI_FD= PMI_JOBID= PMI_RANK= PMI_SIZE= PMIX_BFROP_BUFFER_TYPE= PMIX_GDS_MODULE= PMIX_HOSTNAME= "
    "PMIX_NAMESPACE= PMIX_RANK= PMIX_SECURITY_MODE= PMIX_SERVER_ ";

constexpr std::array kEveryLimit = {RLIMIT_AS,      RLIMIT_CORE,   RLIMIT_CPU,   RLIMIT_DATA, RLIMIT_FSIZE,
                                    RLIMIT_MEMLOCK, RLIMIT_NOFILE, RLIMIT_NPROC, RLIMIT_RSS,  RLIMIT_STACK};

bool in_a_job() { return std::getenv("SLURM_JOB_ID") != nullptr; }

bool begins_with_any(std::string_view variable, std::span<const std::string_view> beginnings) {
  return std::ranges::any_of(beginnings, [&](std::string_view each) { return variable.starts_with(each); });
}

Environment inherited(bool all, Enclosing enclosing) {
  std::vector<std::string_view> stale;
  if (enclosing == Enclosing::forget) stale = split(kOfAJob, ' ');
  if (enclosing == Enclosing::forget && in_a_job()) {
    std::ranges::copy(split(kForItsSteps, ' '), std::back_inserter(stale));
  }
  if (enclosing == Enclosing::forget ? in_a_job() : std::getenv("SLURM_STEP_ID") != nullptr) {
    std::ranges::copy(split(kOfAnMpiRank, ' '), std::back_inserter(stale));
  }
  Environment kept;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (!all && !variable.starts_with("SLURM_") && !variable.starts_with("ALLOT_SOCKET=")) continue;
    // It names the folder of that step's MPI server, which goes when the step ends.
    if (variable.starts_with("OMPI_MCA_") && variable.find("/allot-pmix.") != variable.npos) continue;
    if (!begins_with_any(variable, stale)) kept.emplace_back(variable);
  }
  return kept;
}

Result<Environment, Mistake> read_export_file(const std::string& name) {
  const auto descriptor = parse_u32(name);
  const auto text = descriptor ? read_all(static_cast<int>(*descriptor), limits::kEnvironmentBytes)
                               : read_file(name, limits::kEnvironmentBytes);
  if (!text) return mistake({"Could not open user environment file " + name, text.error().message});
  Environment variables;
  for (const std::string_view variable : split(*text, '\0')) {
    if (variable.find('=') != std::string_view::npos) variables.emplace_back(variable);
  }
  return variables;
}

Environment named_in(const Export& exports) {
  Environment variables;
  for (const std::string& item : exports.items) {
    if (item.find('=') != std::string::npos) {
      variables.push_back(item);
    } else if (const char* value = std::getenv(item.c_str())) {
      variables.push_back(item + '=' + value);
    }
  }
  return variables;
}

// Under `srun --export=ALL,A=1` the caller's own A wins, as in Slurm. A script that was submitted with that
// option passes it on to its steps, and may have changed A since.
Environment without_those_set(Environment variables, bool warn) {
  std::erase_if(variables, [&](const std::string& variable) {
    const std::string name = variable.substr(0, variable.find('='));
    const char* own = std::getenv(name.c_str());
    if (warn && own != nullptr && variable != name + '=' + own) {
      print_warning(fmt::format("--export=ALL keeps the value that {0} has; set {0} before srun instead",
                                printable(name)));
    }
    return own != nullptr;
  });
  return variables;
}

// What Slurm's commands, and not its controller, tell a new job.
Result<Environment, Mistake> from_submitter(const Options& options, bool on_login_environment) {
  const auto folder = current_folder();
  ALLOT_TRY(folder);
  Environment variables;
  const auto add = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) variables.push_back(fmt::format("{}={}", name, value));
  };
  add("SLURM_SUBMIT_DIR", *folder);
  add("SLURM_SUBMIT_HOST", this_host());
  add("SLURM_JOB_DEPENDENCY", options.deferred.dependency);
  add("SLURM_GPUS", options.deferred.gpus.text);
  add("SLURM_GPUS_PER_NODE", options.deferred.gpus_per_node.text);
  add("SLURM_GPUS_PER_SOCKET", options.deferred.gpus_per_socket.text);
  add("SLURM_GPUS_PER_TASK", options.deferred.gpus_per_task.text);
  add("SLURM_HINT", options.hint);
  add("SLURM_DISTRIBUTION", options.distribution.text);
  if (options.distribution.kind == Distribution::Kind::plane) {
    add("SLURM_DIST_PLANESIZE", std::to_string(options.distribution.plane_size));
  }
  if (options.program != Program::salloc)
    add("SLURM_PRIO_PROCESS", std::to_string(::getpriority(PRIO_PROCESS, 0)));
  if (options.program != Program::sbatch) return variables;
  if (!equals_ignoring_case(options.exports.text, "ALL")) add("SLURM_EXPORT_ENV", options.exports.text);
  if (options.open_mode_given) add("SLURM_OPEN_MODE", options.job.files.append ? "a" : "t");
  if (on_login_environment) add("SLURM_GET_USER_ENV", "1");
  return variables;
}

std::uint32_t umask_for(const Options& options) {
  if (options.umask) return *options.umask;
  // Inside a job, the variable tells of the mask that the job began with.
  const char* text = in_a_job() ? nullptr : std::getenv("SLURM_UMASK");
  if (const auto asked = parse_umask(text != nullptr ? text : "")) return *asked;
  const mode_t mask = ::umask(0);
  ::umask(mask);
  return mask;
}

std::vector<ResourceLimit> limits_for(const Options& options) {
  std::vector<ResourceLimit> chosen;
  for (const auto resource : kEveryLimit) {
    if (options.propagate && std::ranges::count(*options.propagate, resource) == 0) continue;
    if (rlimit limit{}; ::getrlimit(resource, &limit) == 0) chosen.push_back({resource, limit.rlim_cur});
  }
  return chosen;
}

Result<void, Mistake> check_size(const Environment& environment) {
  std::size_t bytes = 0;
  for (const std::string& variable : environment) bytes += variable.size() + 1;
  if (bytes <= limits::kEnvironmentBytes) return {};
  return mistake(
      {fmt::format("the environment has {} bytes, and the limit is {}", bytes, limits::kEnvironmentBytes),
       "unset large variables, or choose some with --export"});
}

}  // namespace

std::optional<std::uint32_t> parse_umask(std::string_view text) {
  std::uint32_t mask = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), mask, 8);
  if (error != std::errc{} || end != text.data() + text.size() || mask > 0777) return std::nullopt;
  return mask;
}

Result<ProcessContext, Mistake> make_process_context(const Options& options, Enclosing enclosing) {
  const Export& exports = options.exports;
  const std::string& file = options.batch.export_file;
  ProcessContext context{.umask = umask_for(options), .limits = limits_for(options)};
  context.on_login_environment = options.program == Program::sbatch &&
                                 (options.batch.get_user_env || exports.base == Export::Base::login);

  // As in Slurm, a file of variables takes the place of the caller's own.
  Environment& environment = context.environment;
  environment = inherited(exports.base == Export::Base::all && file.empty(), enclosing);
  if (!file.empty()) {
    const auto from_file = read_export_file(file);
    ALLOT_TRY(from_file);
    environment = jobenv::overlay(std::move(environment), *from_file);
  }
  Environment named = named_in(exports);
  if (options.program == Program::srun && exports.base == Export::Base::all) {
    named = without_those_set(std::move(named), !options.quiet);
  }
  environment = jobenv::overlay(std::move(environment), named);
  if (enclosing == Enclosing::forget) {
    const auto told = from_submitter(options, context.on_login_environment);
    ALLOT_TRY(told);
    environment = jobenv::overlay(std::move(environment), *told);
  }
  ALLOT_TRY(check_size(environment));
  return context;
}

}  // namespace allot::cli::submit
