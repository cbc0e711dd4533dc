// One control group, of either version.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "base/index_set.h"
#include "base/result.h"
#include "wire/calls.h"

namespace allot::host {

struct CgroupPlace {
  wire::Containment kind = wire::Containment::polling;  // polling: there is no cgroup
  std::string path;                                     // in v1, in the memory hierarchy
  std::string cpuset_path;                              // empty if CPUs are not confined; in v2, `path` again
  std::string devices_path;  // only in v1, and only for root; it is made by fence_off()

  [[nodiscard]] bool is_v2() const { return kind == wire::Containment::cgroup_v2; }
  [[nodiscard]] CgroupPlace child(const std::string& name) const;
  [[nodiscard]] CgroupPlace parent() const;
  static void fields(auto& s, auto& f) { f(1, s.kind)(2, s.path)(3, s.cpuset_path)(4, s.devices_path); }
};

struct MemoryReading {
  std::uint64_t own_bytes = 0;     // anonymous and shared: what cannot be dropped
  std::uint64_t other_bytes = 0;   // file cache and the kernel's
  std::uint64_t mapped_bytes = 0;  // of files
  std::uint64_t high_bytes = 0;    // the most that own and other have been together; 0 if unknown
};

struct Birth {
  pid_t child = 0;  // 0 in the child itself
  Result<> inside;  // in the child: whether it got in
};

class Cgroup {
 public:
  explicit Cgroup(CgroupPlace place) : place_(std::move(place)) {}

  [[nodiscard]] const CgroupPlace& place() const { return place_; }

  // It may exist already. `cpus` are the kernel's numbers; if empty, it has all of its parent's.
  [[nodiscard]] Result<> create(const IndexSet& cpus = {}) const;
  // Lets cgroups beneath this one limit their memory, and their CPUs if `cpus_too`.
  [[nodiscard]] Result<> delegate(bool cpus_too) const;
  // Swap is no way around the limit.
  [[nodiscard]] Result<> limit_memory(std::uint64_t bytes) const;

  // fork(), with the child inside. Requires: this process has one thread.
  [[nodiscard]] Result<Birth> fork_into() const;

  [[nodiscard]] MemoryReading memory() const;
  [[nodiscard]] std::uint64_t oom_kills() const;

  // These three include the cgroups beneath.
  [[nodiscard]] std::vector<pid_t> processes() const;
  void kill() const;
  // Whether it is gone. It stays while it has processes.
  bool remove() const;

 private:
  [[nodiscard]] Result<> enter() const;
  [[nodiscard]] bool has_own_cpuset_folder() const { return !place_.is_v2() && !place_.cpuset_path.empty(); }

  CgroupPlace place_;
};

}  // namespace allot::host
