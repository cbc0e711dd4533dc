#include "warden/guard/throttle/slices.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/os/capture.h"
#include "base/text/strings.h"
#include "host/cgroups/cgroup_mounts.h"
#include "host/files.h"

namespace allot::warden::guard {
namespace {

constexpr CaptureLimits kPatience{Seconds{25}, 4096};
constexpr std::uint32_t kMostTries = 2;
// Leaves room for a shell, and for `kill`.
constexpr std::uint64_t kHeadroomMib = 64;

const char* systemctl() {
  return ::access("/usr/bin/systemctl", X_OK) == 0 ? "/usr/bin/systemctl" : "/bin/systemctl";
}

std::uint64_t number_in(std::string_view text) { return parse_u64(trim(text)).value_or(0); }

std::string quota_setting(std::uint64_t hundredths) {
  if (hundredths == 0) return "CPUQuota=";
  // Older releases of systemd take only whole numbers.
  if (hundredths % 100 == 0) return fmt::format("CPUQuota={}%", hundredths / 100);
  return fmt::format("CPUQuota={}.{:02}%", hundredths / 100, hundredths % 100);
}

std::string memory_setting(std::uint64_t bytes) {
  return "MemoryHigh=" + (bytes == 0 ? "infinity" : std::to_string(bytes));
}

class Slice {
 public:
  explicit Slice(UserId user) : unit_(fmt::format("user-{}.slice", number(user))) {
    const auto v1 = host::cgroup_of(::getpid(), "cpu");
    const auto own = v1 ? v1 : host::cgroup_of(::getpid(), "");
    if (own) folder_ = own->mount + "/user.slice/" + unit_;
    is_v2_ = !v1;
  }

  [[nodiscard]] bool is_v2() const { return is_v2_; }

  [[nodiscard]] bool has(pid_t pid) const {
    return host::read_small(proc_path(pid, "cgroup")).find(":/user.slice/" + unit_ + '/') !=
           std::string::npos;
  }

  // These two are what the kernel enforces, as a Lowered has it.
  [[nodiscard]] std::uint64_t cpu_limit() const {
    const std::string both =
        is_v2_ ? read("/cpu.max") : read("/cpu.cfs_quota_us") + ' ' + read("/cpu.cfs_period_us");
    const auto [quota, period] = cut(both, ' ');
    const std::uint64_t period_us = number_in(period.value_or(""));
    return period_us == 0 ? 0 : (number_in(quota) * 10'000 + period_us / 2) / period_us;
  }
  [[nodiscard]] std::uint64_t memory_limit() const { return number_in(read("/memory.high")); }

  // Without swap, a limit below what the slice holds would stall every process in it for good.
  [[nodiscard]] std::uint64_t ceiling_bytes(std::uint64_t limit_mib) const {
    const std::uint64_t held_mib =
        host::Cgroup{{wire::Containment::cgroup_v2, folder_}}.memory().own_bytes >> 20;
    return std::max(limit_mib, held_mib + held_mib / 10 + kHeadroomMib) << 20;
  }

  [[nodiscard]] Result<> set(const std::vector<std::string>& settings) const {
    Invocation command{{systemctl(), "--no-ask-password", "set-property", "--runtime", unit_}};
    command.words.insert(command.words.end(), settings.begin(), settings.end());
    const auto ran = capture({&command, 1}, kPatience).front();
    if (ran && ran->status == 0) return {};
    std::string why{ran ? cut(trim(ran->err), '\n').first : ran.error().message};
    if (const auto at = why.find(unit_); at != std::string::npos) why.replace(at, unit_.size(), "a slice");
    return fail("systemctl set-property failed: " + why);
  }

  // Where systemd keeps a runtime property. One that is left there would hide the administrator's own.
  [[nodiscard]] std::string drop_in(std::string_view property) const {
    return fmt::format("/run/systemd/system.control/{}.d/50-{}.conf", unit_, property);
  }

 private:
  [[nodiscard]] std::string read(const char* file) const { return host::read_small(folder_ + file); }

  std::string unit_;
  std::string folder_;
  bool is_v2_ = false;
};

// Whether the property has to be set, which is then noted. `daemon-reload` can bring back a higher limit.
bool lower(std::optional<Lowered>& noted, std::uint64_t now, std::uint64_t wanted,
           const std::string& drop_in) {
  if (now != 0 && now <= wanted) return false;
  if (!noted) noted = Lowered{now, wanted, ::access(drop_in.c_str(), F_OK) == 0};
  if (now != 0) noted->from = now;
  return true;
}

// Not if an administrator has set another value since.
bool is_to_restore(const std::optional<Lowered>& noted, std::uint64_t now) {
  return noted && (now == 0 || now == noted->to || now == noted->from);
}

Result<> keep_limits(const Hold& hold, SliceHold& noted, const Slice& slice, const Save& save) {
  std::vector<std::string> settings;
  const bool lacks_quota =
      lower(noted.cpu, slice.cpu_limit(), 100ULL * hold.cpu_percent, slice.drop_in("CPUQuota"));
  if (lacks_quota) settings.push_back(quota_setting(noted.cpu->to));
  noted.tries = lacks_quota ? noted.tries + 1 : 0;
  if (slice.is_v2()) {
    const std::uint64_t ceiling = noted.memory ? noted.memory->to : slice.ceiling_bytes(hold.memory_mib);
    if (lower(noted.memory, slice.memory_limit(), ceiling, slice.drop_in("MemoryHigh")))
      settings.push_back(memory_setting(ceiling));
  }
  if (settings.empty()) return {};
  ALLOT_TRY(save());
  ALLOT_TRY(slice.set(settings));
  if (noted.tries <= kMostTries) return {};
  return fail("CPUQuota has no effect on users' slices; see that systemd gives them the cpu controller");
}

}  // namespace

bool is_under_systemd() {
  return ::access("/run/systemd/system", F_OK) == 0 && trim(host::read_small("/proc/1/comm")) == "systemd";
}

Result<Means> plan_slice_hold() {
  if (::access(systemctl(), X_OK) != 0) return fail("this host runs systemd, but has no systemctl");
  if (host::cgroup_of(::getpid(), "cpu")) return SliceHold{};
  const auto own = host::cgroup_of(::getpid(), "");
  if (own && host::lists(host::read_small(own->mount + "/cgroup.controllers"), ' ', "cpu"))
    return SliceHold{};
  return fail("this host's cgroups have no cpu controller");
}

Result<> tighten(const Hold& hold, SliceHold& slice, const Activity& activity, const Save& save) {
  const Slice own{hold.user};
  const auto is_inside = [&](const Sighting& process) { return own.has(process.pid); };
  if (std::any_of(activity.processes.begin(), activity.processes.end(), is_inside))
    ALLOT_TRY(keep_limits(hold, slice, own, save));
  if (activity.culprit == 0 || own.has(activity.culprit)) return {};
  // One that has just ended is in no cgroup.
  if (::access(proc_path(activity.culprit, "exe").c_str(), F_OK) != 0) return {};
  return fail(
      "a heavy process is outside its user's slice, and so is not throttled; "
      "put pam_systemd into the PAM stack of the service that started it");
}

Result<> undo(const Hold& hold, const SliceHold& slice) {
  const Slice own{hold.user};
  std::vector<std::string> settings;
  std::vector<std::string> drop_ins;
  if (is_to_restore(slice.cpu, own.cpu_limit())) {
    settings.push_back(quota_setting(slice.cpu->from));
    if (!slice.cpu->had_drop_in) drop_ins.push_back(own.drop_in("CPUQuota"));
  }
  if (is_to_restore(slice.memory, own.memory_limit())) {
    settings.push_back(memory_setting(slice.memory->from));
    if (!slice.memory->had_drop_in) drop_ins.push_back(own.drop_in("MemoryHigh"));
  }
  if (!settings.empty()) ALLOT_TRY(own.set(settings));
  for (const std::string& file : drop_ins) {
    ::unlink(file.c_str());
    ::rmdir(host::parent_of(file).c_str());
  }
  return {};
}

}  // namespace allot::warden::guard
