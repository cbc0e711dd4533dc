#include "supervisor/track/bookends.h"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

#include "base/text/strings.h"
#include "host/tmp/folders.h"
#include "jobenv/file_names.h"
#include "jobenv/variables.h"
#include "model/limits.h"
#include "supervisor/launch/user.h"

namespace allot::supervisor {
namespace {

// Nothing here comes from the job's environment, and no user chooses a name.
jobenv::Environment variables_of(const host::Assignment& assignment) {
  const Job& job = assignment.launch.job;
  const JobRequest& request = job.request();
  const std::string user = account_of(job.user()).name;
  jobenv::Environment variables = jobenv::job_variables(job, assignment.launch.cluster);
  const auto add = [&](std::string_view name, const auto& value) {
    // A pattern can expand to more than execve() takes, and a user could so drain node after node.
    const std::string text = fmt::format("{}", value);
    if (!text.empty() && text.size() <= limits::kPathBytes)
      variables.push_back(fmt::format("{}={}", name, text));
  };
  add("SLURM_JOB_USER", user);
  add("SLURM_JOB_UID", number(job.user()));
  add("SLURM_UID", number(job.user()));
  add("SLURM_JOB_GID", number(job.submission->owner.group));
  add("SLURM_JOB_RESTART_COUNT", job.attempt);
  add("SLURM_JOB_COMMENT", request.labels.comment);
  add("SLURM_JOB_CONSTRAINTS", request.resources.constraint);
  add("SLURM_JOB_WORK_DIR", request.work_dir);
  add(host::kTmpFolderVariable, assignment.tmp_folder);
  if (request.kind == JobKind::batch) {
    const JobFiles files = jobenv::batch_files(job, user);
    add("SLURM_JOB_STDIN", files.input);
    add("SLURM_JOB_STDOUT", files.output);
    add("SLURM_JOB_STDERR", files.error);
  }
  std::vector<std::string> gpus;
  if (const Share* share = share_on(job.run->placement, assignment.node)) {
    for (const std::uint32_t gpu : share->gpus.values()) gpus.push_back(std::to_string(gpu));
  }
  add("SLURM_JOB_GPUS", join(gpus, ","));
  add("CUDA_VISIBLE_DEVICES", join(gpus, ","));
  return variables;
}

int wait_status(ExitStatus exit) { return W_EXITCODE(exit.code & 0xff, exit.signal); }

}  // namespace

host::Chore Bookends::chore(const std::string& name, const SiteCommand& command) const {
  auto own = host::chore_environment(assignment_.node, assignment_.socket, assignment_.commands_dir);
  own.push_back(fmt::format("SLURM_SCRIPT_CONTEXT={}_slurmd", name));
  return {name, command, jobenv::overlay(variables_of(assignment_), own),
          assignment_.launch.upkeep.command_timeout};
}

std::optional<host::Chore> Bookends::epilog() const {
  const SiteCommand& command = assignment_.launch.upkeep.epilog;
  return command.empty() ? std::nullopt : std::optional{chore("epilog", command)};
}

void Bookends::run_prolog(Done done) {
  const SiteCommand& command = assignment_.launch.upkeep.prolog;
  if (command.empty()) return done(std::nullopt);
  run(chore("prolog", command), std::move(done));
}

void Bookends::run_epilog(ExitStatus exit, ExitStatus worst_step, Done done) {
  auto chore = epilog();
  if (!chore) return done(std::nullopt);
  chore->environment.insert(chore->environment.end(),
                            {fmt::format("SLURM_JOB_EXIT_CODE={}", wait_status(exit)),
                             fmt::format("SLURM_JOB_EXIT_CODE2={}:{}", exit.code, exit.signal),
                             fmt::format("SLURM_JOB_DERIVED_EC={}", wait_status(worst_step))});
  run(*chore, std::move(done));
}

void Bookends::remove_tmp(host::Callback done) {
  const std::string& folder = assignment_.tmp_folder;
  if (folder.empty() || ::rmdir(folder.c_str()) == 0) return done();
  run(host::tmp_removal(folder), [done = std::move(done)](const auto& failure) {
    if (failure) std::fprintf(stderr, "%s\n", failure->c_str());
    done();
  });
}

void Bookends::hurry_prolog() {
  if (busy()) patience_timer_.set(assignment_.launch.kill_wait, [this] { conclude(std::nullopt); });
}

void Bookends::run(const host::Chore& chore, Done done) {
  done_ = std::move(done);
  ::prctl(PR_SET_CHILD_SUBREAPER, 0);
  running_.emplace(loop_, chore, std::bind_front(&Bookends::conclude, this));
}

void Bookends::conclude(std::optional<std::string> failure) {
  patience_timer_.cancel();
  running_.reset();
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  std::exchange(done_, nullptr)(std::move(failure));
}

}  // namespace allot::supervisor
