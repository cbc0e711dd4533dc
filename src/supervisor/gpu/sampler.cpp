#include "supervisor/gpu/sampler.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <map>

#include "base/os/packets.h"
#include "host/nvml.h"
#include "supervisor/launch/user.h"

namespace allot::supervisor {
namespace {

constexpr int kPauseMs = 1000;

// The name of each GPU's device file, without its folder, by the node's number. Empty if it is not known.
using Wanted = std::map<std::uint32_t, std::string>;

std::string file_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

Wanted gpus_to_sample(const host::Assignment& assignment) {
  const Share* share = share_on(assignment.launch.job.run->placement, assignment.node);
  if (share == nullptr) return {};
  const std::vector<std::string>& devices = assignment.launch.gpu_devices;
  Wanted wanted;
  for (const std::uint32_t gpu : share->gpus.values()) {
    const std::string name = gpu < devices.size() ? file_name(devices[gpu]) : "";
    if (name.empty() || name.starts_with("nvidia")) wanted.emplace(gpu, name);
  }
  return wanted;
}

// A GPU with no known file is the one that CUDA takes its number to mean.
std::map<std::uint32_t, host::NvidiaGpu> find(const Wanted& wanted,
                                              const std::vector<host::NvidiaGpu>& gpus) {
  std::map<std::uint32_t, host::NvidiaGpu> found;
  for (const auto& [gpu, name] : wanted) {
    for (std::size_t index = 0; index < gpus.size(); ++index) {
      if (name.empty() ? index == gpu : name == file_name(gpus[index].device))
        found.emplace(gpu, gpus[index]);
    }
  }
  return found;
}

bool supervisor_leaves_within(int milliseconds) {
  pollfd socket{kKeptFd, POLLIN, 0};
  return ::poll(&socket, 1, milliseconds) > 0;
}

// The kernel sends SIGIO when the other end is closed, which ends this process even in the middle of a call.
void tie_life_to(int socket) {
  ::dup2(socket, kKeptFd);
  ::closefrom(kKeptFd + 1);
  restore_signals();
  ::fcntl(kKeptFd, F_SETOWN, ::getpid());
  ::fcntl(kKeptFd, F_SETFL, O_ASYNC);
  if (supervisor_leaves_within(0)) ::_exit(0);
}

// Both ends are the same program, so the readings travel as they lie in memory.
void sample(const Wanted& wanted, JobId job) {
  host::Nvml nvml;
  const auto gpus = nvml.open();
  if (!gpus) {
    std::fprintf(stderr, "the GPUs of job %s are not measured: %s\n", std::to_string(number(job)).c_str(),
                 gpus.error().message.c_str());
    return;
  }
  const auto found = find(wanted, *gpus);
  if (found.empty()) return;
  do {
    std::vector<GpuReading> readings;
    readings.reserve(found.size());
    for (const auto& [index, gpu] : found)
      readings.push_back({index, nvml.busy_percent(gpu), nvml.used_bytes(gpu)});
    ::send(kKeptFd, readings.data(), readings.size() * sizeof(GpuReading), MSG_NOSIGNAL);
  } while (!supervisor_leaves_within(kPauseMs));
}

}  // namespace

Fd start_gpu_sampler(const host::Assignment& assignment) {
  const Wanted wanted = gpus_to_sample(assignment);
  if (wanted.empty()) return {};
  auto ends = packet_socket_pair();
  if (!ends) return {};
  Fd ours = std::move(ends->first);
  const Fd theirs = std::move(ends->second);
  const pid_t go_between = ::fork();
  if (go_between == 0) {
    if (::fork() == 0) {
      tie_life_to(theirs.get());
      sample(wanted, assignment.launch.job.id);
    }
    ::_exit(0);
  }
  if (go_between > 0) ::waitpid(go_between, nullptr, 0);
  return ours;
}

std::optional<std::vector<GpuReading>> receive_gpu_readings(int socket) {
  const ssize_t bytes = ::recv(socket, nullptr, 0, MSG_PEEK | MSG_TRUNC | MSG_DONTWAIT);
  if (bytes < 0 && errno == EAGAIN) return std::vector<GpuReading>{};
  if (bytes <= 0) return std::nullopt;
  std::vector<GpuReading> readings(static_cast<std::size_t>(bytes) / sizeof(GpuReading));
  ::recv(socket, readings.data(), readings.size() * sizeof(GpuReading), MSG_DONTWAIT);
  return readings;
}

}  // namespace allot::supervisor
