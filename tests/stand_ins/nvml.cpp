// A stand-in for libnvidia-ml.so.1. Its GPUs are the lines of the file that STAND_IN_GPUS names, which it
// reads again on each call:
//
//   PCI_BUS MINOR_NUMBER BUSY_PERCENT USED_MIB ERROR NAME...
//
// A negative number is one that the GPU cannot tell. ERROR is the answer to a request for its handle. Without
// the file there is no driver.
//
// It shares no declaration with src/host/nvml.cpp, and writes each field at the offset that NVML's reference
// implies, so that a slip in a layout there shows.
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>
#include <vector>

namespace {

constexpr int kSuccess = 0;
constexpr int kUninitialised = 1;
constexpr int kNotSupported = 3;
constexpr int kDriverNotLoaded = 9;
constexpr int kWrongVersion = 25;
constexpr std::uint64_t kTotalBytes = std::uint64_t{80} << 30;
constexpr std::uint64_t kReservedBytes = std::uint64_t{500} << 20;

struct Gpu {
  unsigned bus = 0;
  int minor = 0;
  int percent = 0;
  int used_mib = 0;
  int error = 0;
  std::string name;
};

bool initialised = false;

std::ifstream open_list() {
  const char* path = std::getenv("STAND_IN_GPUS");
  return std::ifstream{path != nullptr ? path : ""};
}

std::vector<Gpu> gpus() {
  std::ifstream list = open_list();
  std::vector<Gpu> all;
  for (Gpu gpu; list >> gpu.bus >> gpu.minor >> gpu.percent >> gpu.used_mib >> gpu.error >> std::ws;) {
    std::getline(list, gpu.name);
    all.push_back(gpu);
  }
  return all;
}

// A handle is as wide as a pointer, and here holds the GPU's index.
using Handle = std::uintptr_t;

// The list is gone once a test has tidied up.
Gpu gpu_of(Handle handle) {
  const std::vector<Gpu> all = gpus();
  return handle < all.size() ? all[handle] : Gpu{};
}

template <class Value>
void put(void* record, std::size_t offset, Value value) {
  std::memcpy(static_cast<char*>(record) + offset, &value, sizeof value);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's
#pragma GCC visibility push(default)
extern "C" {

const char* nvmlErrorString(int code) {
  return code == kDriverNotLoaded ? "Driver Not Loaded" : "Unknown Error";
}

int nvmlInit_v2() {
  initialised = open_list().is_open();
  return initialised ? kSuccess : kDriverNotLoaded;
}

int nvmlShutdown() {
  initialised = false;
  return kSuccess;
}

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = static_cast<unsigned>(gpus().size());
  return initialised ? kSuccess : kUninitialised;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, Handle* handle) {
  *handle = index;
  return gpu_of(index).error;
}

int nvmlDeviceGetName(Handle handle, char* name, unsigned bytes) {
  std::snprintf(name, bytes, "%s", gpu_of(handle).name.c_str());
  return kSuccess;
}

int nvmlDeviceGetMinorNumber(Handle handle, unsigned* minor) {
  const int number = gpu_of(handle).minor;
  *minor = static_cast<unsigned>(number);
  return number < 0 ? kNotSupported : kSuccess;
}

int nvmlDeviceGetPciInfo_v3(Handle handle, void* pci) {
  std::memset(pci, 0, 68);
  put(pci, 20, gpu_of(handle).bus);
  return kSuccess;
}

int nvmlDeviceGetUtilizationRates(Handle handle, void* rates) {
  const int percent = gpu_of(handle).percent;
  put(rates, 0, percent);
  put(rates, 4, 1);  // of the memory's bandwidth
  return percent < 0 ? kNotSupported : kSuccess;
}

int nvmlDeviceGetMemoryInfo_v2(Handle handle, void* memory) {
  if (*static_cast<unsigned*>(memory) != 0x02000028) return kWrongVersion;
  const int mib = gpu_of(handle).used_mib;
  if (mib < 0) return kNotSupported;
  const std::uint64_t used = static_cast<std::uint64_t>(mib) << 20;
  put(memory, 8, kTotalBytes);
  put(memory, 16, kReservedBytes);
  put(memory, 24, kTotalBytes - kReservedBytes - used);
  put(memory, 32, used + kReservedBytes);
  return kSuccess;
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
