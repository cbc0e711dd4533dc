// NVIDIA's management library, loaded at run time so that allot builds and runs without it. Any call may take
// seconds, or never return if the driver is stuck.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"

namespace allot::host {

struct NvidiaGpu {
  void* handle = nullptr;  // valid while its Nvml lives
  std::string name;        // "NVIDIA H100 80GB HBM3"
  std::string device;      // "/dev/nvidia0"; empty where the driver has no such files, as under WSL
};

class Nvml {
 public:
  Nvml() = default;
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;
  ~Nvml();

  // The GPUs that this process may use, in the order of their PCI addresses. None if the library is not
  // installed. Call it once.
  [[nodiscard]] Result<std::vector<NvidiaGpu>> open();

  // For how much of the last second or less a kernel was running. These give nothing if the GPU cannot tell.
  [[nodiscard]] std::optional<std::uint32_t> busy_percent(const NvidiaGpu& gpu) const;
  [[nodiscard]] std::optional<std::uint64_t> used_bytes(const NvidiaGpu& gpu) const;

 private:
  template <class... Arguments>
  Result<> call(const char* function, Arguments... arguments) const;
  [[nodiscard]] Result<NvidiaGpu> describe(void* handle) const;

  void* library_ = nullptr;  // never unloaded, since it starts threads
  bool initialised_ = false;
};

}  // namespace allot::host
