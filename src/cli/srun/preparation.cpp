#include "cli/srun/preparation.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "base/text/strings.h"
#include "cli/common/console.h"
#include "cli/srun/plan/step_request.h"
#include "cli/submit/request.h"

namespace allot::cli::srun {
namespace {

using submit::Mistake;
using submit::mistake;
using submit::Mpi;
using submit::Options;
using Checked = Result<void, Mistake>;

Checked check_command(const Options& options) {
  if (options.command.empty()) {
    return mistake({"No command given to execute."}, 1, Mistake::Form::fatal);
  }
  if (std::count(options.command.begin(), options.command.end(), ":") > 0) {
    return mistake({"heterogeneous jobs and steps, whose parts ':' separates, are not supported",
                    "use --multi-prog to run several programs in one step"});
  }
  const JobFiles& files = options.job.files;
  if (options.step.pty && !(files.input.empty() && files.output.empty() && files.error.empty())) {
    return mistake({"--error/--input/--output are incompatible with --pty"});
  }
  if (options.test_only && options.step.job_id) {
    return mistake({"--test-only applies to a new job, and not to a step of one"});
  }
  return {};
}

Checked check_folder(const std::string& folder) {
  struct stat status{};
  const bool found = ::stat(folder.c_str(), &status) == 0;
  if (found && S_ISDIR(status.st_mode)) return {};
  if (found) errno = ENOTDIR;
  return mistake({fail_errno("cannot work in " + folder).value().message, "create it, or change --chdir"});
}

void disregard_impossible_pty(Options& options) {
  if (!options.step.pty) return;
  if (const auto size = terminal_size(); !size) {
    print_error(size.error().message);
    print_error("Not using a pseudo-terminal, disregarding --pty option");
    options.step.pty = false;
  }
}

Result<MultiProg, Mistake> read_multi_prog(Options& options) {
  const std::string& name = options.command.front();
  const auto text = read_file(name, kMaxMultiProgBytes);
  if (!text) return mistake({"Could not open multi_prog config file " + name, text.error().message});
  auto file = MultiProg::parse(*text, name);
  ALLOT_TRY(file);
  std::optional<std::uint32_t>& tasks = options.job.resources.tasks;
  if (!tasks) tasks = file->tasks_named();
  // So that a bad file creates no job. A count that no cluster has is left for the cluster to refuse.
  if (tasks && *tasks <= kMaxMultiProgBytes / 4) ALLOT_TRY(file->commands(*tasks));
  return file;
}

Checked count_arbitrary_tasks(Options& options) {
  if (options.distribution.kind != submit::Distribution::Kind::arbitrary) return {};
  ResourceRequest& asked = options.job.resources;
  const auto hosts = static_cast<std::uint32_t>(asked.required_nodes.size());
  if (hosts == 0) {
    return mistake(
        {"With Arbitrary distribution you need to specify a nodelist or hostfile with the -w option"});
  }
  if (!asked.tasks) asked.tasks = hosts;
  if (*asked.tasks <= hosts) return {};
  return mistake(
      {fmt::format("an arbitrary distribution needs a host for each of the {} tasks, and -w names {}",
                   *asked.tasks, hosts)});
}

bool runs_outside_its_job(const Options& options) {
  const char* enclosing = std::getenv("SLURM_JOB_ID");
  return !options.step.job_id || enclosing == nullptr || parse_u32(enclosing) != number(*options.step.job_id);
}

Result<Work, Mistake> make_work(Options given) {
  ALLOT_TRY(check_command(given));
  ALLOT_TRY(submit::check_cluster(given));
  Work work{.options = std::move(given)};
  Options& options = work.options;
  work.outside_job = runs_outside_its_job(options);
  if (work.outside_job && std::getenv("SLURM_JOB_ID") != nullptr) forget_inherited(options);
  ALLOT_TRY(count_arbitrary_tasks(options));
  disregard_impossible_pty(options);
  if (options.step.multi_prog) {
    auto file = read_multi_prog(options);
    ALLOT_TRY(file);
    work.multi_prog = std::move(*file);
  }
  auto folder = submit::working_folder(options);
  ALLOT_TRY(folder);
  if (options.step.job_id && !options.job.work_dir.empty()) ALLOT_TRY(check_folder(*folder));
  work.work_dir = std::move(*folder);
  auto context = submit::make_process_context(
      options, work.outside_job ? submit::Enclosing::forget : submit::Enclosing::keep);
  ALLOT_TRY(context);
  work.context = std::move(*context);
  return work;
}

}  // namespace

Result<Work, submit::Exit> prepare(int argc, char** argv) {
  auto options = submit::read_options(submit::Program::srun, argc, argv);
  ALLOT_TRY(options);
  if (options->step.mpi == Mpi::list) {
    print(
        "MPI plugin types are...\n\tnone\n\tpmi2\n\tpmix\n\tboth\n"
        "specific pmix plugin versions available: pmix_v4\n");
    return tl::make_unexpected(submit::Exit{0});
  }
  auto work = make_work(std::move(*options));
  if (!work) return tl::make_unexpected(submit::Exit{submit::report(work.error())});
  return std::move(*work);
}

}  // namespace allot::cli::srun
