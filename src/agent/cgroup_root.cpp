#include "agent/cgroup_root.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/text/strings.h"
#include "host/cgroups/cgroup_mounts.h"
#include "host/files.h"

namespace allot::agent {
namespace {

using host::Cgroup;
using host::cgroup_of;
using host::CgroupPlace;
using host::lists;
using wire::Containment;

// Where the processes of the nursery's v2 cgroup are moved.
constexpr const char* kAside = "/allot.aside";
// A process may fork while the others are being moved.
constexpr int kMoveRounds = 10;

void move_processes(const std::string& from, const std::string& to) {
  const std::string listing = host::read_small(from + "/cgroup.procs");
  // One that has ended cannot be moved. Any other failure shows in what the caller tries next.
  for (const auto pid : split(listing, '\n')) std::ignore = host::write_small(to + "/cgroup.procs", pid);
}

// The kernel refuses to take the controllers back while another cluster beneath `own` has runs or a root.
void bring_back(const std::string& own) {
  const std::string aside = own + kAside;
  if (::access(aside.c_str(), F_OK) != 0) return;
  if (!host::write_small(own + "/cgroup.subtree_control", "-memory -cpuset")) return;
  for (int round = 0; round < kMoveRounds && ::rmdir(aside.c_str()) != 0; ++round) move_processes(aside, own);
}

Result<> delegate_from(const Cgroup& own, bool cpus_too) {
  const std::string& path = own.place().path;
  auto delegated = own.delegate(cpus_too);
  for (int round = 0; round < kMoveRounds && !delegated && delegated.error().system_code == EBUSY; ++round) {
    ::mkdir((path + kAside).c_str(), 0755);
    move_processes(path, path + kAside);
    delegated = own.delegate(cpus_too);
  }
  if (!delegated) bring_back(path);
  return delegated;
}

Result<CgroupPlace> make_v2_root(std::string own, const std::string& name, bool confine_cpus) {
  if (own.ends_with(kAside)) own = host::parent_of(own);
  const std::string controllers = host::read_small(own + "/cgroup.controllers");
  if (!lists(controllers, ' ', "memory")) return fail(own + " has no memory controller");
  confine_cpus = confine_cpus && lists(controllers, ' ', "cpuset");
  const CgroupPlace parent{Containment::cgroup_v2, own, confine_cpus ? own : ""};
  if (::access((own + "/cgroup.procs").c_str(), W_OK) != 0) return fail_errno(own);
  ALLOT_TRY(delegate_from(Cgroup{parent}, confine_cpus));

  const Cgroup root{parent.child(name)};
  const auto made = root.create().and_then([&] { return root.delegate(confine_cpus); });
  if (!made) remove_cgroup_root(root.place());
  ALLOT_TRY(made);
  return root.place();
}

Result<CgroupPlace> make_v1_root(pid_t nursery, const std::string& own, const std::string& name,
                                 bool confine_cpus) {
  CgroupPlace memory_only = CgroupPlace{Containment::cgroup_v1, own}.child(name);
  ALLOT_TRY(Cgroup{memory_only}.create());
  // A root that another user left is no use to us.
  if (::access(memory_only.path.c_str(), W_OK) != 0) return fail_errno(memory_only.path);
  // Kernels before 5.11 can do without a hierarchy, and a job's limit would then not hold for its steps.
  if (const std::string file = memory_only.path + "/memory.use_hierarchy";
      trim(host::read_small(file)) == "0") {
    ALLOT_TRY(host::write_small(file, "1"));
  }
  const auto cpuset = confine_cpus ? cgroup_of(nursery, "cpuset") : std::nullopt;
  if (!cpuset) return memory_only;
  CgroupPlace both = CgroupPlace{Containment::cgroup_v1, own, cpuset->path}.child(name);
  if (Cgroup{both}.create()) return both;
  ::rmdir(both.cpuset_path.c_str());
  return memory_only;  // jobs are still bound, but can undo that
}

// The folder is made by the first job that needs it. There is none where devices cannot be fenced.
CgroupPlace with_v1_devices(pid_t nursery, CgroupPlace root, const std::string& name) {
  const auto own = ::geteuid() == 0 ? cgroup_of(nursery, "devices") : std::nullopt;
  if (!own || ::access(own->path.c_str(), W_OK) != 0) return root;
  const std::string folder = own->path + '/' + name;
  if (folder != root.path && folder != root.cpuset_path) root.devices_path = folder;
  return root;
}

}  // namespace

Result<> move_to_cgroup(pid_t process, const std::string& path) {
  const std::string memberships = host::read_small("/proc/self/cgroup");
  const std::string mounts = host::read_small("/proc/self/mountinfo");
  bool any = false;
  for (const std::string_view line : split(memberships, '\n')) {
    const std::string_view controllers = cut(cut(line, ':').second.value_or(""), ':').first;
    const auto target = host::locate_cgroup(cut(controllers, ',').first,
                                            "0:" + std::string{controllers} + ':' + path, mounts);
    if (!target || ::access(target->path.c_str(), F_OK) != 0) continue;
    auto moved = host::write_small(target->path + "/cgroup.procs", std::to_string(process));
    if (!moved && moved.error().system_code == EBUSY) {  // it has given its controllers to its children
      ::mkdir((target->path + kAside).c_str(), 0755);
      moved = host::write_small(target->path + kAside + "/cgroup.procs", std::to_string(process));
    }
    ALLOT_TRY(moved);
    any = true;
  }
  return any ? Result<>{} : fail("there is no cgroup " + printable(path));
}

Result<CgroupPlace> make_cgroup_root(pid_t nursery, const std::string& name, bool confine_cpus) {
  if (const auto own = cgroup_of(nursery, "memory")) {
    return make_v1_root(nursery, own->path, name, confine_cpus).map([&](const CgroupPlace& root) {
      return with_v1_devices(nursery, root, name);
    });
  }
  if (const auto own = cgroup_of(nursery, "")) return make_v2_root(own->path, name, confine_cpus);
  return fail("no cgroup file system with a memory controller is mounted");
}

void remove_cgroup_root(const CgroupPlace& root) {
  if (root.kind == Containment::polling || (::rmdir(root.path.c_str()) != 0 && errno != ENOENT)) return;
  if (root.is_v2()) return bring_back(root.parent().path);
  if (!root.cpuset_path.empty()) ::rmdir(root.cpuset_path.c_str());
  if (!root.devices_path.empty()) ::rmdir(root.devices_path.c_str());
}

std::optional<std::uint64_t> own_memory_limit() {
  const auto v1 = cgroup_of(::getpid(), "memory");
  const auto own = v1 ? v1 : cgroup_of(::getpid(), "");
  if (!own) return std::nullopt;
  // v1 also tells of the limits above the part that is mounted here.
  if (v1) {
    const auto limit =
        host::value_of(host::read_small(own->path + "/memory.stat"), "hierarchical_memory_limit");
    return limit > 0 ? std::optional{limit} : std::nullopt;
  }
  std::optional<std::uint64_t> lowest;
  for (std::string path = own->path; path.size() >= own->mount.size(); path = host::parent_of(path)) {
    const auto limit = parse_u64(trim(host::read_small(path + "/memory.max")));
    if (limit && (!lowest || *limit < *lowest)) lowest = limit;
  }
  return lowest;
}

}  // namespace allot::agent
