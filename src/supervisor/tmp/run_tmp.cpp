#include "supervisor/tmp/run_tmp.h"

#include <fmt/core.h>

#include <algorithm>

#include "host/files.h"
#include "host/process/programs.h"
#include "host/tmp/folders.h"

namespace allot::supervisor {

Result<> RunTmp::begin(const host::RunFolder& folder, std::uint64_t memory_bytes) {
  if (assignment_.tmp_folder.empty()) return {};
  const Job& job = assignment_.launch.job;
  auto mounts = host::make_tmp_folder(assignment_.tmp_folder).and_then([&](Fd made) {
    folder_ = std::move(made);
    // The socket's folder and not the socket, which each new agent makes anew.
    return host::PrivateMounts::make(
        {.tmp_folder = assignment_.tmp_folder,
         .shm_bytes = memory_bytes,
         .own_folders = {folder.path(), host::parent_of(assignment_.socket) + '/', assignment_.commands_dir,
                         host::beside_own_program("")},
         .work_dir = job.request().work_dir,
         .owner = job.submission->owner});
  });
  if (!mounts) return fail("cannot make the job's private /tmp: " + mounts.error().message);
  mounts_ = std::move(*mounts);
  return {};
}

// Only a TMPDIR that was chosen within the job has this beside it.
std::string RunTmp::sign() const {
  return fmt::format("ALLOT_PRIVATE_TMP={}", number(assignment_.launch.job.id));
}

Result<> RunTmp::begin_step(Plan& plan) const {
  if (!mounts_) return {};
  std::vector<std::string>& environment = plan.start.context.environment;
  if (plan.is_batch() || std::find(environment.begin(), environment.end(), sign()) == environment.end())
    std::erase_if(environment, [](const std::string& variable) { return variable.starts_with("TMPDIR="); });
  plan.forced_variables.push_back(sign());
  if (!plan.is_batch()) return {};
  const session::Task& script = plan.start.tasks.front();
  for (const auto& [path, option] :
       {std::pair{script.output.path, "--output"}, std::pair{script.error.path, "--error"}}) {
    if (!mounts_->is_private(path)) continue;
    return fail(fmt::format(
        "{} would vanish with the job, which has a /tmp and a /dev/shm of its own; give {} a file elsewhere",
        path, option));
  }
  return {};
}

std::vector<std::string> RunTmp::variables() const {
  if (!mounts_) return {};
  return {"TMPDIR=/tmp", sign()};
}

void RunTmp::finish() {
  mounts_.reset();
  folder_.reset();
}

}  // namespace allot::supervisor
