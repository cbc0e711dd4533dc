#include "host/nvml.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

namespace allot::host {
namespace {

// NVML's binary interface, as its reference gives it. A function's version suffix fixes its layouts.
constexpr int kNotSupported = 3;
constexpr int kNoPermission = 4;
constexpr int kBlockedByCgroup = 17;
constexpr unsigned kNameBytes = 96;

struct PciInfo {
  std::array<char, 16> short_address{};
  unsigned domain = 0;
  unsigned bus = 0;
  unsigned device = 0;
  unsigned product = 0;
  unsigned subsystem = 0;
  std::array<char, 32> address{};
};

struct Utilisation {
  unsigned gpu = 0;
  unsigned memory = 0;
};

struct Memory {
  std::uint64_t total = 0;
  std::uint64_t free = 0;
  std::uint64_t used = 0;
};

struct MemoryV2 {
  unsigned version = sizeof(MemoryV2) | 2U << 24U;
  std::uint64_t total = 0;
  std::uint64_t reserved = 0;
  std::uint64_t free = 0;
  std::uint64_t used = 0;
};

}  // namespace

// The error's system_code is NVML's own.
template <class... Arguments>
Result<> Nvml::call(const char* function, Arguments... arguments) const {
  auto* const entry = reinterpret_cast<int (*)(Arguments...)>(::dlsym(library_, function));
  if (entry == nullptr) return fail(fmt::format("NVML has no {}", function));
  const int code = entry(arguments...);
  if (code == 0) return {};
  auto* const explain = reinterpret_cast<const char* (*)(int)>(::dlsym(library_, "nvmlErrorString"));
  const std::string why = explain != nullptr ? explain(code) : fmt::format("error {}", code);
  return tl::make_unexpected(Error{fmt::format("{}: {}", function, why), code});
}

Nvml::~Nvml() {
  if (initialised_) std::ignore = call("nvmlShutdown");
}

Result<std::vector<NvidiaGpu>> Nvml::open() {
  std::vector<NvidiaGpu> gpus;
  library_ = ::dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (library_ == nullptr) {
    // The loader names a file that it has found by its path, and one that it has not as it was asked for.
    const std::string why = ::dlerror();
    if (why.starts_with("libnvidia-ml.so.1:")) return gpus;
    return fail(why);
  }
  ALLOT_TRY(call("nvmlInit_v2"));
  initialised_ = true;

  unsigned count = 0;
  ALLOT_TRY(call("nvmlDeviceGetCount_v2", &count));
  std::multimap<std::array<unsigned, 3>, NvidiaGpu> by_address;
  for (unsigned index = 0; index < count; ++index) {
    void* handle = nullptr;
    const auto found = call("nvmlDeviceGetHandleByIndex_v2", index, &handle);
    const int code = found ? 0 : found.error().system_code;
    if (code == kNoPermission || code == kBlockedByCgroup) continue;  // CUDA does not count it either
    ALLOT_TRY(found);
    PciInfo pci;
    ALLOT_TRY(call("nvmlDeviceGetPciInfo_v3", handle, &pci));
    auto gpu = describe(handle);
    ALLOT_TRY(gpu);
    by_address.emplace(std::array{pci.domain, pci.bus, pci.device}, std::move(*gpu));
  }
  gpus.reserve(by_address.size());
  for (auto& [address, gpu] : by_address) gpus.push_back(std::move(gpu));
  return gpus;
}

Result<NvidiaGpu> Nvml::describe(void* handle) const {
  std::array<char, kNameBytes + 1> name{};
  ALLOT_TRY(call("nvmlDeviceGetName", handle, name.data(), kNameBytes));
  unsigned minor = 0;
  const auto numbered = call("nvmlDeviceGetMinorNumber", handle, &minor);
  if (!numbered && numbered.error().system_code != kNotSupported) ALLOT_TRY(numbered);
  return NvidiaGpu{handle, name.data(), numbered ? fmt::format("/dev/nvidia{}", minor) : ""};
}

std::optional<std::uint32_t> Nvml::busy_percent(const NvidiaGpu& gpu) const {
  Utilisation rates;
  if (!call("nvmlDeviceGetUtilizationRates", gpu.handle, &rates)) return std::nullopt;
  return std::min(rates.gpu, 100U);
}

// Only newer drivers tell apart what they have set aside for themselves.
std::optional<std::uint64_t> Nvml::used_bytes(const NvidiaGpu& gpu) const {
  if (MemoryV2 memory; call("nvmlDeviceGetMemoryInfo_v2", gpu.handle, &memory)) {
    return memory.total - std::min(memory.total, memory.reserved + memory.free);
  }
  if (Memory memory; call("nvmlDeviceGetMemoryInfo", gpu.handle, &memory)) return memory.used;
  return std::nullopt;
}

}  // namespace allot::host
