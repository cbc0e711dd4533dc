// Without cgroups: the run is the supervisor's descendants, and their memory is read from /proc.
#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "base/text/strings.h"
#include "host/supervision.h"
#include "supervisor/track/tracker.h"

namespace allot::supervisor {
namespace {

// Below this, counting shared pages twice matters less than the cost of finding them.
constexpr std::uint64_t kWorthSharingBytes = 8 << 20;
constexpr Millis kUsualPause{200};
constexpr Millis kPauseOverLimit{20};

class PollingTracker final : public Tracker {
 public:
  PollingTracker(std::string run_folder, std::uint64_t limit_bytes)
      : mark_prefix_(std::move(run_folder) + '/'), limit_bytes_(limit_bytes) {}

  host::MemoryReading memory(StepId step) override {
    Account& account = steps_[step];
    account.bytes.clear();
    host::MemoryReading total;
    for (const pid_t pid : members(step)) {
      const host::MemoryReading resident = host::resident_memory(pid);
      account.bytes[pid] = resident.own_bytes;
      total.mapped_bytes = std::max(total.mapped_bytes, resident.mapped_bytes);
    }
    if (account.bytes.size() > 1 && account.total() > kWorthSharingBytes) {
      for (auto& [pid, bytes] : account.bytes) bytes = host::proportional_memory(pid).value_or(bytes);
    }
    total.own_bytes = account.total();
    return total;
  }

  // A child of vfork() seems for a moment to double its parent's memory, so one reading is not enough.
  void enforce_limits() override {
    const auto victim = choose_victim();
    was_over_limit_ = victim && !was_over_limit_;
    if (!victim || was_over_limit_) return;
    ::kill(victim->pid, SIGKILL);
    steps_[victim->step].killed.insert(victim->pid);
  }

  [[nodiscard]] std::uint64_t oom_kills(StepId step) const override {
    const auto account = steps_.find(step);
    return account == steps_.end() ? 0 : account->second.killed.size();
  }

  [[nodiscard]] Millis longest_pause() const override {
    return was_over_limit_ ? kPauseOverLimit : kUsualPause;
  }

  [[nodiscard]] std::vector<std::string> marks(StepId step) const override {
    return {fmt::format("{}={}{}", host::kMarkVariable, mark_prefix_, number(step))};
  }

  void look_afresh() override { census_.reset(); }

 private:
  struct Account {
    std::uint64_t limit_bytes = 0;
    std::map<pid_t, std::uint64_t> bytes;
    std::set<pid_t> killed;

    [[nodiscard]] std::uint64_t total() const {
      std::uint64_t sum = 0;
      for (const auto& [pid, amount] : bytes) sum += amount;
      return sum;
    }
  };

  struct Victim {
    StepId step{};
    pid_t pid = 0;
    std::uint64_t bytes = 0;
  };

  // As the kernel would: the largest process under a limit that is exceeded.
  [[nodiscard]] std::optional<Victim> choose_victim() const {
    std::uint64_t run_bytes = 0;
    for (const auto& [step, account] : steps_) run_bytes += account.total();
    const auto over = [](std::uint64_t bytes, std::uint64_t limit) { return limit > 0 && bytes > limit; };
    std::optional<Victim> victim;
    for (const auto& [step, account] : steps_) {
      if (!over(run_bytes, limit_bytes_) && !over(account.total(), account.limit_bytes)) continue;
      for (const auto& [pid, bytes] : account.bytes) {
        if (!victim || bytes > victim->bytes) victim = Victim{step, pid, bytes};
      }
    }
    return victim;
  }

  Result<host::Birth> fork_into(StepId step, std::uint64_t limit_bytes) override {
    steps_[step].limit_bytes = limit_bytes;
    const pid_t child = ::fork();
    if (child < 0) return fail_errno("fork");
    return host::Birth{child};
  }

  [[nodiscard]] std::optional<StepId> marked_step(pid_t pid) const {
    const std::string mark = host::variable_of(pid, host::kMarkVariable);
    const auto step =
        mark.starts_with(mark_prefix_) ? parse_u32(mark.substr(mark_prefix_.size())) : std::nullopt;
    return step && steps_.contains(StepId{*step}) ? std::optional{StepId{*step}} : std::nullopt;
  }

  void take_census() {
    std::map<pid_t, StepId> step_of;
    census_.emplace();
    for (const host::Process& process : descendants()) {
      const auto parent = step_of.find(process.parent);
      auto step = parent != step_of.end() ? parent->second : known_step(process.pid, process.group);
      if (!step) step = marked_step(process.pid);
      if (!step) step = oldest_step();
      if (!step) continue;
      step_of[process.pid] = *step;
      (*census_)[*step].push_back(process.pid);
    }
  }

  std::vector<pid_t> list(StepId step) override {
    if (!census_) take_census();
    return (*census_)[step];
  }

  void remove_step(StepId step) override { steps_.erase(step); }
  bool remove_run() override { return true; }

  std::string mark_prefix_;
  std::uint64_t limit_bytes_;
  std::map<StepId, Account> steps_;
  std::optional<std::map<StepId, std::vector<pid_t>>> census_;
  bool was_over_limit_ = false;
};

}  // namespace

std::unique_ptr<Tracker> track_by_polling(std::string run_folder, std::uint64_t limit_bytes) {
  return std::make_unique<PollingTracker>(std::move(run_folder), limit_bytes);
}

}  // namespace allot::supervisor
