#include "warden/guard/watch/sightings.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/os/fd.h"
#include "base/text/strings.h"
#include "host/files.h"

namespace allot::warden::guard {
namespace {

// A pass is no snapshot, so a reused id can make parents go round in a circle.
constexpr int kMostGenerations = 256;

// The same process in another pass, or null.
const Sighting* again(const Sightings& sightings, const Sighting& process) {
  const Sighting* found = find(sightings, process.pid);
  return found != nullptr && found->started == process.started ? found : nullptr;
}

const Sighting* surviving_ancestor(const Sightings& before, const Sightings& after, const Sighting& gone) {
  const Sighting* ancestor = find(before, gone.parent);
  for (int generation = 0; ancestor != nullptr && generation < kMostGenerations; ++generation) {
    if (const Sighting* alive = again(after, *ancestor)) return alive;
    ancestor = find(before, ancestor->parent);
  }
  return nullptr;
}

std::optional<Sighting> read_sighting(const Fd& proc, const std::string& id) {
  const Fd file{::openat(proc.get(), (id + "/stat").c_str(), O_RDONLY | O_CLOEXEC)};
  std::array<char, 1024> text{};
  const ssize_t size = file ? ::read(file.get(), text.data(), text.size()) : 0;
  return size > 0 ? parse_sighting({text.data(), static_cast<std::size_t>(size)}) : std::nullopt;
}

}  // namespace

std::string proc_path(pid_t pid, std::string_view file) {
  return "/proc/" + std::to_string(pid) + '/' + std::string{file};
}

// The line has this process's id in each namespace from that of /proc down to its own.
bool is_own_proc() {
  return host::read_small("/proc/self/status").find("\nNSpid:\t" + std::to_string(::getpid()) + '\n') !=
         std::string::npos;
}

std::optional<Sighting> parse_sighting(std::string_view stat) {
  static const std::int64_t ticks_per_second = ::sysconf(_SC_CLK_TCK);
  static const std::int64_t page_bytes = ::sysconf(_SC_PAGESIZE);
  // The name, in parentheses, may hold anything. proc(5) numbers the field after it 3.
  const auto name_end = stat.rfind(") ");
  const auto pid = parse_u32(cut(stat, ' ').first);
  if (name_end == stat.npos || !pid) return std::nullopt;
  std::array<std::string_view, 25> fields;
  std::optional<std::string_view> rest = stat.substr(name_end + 2);
  for (std::size_t number = 3; number < fields.size(); ++number) {
    if (!rest) return std::nullopt;
    std::tie(fields[number], rest) = cut(*rest, ' ');
  }
  const auto field = [&](std::size_t number) { return parse_i64(fields[number]).value_or(0); };
  const auto time = [](std::int64_t ticks) { return Millis{ticks * 1000 / ticks_per_second}; };
  return Sighting{.pid = static_cast<pid_t>(*pid),
                  .started = static_cast<std::uint64_t>(field(22)),
                  .parent = static_cast<pid_t>(field(4)),
                  .group = static_cast<pid_t>(field(5)),
                  .session = static_cast<pid_t>(field(6)),
                  .terminal = static_cast<std::uint32_t>(field(7)),
                  .own_cpu = time(field(14) + field(15)),
                  .children_cpu = time(field(16) + field(17)),
                  .resident_bytes = static_cast<std::uint64_t>(field(24) * page_bytes)};
}

Sightings scan(const std::function<bool(UserId)>& wanted) {
  const Fd proc{::open("/proc", O_PATH | O_DIRECTORY | O_CLOEXEC)};
  Sightings sightings;
  for (const host::Subfolder& entry : host::subfolders("/proc").value_or(std::vector<host::Subfolder>{})) {
    // The folder is its user's even if the process cannot be traced, when the files in it are root's.
    struct stat folder{};
    if (!parse_u32(entry.name) || ::fstatat(proc.get(), entry.name.c_str(), &folder, 0) != 0) continue;
    if (!wanted(UserId{folder.st_uid})) continue;
    if (const auto sighting = read_sighting(proc, entry.name))
      sightings.emplace_back(*sighting).user = UserId{folder.st_uid};
  }
  std::sort(sightings.begin(), sightings.end(), [](const auto& a, const auto& b) { return a.pid < b.pid; });
  return sightings;
}

const Sighting* find(const Sightings& sightings, pid_t pid) {
  const auto found = std::partition_point(sightings.begin(), sightings.end(),
                                          [&](const Sighting& each) { return each.pid < pid; });
  return found != sightings.end() && found->pid == pid ? &*found : nullptr;
}

std::vector<Millis> cpu_spent(const Sightings& before, const Sightings& after) {
  // A parent is handed all the time of a child that ends, of which some has been counted already.
  std::vector<Millis> counted(after.size());
  for (const Sighting& process : before) {
    if (again(after, process) != nullptr) continue;
    if (const Sighting* heir = surviving_ancestor(before, after, process))
      counted[static_cast<std::size_t>(heir - after.data())] += process.own_cpu + process.children_cpu;
  }
  std::vector<Millis> spent;
  spent.reserve(after.size());
  for (const Sighting& process : after) {
    const Sighting* known = again(before, process);
    const Sighting earlier = known != nullptr ? *known : Sighting{};
    const Millis inherited = process.children_cpu - earlier.children_cpu - counted[spent.size()];
    spent.push_back(std::max(Millis{0}, process.own_cpu - earlier.own_cpu) + std::max(Millis{0}, inherited));
  }
  return spent;
}

}  // namespace allot::warden::guard
