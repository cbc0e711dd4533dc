// A mount namespace with a /tmp and a /dev/shm of its own. All else in it is the host's.
//
// For a process that is root, has one thread, and whose working folder is /.
#pragma once

#include <string>
#include <vector>

#include "base/os/fd.h"
#include "model/job/request.h"

namespace allot::host {

struct MountPlan {
  std::string tmp_folder;
  std::uint64_t shm_bytes = 0;  // 0 for the kernel's default
  // Those of these folders that are beneath the host's /tmp or /dev/shm stay where they were.
  std::vector<std::string> own_folders;  // allot's
  std::string work_dir;                  // only if `owner` can reach it
  Identity owner;
};

// The host's later mounts appear in it, and none of its own appears on the host. It lasts while this object
// does, or a process is in it.
class PrivateMounts {
 public:
  // This process stays where it is.
  [[nodiscard]] static Result<PrivateMounts> make(const MountPlan& plan);

  // For setns().
  [[nodiscard]] int descriptor() const { return namespace_.get(); }
  // Whether an absolute path, by its spelling, leads to something else in there than on the host.
  [[nodiscard]] bool is_private(std::string_view path) const;

 private:
  [[nodiscard]] Result<> furnish(const MountPlan& plan);

  Fd namespace_;
  std::vector<std::string> kept_;
};

// Only a shared mount passes on what is mounted beneath it. systemd shares them all at boot; this does so on
// a host whose / is not.
[[nodiscard]] Result<> share_host_mounts();

}  // namespace allot::host
