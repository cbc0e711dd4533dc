#include "agent/hardware.h"

#include <hwloc.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>

#include "agent/agent.h"
#include "agent/cgroup_root.h"

namespace allot::agent {
namespace {

constexpr unsigned kMibShift = 20;

Result<std::vector<HardwareThread>> probe_threads() {
  // The plugins find graphics and PCI devices, and loading them costs more memory than the whole daemon.
  ::setenv("HWLOC_PLUGINS_PATH", "", 0);
  hwloc_topology_t raw = nullptr;
  if (hwloc_topology_init(&raw) != 0) return fail_errno("cannot examine this machine's CPUs");
  const std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> topology{raw, hwloc_topology_destroy};
  hwloc_topology_set_flags(raw, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
  if (hwloc_topology_load(raw) != 0) return fail_errno("cannot examine this machine's CPUs");

  // hwloc has left out what our cpuset forbids, but not what taskset does.
  const std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)> bound{hwloc_bitmap_alloc(),
                                                                        hwloc_bitmap_free};
  if (hwloc_get_cpubind(raw, bound.get(), HWLOC_CPUBIND_THREAD) != 0) hwloc_bitmap_fill(bound.get());

  std::vector<HardwareThread> threads;
  for (hwloc_obj_t thread = nullptr; (thread = hwloc_get_next_obj_by_type(raw, HWLOC_OBJ_PU, thread));) {
    if (!hwloc_bitmap_isset(bound.get(), thread->os_index)) continue;
    const hwloc_obj* socket = hwloc_get_ancestor_obj_by_type(raw, HWLOC_OBJ_PACKAGE, thread);
    const hwloc_obj* core = hwloc_get_ancestor_obj_by_type(raw, HWLOC_OBJ_CORE, thread);
    threads.push_back(
        {socket ? socket->logical_index : 0, (core ? core : thread)->logical_index, thread->os_index});
  }
  if (threads.empty()) return fail("found no CPU that this process may use; claim some with --cpus");
  return threads;
}

// The size that all groups have, if they are alike.
std::optional<std::uint32_t> common_size(const std::vector<HardwareThread>& threads,
                                         std::uint32_t HardwareThread::* group) {
  std::map<std::uint32_t, std::uint32_t> sizes;
  for (const HardwareThread& thread : threads) ++sizes[thread.*group];
  const std::uint32_t first = sizes.begin()->second;
  const bool alike =
      std::all_of(sizes.begin(), sizes.end(), [&](const auto& size) { return size.second == first; });
  return alike ? std::optional{first} : std::nullopt;
}

}  // namespace

const Result<std::vector<HardwareThread>>& usable_threads() {
  static const auto threads = probe_threads();
  return threads;
}

Node shape_of(const std::vector<HardwareThread>& threads) {
  const auto count = static_cast<std::uint32_t>(threads.size());
  const std::uint32_t per_core = common_size(threads, &HardwareThread::core).value_or(1);
  const std::uint32_t per_socket = common_size(threads, &HardwareThread::socket).value_or(count);
  return {
      .sockets = count / per_socket, .cores_per_socket = per_socket / per_core, .threads_per_core = per_core};
}

Result<Node> detect_hardware() {
  const auto& threads = usable_threads();
  ALLOT_TRY(threads);
  Node node = shape_of(*threads);
  const auto installed = static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES)) * ::sysconf(_SC_PAGESIZE);
  node.memory_mib = std::min(installed, own_memory_limit().value_or(installed)) >> kMibShift;
  if (struct statvfs disk{}; ::statvfs("/tmp", &disk) == 0) {
    node.tmp_disk_mib = (disk.f_blocks * disk.f_frsize) >> kMibShift;
  }
  return node;
}

}  // namespace allot::agent
