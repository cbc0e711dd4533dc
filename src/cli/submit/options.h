// What the options of sbatch, srun and salloc say, once parsed. One table (table/table.h) serves all three.
//
//   auto options = read_options(Program::srun, argc, argv);      // reading.h
//   if (!options) return options.error().status;
//   auto request = make_job_request(*options);                   // request.h
//   auto context = make_process_context(*options, Enclosing::forget);
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "model/job/request.h"

namespace allot::cli::submit {

enum class Program : std::uint8_t { sbatch, srun, salloc };

// Where a value came from, weakest first. For srun, `environment` mostly means the enclosing job's variables.
enum class Origin : std::uint8_t { unset, directive, foreign_directive, environment, command_line };

// The origins of the values that a step may inherit from its job, or that the site decides if nobody does.
struct Origins {
  Origin job_id{};
  Origin name{};
  Origin nodes{};
  Origin tasks{};
  Origin tasks_per_node{};
  Origin cpus_per_task{};
  Origin memory{};
  Origin gpus{};
  Origin exclusive{};
  Origin requeue{};
};

// --export.
struct Export {
  enum class Base : std::uint8_t {
    all,      // the caller's environment
    login,    // NONE, or a list without ALL: the caller's SLURM_* variables (sbatch: over a login's)
    nothing,  // NIL: the caller's SLURM_* variables alone
  };
  Base base = Base::all;
  std::vector<std::string> items;  // "NAME" or "NAME=value"
  std::string text;                // as given; empty if the option was not
};

// -m, as far as it orders tasks over nodes.
struct Distribution {
  enum class Kind : std::uint8_t { unspecified, block, cyclic, plane, arbitrary };
  Kind kind = Kind::unspecified;
  std::uint32_t plane_size = 1;
  std::string text;  // as given
};

// --cpu-bind.
struct CpuBind {
  enum class Kind : std::uint8_t { unspecified, none, threads, cores, sockets, ldoms, rank, map, mask };
  Kind kind = Kind::unspecified;
  std::string list;  // for `map` and `mask`: "0,2" or "0x3,0xc"
  bool verbose = false;
};

enum class Mpi : std::uint8_t { unspecified, none, pmi2, pmix, both, list };

// For srun alone. Its -i, -o and -e are in `job.files`, as typed ("none", "all" and task numbers too).
struct StepOptions {
  std::optional<JobId> job_id;  // --jobid, SLURM_JOB_ID
  bool label = false;
  bool unbuffered = false;
  bool pty = false;
  bool exact = false;
  bool whole = false;
  bool overlap = false;
  bool interactive = false;        // a step that takes no resources
  bool external_launcher = false;  // likewise, for another launcher's daemons
  bool kill_on_bad_exit = false;
  bool multi_prog = false;
  bool disable_status = false;     // -X: pass Ctrl-C straight on
  bool quit_on_interrupt = false;  // the first Ctrl-C ends the step
  bool preserve_env = false;       // -E: keep the job's SLURM_NTASKS and SLURM_NNODES
  std::optional<Seconds> wait;     // -W: end the other tasks this long after the first; 0 is absent
  std::optional<std::uint32_t> relative;
  CpuBind cpu_bind;
  Mpi mpi = Mpi::unspecified;
  std::string prolog;  // these two run beside srun
  std::string epilog;
  std::string task_prolog;  // these two run beside each task
  std::string task_epilog;
};

// For salloc alone.
struct AllocationOptions {
  bool no_shell = false;
  std::optional<int> kill_command;  // -K: the signal for the command when the allocation is revoked
  std::optional<bool> bell;
};

// For sbatch alone.
struct BatchOptions {
  std::optional<std::string> wrap;
  bool parsable = false;
  bool wait = false;
  bool ignore_pbs = false;
  bool get_user_env = false;
  std::string export_file;  // a path, or the number of a descriptor
};

// Values that are parsed only once the last source has spoken (see settle()), because a script may hold a
// placeholder such as "--array=1-N" that the command line replaces.
struct Deferred {
  struct Gpus {
    std::string text;
    Origin origin{};
  };
  std::string array;
  std::string dependency;
  std::string node_list;
  std::string node_file;
  std::string excluded_nodes;
  Gpus gres;
  Gpus gpus;
  Gpus gpus_per_node;
  Gpus gpus_per_socket;
  Gpus gpus_per_task;
};

// One use of an option.
struct Given {
  std::string_view name;
  std::string value;
  Origin origin{};
  std::uint32_t line = 0;  // of the script
};

struct Options {
  enum class Action : std::uint8_t { run, help, usage, version };

  Program program = Program::sbatch;
  Action action = Action::run;
  // As typed: `name` and `work_dir` may be empty and `work_dir` relative. See make_job_request().
  JobRequest job;
  Origins origins;
  std::vector<std::string> command;  // what follows the options: the script or program, and its arguments

  Deferred deferred;
  Export exports;
  std::optional<std::uint32_t> umask;         // in place of the caller's
  std::optional<std::vector<int>> propagate;  // RLIMIT_*; absent for all
  Distribution distribution;
  std::string hint;
  bool open_mode_given = false;       // the mode itself is `job.files.append`
  std::vector<std::string> clusters;  // -M
  std::optional<Seconds> immediate;   // -I: give up if resources do not come in this time
  bool test_only = false;
  bool quiet = false;
  int verbosity = 0;

  StepOptions step;
  AllocationOptions allocation;
  BatchOptions batch;

  std::vector<Given> given;
  std::vector<Remark> warnings;  // not printed yet: see print_remarks()
};

// A mistake in the options. Slurm exits with 255 for most that one option shows, and with 1 for the rest.
struct Mistake {
  // How Slurm prints its line.
  enum class Form : std::uint8_t {
    error,
    fatal,   // "fatal: " in place of "error: "
    getopt,  // neither, and a pointer to --help follows
  };
  std::vector<std::string> lines;  // Slurm's first, then advice; each is printed after "COMMAND: error: "
  int status = 255;
  Form form = Form::error;
};

[[nodiscard]] inline tl::unexpected<Mistake> mistake(std::vector<std::string> lines, int status = 1,
                                                     Mistake::Form form = Mistake::Form::error) {
  return tl::make_unexpected(Mistake{std::move(lines), status, form});
}

// How Slurm begins the line for a job that is refused: "Batch job submission failed".
[[nodiscard]] constexpr std::string_view failure_lead(Program program) {
  if (program == Program::sbatch) return "Batch job submission failed";
  return program == Program::srun ? "Unable to allocate resources" : "Job submit/allocate failed";
}

}  // namespace allot::cli::submit
