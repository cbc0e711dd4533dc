#include "base/os/host_vitals.h"

#include <sys/sysinfo.h>
#include <sys/utsname.h>

namespace allot {

std::optional<HostVitals> read_host_vitals() {
  utsname names{};
  struct sysinfo figures{};
  if (::uname(&names) != 0 || ::sysinfo(&figures) != 0) return std::nullopt;
  return HostVitals{.architecture = names.machine,
                    .system = std::string(names.sysname) + ' ' + names.release + ' ' + names.version,
                    .booted = wall_clock() - Seconds{figures.uptime},
                    .load_hundredths = (std::uint64_t{figures.loads[1]} * 100) >> SI_LOAD_SHIFT,
                    .free_memory_mib = (std::uint64_t{figures.freeram} * figures.mem_unit) >> 20};
}

}  // namespace allot
