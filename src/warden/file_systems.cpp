// Keeps a node out of service while a file system that it should have is not mounted, or does not answer.
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "base/text/strings.h"
#include "warden/enforcer.h"
#include "warden/mounts/mount_table.h"
#include "warden/mounts/probe.h"

namespace allot::warden {
namespace {

constexpr const char* kMountTable = "/proc/self/mountinfo";
constexpr std::size_t kLargestTable = 64 << 20;
// A host with containers changes its mounts in bursts, and one look serves for a burst.
constexpr Millis kBurst{50};
constexpr Seconds kRetryPause{5};
constexpr int kMostReadings = 4;

class MountWatcher final : public Enforcer {
 public:
  explicit MountWatcher(Post post) : post_(std::move(post)), timer_(post_.loop) {}

  void follow(const NodeRules& rules) override {
    std::vector<FileSystem> wanted = rules.rules.file_systems;
    std::erase_if(wanted, [&](const FileSystem& each) {
      return std::ranges::count(each.servers, rules.node.name) > 0;
    });
    if (wanted.empty() && watched_.empty()) return;
    std::vector<Watched> next;
    for (FileSystem& each : wanted) {
      const auto known =
          std::ranges::find_if(watched_, [&](const Watched& old) { return is_alike(old.file_system, each); });
      next.push_back(known != watched_.end() ? std::move(*known) : Watched{});
      next.back().file_system = std::move(each);
    }
    watched_ = std::move(next);
    watched_.empty() ? stop() : examine();
  }

 private:
  struct Watched {
    FileSystem file_system;
    std::optional<std::string> fault;  // that the table of mounts shows
    std::unique_ptr<Probe> probe;
    std::uint32_t probed_mount = 0;
  };

  // Whether what a probe has found out still holds.
  static bool is_alike(const FileSystem& a, const FileSystem& b) {
    return a.path == b.path && a.probe_timeout == b.probe_timeout;
  }

  void stop() {
    timer_.cancel();
    is_look_due_ = false;
    watch_.reset();
    table_.reset();
    post_.breach(std::nullopt);
  }

  // The kernel marks the open file with EPOLLPRI at each change, so nothing is done between changes.
  Result<> listen() {
    if (table_) return {};
    table_.reset(::open(kMountTable, O_RDONLY | O_CLOEXEC));
    if (!table_) return fail_errno(kMountTable);
    watch_.emplace(post_.loop, table_.get(), EPOLLPRI, [this] {
      if (!std::exchange(is_look_due_, true)) timer_.set(kBurst, [this] { examine(); });
    });
    return {};
  }

  Result<std::vector<Mount>> read_once() {
    if (::lseek(table_.get(), 0, SEEK_SET) < 0) return fail_errno(kMountTable);
    return read_all(table_.get(), kLargestTable).map(parse_mounts);
  }

  // A reading during which mounts change may skip a line, so a loss is believed only if it is seen again.
  Result<std::vector<Mount>> read_mounts() {
    ALLOT_TRY(listen());
    auto mounts = read_once();
    const auto is_lost = [&](const Watched& each) {
      return !each.fault && !mount_of(each.file_system, *mounts);
    };
    for (int count = 1; count < kMostReadings && mounts && std::ranges::any_of(watched_, is_lost); ++count)
      mounts = read_once();
    return mounts;
  }

  void examine() {
    is_look_due_ = false;
    timer_.cancel();
    const auto mounts = read_mounts();
    unreadable_.reset();
    if (mounts) {
      for (Watched& each : watched_) judge(each, *mounts);
    } else {
      unreadable_ = mounts.error().message;
      timer_.set(kRetryPause, [this] { examine(); });
    }
    report();
  }

  // What an automounter has not mounted is not probed, since that would mount it.
  void judge(Watched& watched, const std::vector<Mount>& mounts) {
    const FileSystem& file_system = watched.file_system;
    const auto found = mount_of(file_system, mounts);
    watched.fault = found ? std::nullopt : std::optional{found.error().message};
    const Mount* mount = found.value_or(nullptr);
    if (mount == nullptr || !file_system.probe_timeout) return watched.probe.reset();
    if (watched.probe && watched.probed_mount == mount->id) return;
    watched.probed_mount = mount->id;
    watched.probe = std::make_unique<Probe>(post_.loop, strays_, file_system.path, *file_system.probe_timeout,
                                            [this] { report(); });
  }

  void report() const {
    std::vector<std::string> reasons;
    if (unreadable_) reasons.push_back("[file_systems]: cannot watch the mounts: " + *unreadable_);
    for (const Watched& each : watched_) {
      if (const auto& fault = each.probe ? each.probe->trouble() : each.fault)
        reasons.push_back(fmt::format("[file_systems.{}]: {}", each.file_system.name, *fault));
    }
    post_.breach(reasons.empty() ? std::nullopt : std::optional{join(reasons, "; ")});
  }

  Post post_;
  Probe::Strays strays_;  // outlives the probes
  std::vector<Watched> watched_;
  std::optional<std::string> unreadable_;
  Fd table_;
  std::optional<host::Watch> watch_;
  bool is_look_due_ = false;
  host::Timer timer_;
};

}  // namespace

std::unique_ptr<Enforcer> enforce_file_systems(Post post) {
  return std::make_unique<MountWatcher>(std::move(post));
}

}  // namespace allot::warden
