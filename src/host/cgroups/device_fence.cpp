#include "host/cgroups/device_fence.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/bpf.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstring>

#include "base/os/fd.h"
#include "host/files.h"

namespace allot::host {
namespace {

Result<> deny_in_v1(const std::string& folder, const std::set<dev_t>& devices) {
  for (const std::string& path : {parent_of(folder), folder}) {
    if (::mkdir(path.c_str(), 0755) != 0 && errno != EEXIST) return fail_errno(path);
  }
  for (const dev_t device : devices) {
    ALLOT_TRY(
        write_small(folder + "/devices.deny", fmt::format("c {}:{} rwm", major(device), minor(device))));
  }
  return {};
}

// The kernel runs this on each use of a device, with a bpf_cgroup_dev_ctx in register 1. It allows the use if
// register 0 is then 1.
std::vector<bpf_insn> filter_for(const std::set<dev_t>& devices) {
  enum Register : std::uint8_t { verdict, context, kind, major_number, minor_number };
  constexpr std::int32_t kKindBits = 0xffff;  // the others say whether it is a read, a write or a mknod
  std::vector<bpf_insn> program;
  const auto emit = [&](std::uint8_t code, Register target, Register source, std::size_t offset,
                        std::uint32_t value) {
    bpf_insn instruction{.code = code};
    instruction.dst_reg = target;
    instruction.src_reg = source;
    instruction.off = static_cast<std::int16_t>(offset);
    instruction.imm = static_cast<std::int32_t>(value);
    program.push_back(instruction);
  };
  const auto load = [&](Register target, std::size_t offset) {
    emit(BPF_LDX | BPF_MEM | BPF_W, target, context, offset, 0);
  };
  const auto skip_unless = [&](Register tested, std::uint32_t value, std::size_t instructions) {
    emit(BPF_JMP | BPF_JNE | BPF_K, tested, {}, instructions, value);
  };
  const auto answer = [&](bool allowed) {
    emit(BPF_ALU64 | BPF_MOV | BPF_K, verdict, {}, 0, allowed ? 1 : 0);
    emit(BPF_JMP | BPF_EXIT, {}, {}, 0, 0);
  };

  load(kind, offsetof(bpf_cgroup_dev_ctx, access_type));
  emit(BPF_ALU64 | BPF_AND | BPF_K, kind, {}, 0, kKindBits);
  load(major_number, offsetof(bpf_cgroup_dev_ctx, major));
  load(minor_number, offsetof(bpf_cgroup_dev_ctx, minor));
  for (const dev_t device : devices) {
    skip_unless(kind, BPF_DEVCG_DEV_CHAR, 4);
    skip_unless(major_number, major(device), 3);
    skip_unless(minor_number, minor(device), 2);
    answer(false);
  }
  answer(true);
  return program;
}

Result<> deny_in_v2(const std::string& folder, const std::set<dev_t>& devices) {
  const std::vector<bpf_insn> program = filter_for(devices);
  bpf_attr request;
  std::memset(&request, 0, sizeof request);  // the kernel checks every byte of the union
  request.prog_type = BPF_PROG_TYPE_CGROUP_DEVICE;
  request.insn_cnt = static_cast<std::uint32_t>(program.size());
  request.insns = reinterpret_cast<std::uintptr_t>(program.data());
  request.license = reinterpret_cast<std::uintptr_t>("");
  const Fd loaded{static_cast<int>(::syscall(SYS_bpf, BPF_PROG_LOAD, &request, sizeof request))};
  if (!loaded) return fail_errno("cannot load a device filter");

  const Fd cgroup{::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  if (!cgroup) return fail_errno(folder);
  std::memset(&request, 0, sizeof request);
  request.target_fd = cgroup.get();
  request.attach_bpf_fd = loaded.get();
  request.attach_type = BPF_CGROUP_DEVICE;
  request.attach_flags = BPF_F_ALLOW_MULTI;  // a container in the job can add a filter, and not replace ours
  if (::syscall(SYS_bpf, BPF_PROG_ATTACH, &request, sizeof request) != 0) {
    return fail_errno("cannot attach a device filter to " + folder);
  }
  return {};
}

}  // namespace

Result<std::optional<dev_t>> device_number(const std::string& path) {
  struct stat file{};
  if (::stat(path.c_str(), &file) != 0) {
    if (errno == ENOENT) return std::nullopt;
    return fail_errno(path);
  }
  if (!S_ISCHR(file.st_mode)) return fail(path + " is not a character device");
  return file.st_rdev;
}

bool can_fence(const CgroupPlace& place) {
  return ::geteuid() == 0 && (place.is_v2() || !place.devices_path.empty());
}

Result<> fence_off(const CgroupPlace& place, const std::set<dev_t>& devices) {
  return place.is_v2() ? deny_in_v2(place.path, devices) : deny_in_v1(place.devices_path, devices);
}

}  // namespace allot::host
