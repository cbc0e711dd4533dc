#include "agent/activity/counters.h"

#include <unistd.h>

#include <algorithm>

#include "base/text/strings.h"
#include "host/files.h"

namespace allot::agent {
namespace {

using Words = std::vector<std::string_view>;

std::uint64_t number_at(const Words& words, std::size_t place) {
  return place < words.size() ? parse_u64(words[place]).value_or(0) : 0;
}

std::uint64_t growth(std::uint64_t before, std::uint64_t after) { return after - std::min(before, after); }

// "cpu user nice system idle iowait irq softirq steal guest guest_nice". A guest's time is in `user` too, and
// stolen time is no work of this host's.
void read_cpus(std::string_view stat, Counters& counters) {
  for (const std::string_view line : split(stat, '\n')) {
    if (!line.starts_with("cpu")) break;
    if (!line.starts_with("cpu ")) {
      ++counters.cpus;
      continue;
    }
    const Words ticks = split(line, ' ');
    for (const std::size_t place : {1U, 2U, 3U, 6U, 7U}) counters.busy_ticks += number_at(ticks, place);
    for (const std::size_t place : {4U, 5U, 8U}) counters.idle_ticks += number_at(ticks, place);
  }
}

// "NAME: BYTES and seven more counts of what it received, then the same of what it sent".
std::map<std::string, Counters::Traffic> read_interfaces(const std::string& root) {
  constexpr std::size_t kSentBytes = 8;
  std::map<std::string, Counters::Traffic> real;
  std::map<std::string, Counters::Traffic> others;
  const std::string table = host::read_small(root + "/proc/net/dev");
  for (const std::string_view line : split(table, '\n')) {
    const auto [label, figures] = cut(line, ':');
    const std::string name{trim(label)};
    if (!figures || name == "lo") continue;
    const Words counts = split(*figures, ' ');
    const std::string device = std::string{root}.append("/sys/class/net/").append(name).append("/device");
    (::access(device.c_str(), F_OK) == 0 ? real : others)[name] = {number_at(counts, 0),
                                                                   number_at(counts, kSentBytes)};
  }
  return real.empty() ? others : real;
}

}  // namespace

std::optional<Counters> read_counters(const std::string& root) {
  Counters counters;
  read_cpus(host::read_small(root + "/proc/stat"), counters);
  const std::string memory = host::read_small(root + "/proc/meminfo");
  if (counters.cpus == 0 || memory.empty()) return std::nullopt;
  // Kernels before 3.14 have only the second.
  const char* key = memory.find("MemAvailable") != std::string::npos ? "MemAvailable" : "MemFree";
  counters.available_memory_mib = host::value_of(memory, key) >> 10;
  counters.interfaces = read_interfaces(root);
  return counters;
}

HostActivity activity_between(const Counters& before, const Counters& after, Millis elapsed) {
  const std::uint64_t busy = growth(before.busy_ticks, after.busy_ticks);
  const std::uint64_t all = std::max<std::uint64_t>(busy + growth(before.idle_ticks, after.idle_ticks), 1);
  Counters::Traffic moved;
  for (const auto& [name, now] : after.interfaces) {
    const auto then = before.interfaces.find(name);
    if (then == before.interfaces.end()) continue;
    moved.received_bytes += growth(then->second.received_bytes, now.received_bytes);
    moved.sent_bytes += growth(then->second.sent_bytes, now.sent_bytes);
  }
  const auto elapsed_ms = static_cast<std::uint64_t>(std::max(elapsed, Millis{1}).count());
  return {.cpu_permille = static_cast<std::uint32_t>((busy * 1000 + all / 2) / all),
          .available_memory_mib = after.available_memory_mib,
          .received_bytes_per_s = moved.received_bytes * 1000 / elapsed_ms,
          .sent_bytes_per_s = moved.sent_bytes * 1000 / elapsed_ms,
          .cpus = after.cpus};
}

}  // namespace allot::agent
