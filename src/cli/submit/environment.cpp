// The variables that stand in for options.
#include <fmt/core.h>

#include <array>
#include <cstdlib>

#include "base/check.h"
#include "base/text/strings.h"
#include "cli/submit/reading.h"
#include "cli/submit/table/table.h"

namespace allot::cli::submit {
namespace {

struct Variable {
  Programs programs;
  std::string_view name;  // one that begins with '_' follows the program's prefix
  std::string_view option;
};

// Where two stand for one option, the later wins. Those of options with no effect are not read.
constexpr auto kVariables = std::to_array<Variable>({
    {kAll, "SLURM_CLUSTERS", "clusters"},
    {kAll, "SLURM_HINT", "hint"},
    {kAll, "_ACCOUNT", "account"},
    {kAll, "_BURST_BUFFER", "bb"},
    {kAll, "_CONSTRAINT", "constraint"},
    {kAll, "_CPUS_PER_GPU", "cpus-per-gpu"},
    {kAll, "_DEBUG", "verbose"},
    {kAll, "_EXCLUSIVE", "exclusive"},
    {kAll, "_GPUS", "gpus"},
    {kAll, "_GPUS_PER_NODE", "gpus-per-node"},
    {kAll, "_GPUS_PER_SOCKET", "gpus-per-socket"},
    {kAll, "_GPUS_PER_TASK", "gpus-per-task"},
    {kAll, "_GRES", "gres"},
    {kAll, "_MEM_PER_CPU", "mem-per-cpu"},
    {kAll, "_MEM_PER_GPU", "mem-per-gpu"},
    {kAll, "_MEM_PER_NODE", "mem"},
    {kAll, "_OVERCOMMIT", "overcommit"},
    {kAll, "_PARTITION", "partition"},
    {kAll, "_QOS", "qos"},
    {kAll, "_REQ_SWITCH", "switches"},
    {kAll, "_RESERVATION", "reservation"},
    {kAll, "_SIGNAL", "signal"},
    {kAll, "_THREADS_PER_CORE", "threads-per-core"},
    {kAll, "_TIMELIMIT", "time"},
    {kAll, "_WAIT4SWITCH", "max-switch-wait"},
    {kAll, "_WCKEY", "wckey"},
    {kSbatch | kSalloc, "_CLUSTERS", "clusters"},
    {kSbatch | kSalloc, "_CONTAINER", "container"},
    {kSbatch | kSalloc, "_HINT", "hint"},
    {kSbatch | kSrun, "_DISTRIBUTION", "distribution"},
    {kSbatch | kSrun, "_JOB_NAME", "job-name"},
    {kSbatch | kSrun, "_OPEN_MODE", "open-mode"},
    {kSrun | kSalloc, "_IMMEDIATE", "immediate"},

    {kSbatch, "_ARRAY_INX", "array"},
    {kSbatch, "_ERROR", "error"},
    {kSbatch, "_EXPORT", "export"},
    {kSbatch, "_GET_USER_ENV", "get-user-env"},
    {kSbatch, "_IGNORE_PBS", "ignore-pbs"},
    {kSbatch, "_INPUT", "input"},
    {kSbatch, "_NO_REQUEUE", "no-requeue"},
    {kSbatch, "_OUTPUT", "output"},
    {kSbatch, "_REQUEUE", "requeue"},
    {kSbatch, "_WAIT", "wait"},

    {kSalloc, "_BELL", "bell"},
    {kSalloc, "_KILL_CMD", "kill-command"},
    {kSalloc, "_NO_BELL", "no-bell"},

    {kSrun, "_BCAST", "bcast"},
    {kSrun, "_CPU_BIND", "cpu-bind"},
    {kSrun, "_DEPENDENCY", "dependency"},
    {kSrun, "_DISABLE_STATUS", "disable-status"},
    {kSrun, "_EPILOG", "epilog"},
    {kSrun, "_EXACT", "exact"},
    {kSrun, "_EXPORT_ENV", "export"},
    {kSrun, "_JOB_ID", "jobid"},
    {kSrun, "_KILL_BAD_EXIT", "kill-on-bad-exit"},
    {kSrun, "_LABELIO", "label"},
    {kSrun, "_MPI_TYPE", "mpi"},
    {kSrun, "_NNODES", "nodes"},
    {kSrun, "_JOB_NUM_NODES", "nodes"},
    {kSrun, "_NPROCS", "ntasks"},
    {kSrun, "_NTASKS", "ntasks"},
    {kSrun, "_NTASKS_PER_CORE", "ntasks-per-core"},
    {kSrun, "_NTASKS_PER_GPU", "ntasks-per-gpu"},
    {kSrun, "_NTASKS_PER_NODE", "ntasks-per-node"},
    {kSrun, "_NTASKS_PER_SOCKET", "ntasks-per-socket"},
    {kSrun, "_OVERLAP", "overlap"},
    {kSrun, "_PROLOG", "prolog"},
    {kSrun, "_REMOTE_CWD", "chdir"},
    {kSrun, "_STDERRMODE", "error"},
    {kSrun, "_STDINMODE", "input"},
    {kSrun, "_STDOUTMODE", "output"},
    {kSrun, "_TASK_EPILOG", "task-epilog"},
    {kSrun, "_TASK_PROLOG", "task-prolog"},
    {kSrun, "_UNBUFFEREDIO", "unbuffered"},
    {kSrun, "_WAIT", "wait"},
    {kSrun, "_WHOLE", "whole"},
    {kSrun, "_WORKING_DIR", "chdir"},
    {kSrun, "SRUN_CONTAINER", "container"},
    {kSrun, "SRUN_CPUS_PER_TASK", "cpus-per-task"},
    {kSrun, "SRUN_EXPORT_ENV", "export"},
});

std::string full_name(const Variable& variable, Program program) {
  if (!variable.name.starts_with('_')) return std::string(variable.name);
  const char* prefix =
      program == Program::sbatch ? "SBATCH" : (program == Program::srun ? "SLURM" : "SALLOC");
  return std::string(prefix).append(variable.name);
}

// Whether a variable with this value gives the option. An empty one clears it, unless it needs no value.
bool gives(const OptionSpec& spec, std::string_view value) {
  switch (spec.argument.kind) {
    case OptionArgument::Kind::required: return !value.empty();
    case OptionArgument::Kind::optional: return true;
    case OptionArgument::Kind::none: break;
  }
  return value.empty() || equals_ignoring_case(value, "yes") || parse_i64(value).value_or(0) != 0;
}

}  // namespace

Result<void, Mistake> apply_environment(Options& options) {
  for (const Variable& variable : kVariables) {
    if ((variable.programs & only(options.program)) == 0) continue;
    const std::string name = full_name(variable, options.program);
    const char* value = std::getenv(name.c_str());
    if (value == nullptr) continue;
    const OptionSpec* spec = find_option(options.program, variable.option);
    ALLOT_CHECK(spec != nullptr);
    if (!gives(*spec, value)) continue;
    if (auto applied = apply(*spec, options, value, Origin::environment); !applied) {
      applied.error().lines.push_back(fmt::format("the value is from the variable {}={}", name, value));
      return applied;
    }
  }
  return {};
}

std::vector<std::string> variables_for(Program program, std::string_view option) {
  std::vector<std::string> names;
  for (const Variable& variable : kVariables) {
    if ((variable.programs & only(program)) != 0 && variable.option == option)
      names.push_back(full_name(variable, program));
  }
  return names;
}

}  // namespace allot::cli::submit
