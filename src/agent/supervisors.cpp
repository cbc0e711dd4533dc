#include "agent/supervisors.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

#include "wire/framing.h"
#include "wire/unix_socket.h"

namespace allot::agent {
namespace {

// In memory, so that the job's environment is not left on the disk, and whole before the supervisor starts.
Result<Fd> assignment_file(const host::Assignment& assignment) {
  Fd file{::memfd_create("assignment", MFD_CLOEXEC)};
  if (!file) return fail_errno("memfd_create");
  ALLOT_TRY(write_all(file.get(), wire::to_frame(assignment)));
  ::lseek(file.get(), 0, SEEK_SET);
  return file;
}

}  // namespace

Result<Fd> spawn_supervisor(Nursery& nursery, const host::RunFolder& folder,
                            const host::Assignment& assignment, const std::string& boot_id) {
  ALLOT_TRY(folder.create({assignment.launch.job.user(), assignment.cgroup, boot_id,
                           assignment.launch.upkeep.unkillable_after, assignment.tmp_folder}));
  const auto file = assignment_file(assignment);
  ALLOT_TRY(file);
  const auto listener = wire::listen_unix(folder.socket(), 0600);
  ALLOT_TRY(listener);
  auto link = wire::connect_unix(folder.socket());
  ALLOT_TRY(link);
  const host::RunKey key{assignment.node, assignment.launch.job.run_id()};
  ALLOT_TRY(nursery.fork_supervisor(key, assignment.launch.job.user(), file->get(), listener->get()));
  return link;
}

Result<Fd> find_supervisor(const host::RunFolder& folder) {
  auto link = wire::connect_unix(folder.socket());
  const int code = link ? 0 : link.error().system_code;
  if (code == ENOENT || code == ECONNREFUSED) return Fd{};
  return link;
}

}  // namespace allot::agent
