// The guard of a login node. At each interval it surveys the users, has them judged, and makes the throttles
// and the terminals agree with the verdicts and with the controller's blocks.
#include "warden/enforcer.h"

#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include "warden/guard/casebook.h"
#include "warden/guard/herald.h"
#include "warden/guard/notices.h"
#include "warden/guard/throttle/throttles.h"

namespace allot::warden {
namespace guard {
namespace {

// For a throttle that would not come off once the rule has gone.
constexpr Seconds kRetry{10};
constexpr std::size_t kMostUnseen = 256;

// The same after a restart, and no other agent's on the machine.
std::string cgroup_name(const host::Spool& spool) {
  struct stat folder{};
  ::stat(spool.path().c_str(), &folder);
  return fmt::format("allot-guard.{:x}.{:x}", folder.st_dev, folder.st_ino);
}

void log(const Offence& spell) {
  const char* mode = spell.report_only ? " (report only)" : "";
  if (spell.end) return spdlog::info("login_guard{}: the spell of user {} is over", mode, number(spell.user));
  spdlog::warn("login_guard{}: user {} is {} for {}% CPU and {} MiB: {}", mode, number(spell.user),
               spell.throttled ? "throttled" : "warned", spell.cpu_percent, spell.memory_mib, spell.command);
}

class Guard final : public Enforcer {
 public:
  explicit Guard(Post post)
      : post_(std::move(post)),
        file_(post_.spool.path() + "/guard"),
        throttles_(
            book_.holds, [this] { return save(); }, post_.jobs_cgroup, cgroup_name(post_.spool)),
        timer_(post_.loop) {
    auto known = Casebook::load(file_);
    if (!known) spdlog::error("login_guard: {}; see that no throttle is left", known.error().message);
    book_ = std::move(known).value_or(Casebook{});
    judge_ = Judge{book_.open};
  }

  void follow(const NodeRules& rules) override {
    const bool is_brief = std::exchange(rules_, &rules) != nullptr;
    const auto& rule = rules.rules.guard;
    fitness_ = rule ? check_host(*rule) : Result<>{};
    const bool watches = rule && is_own_proc();
    if (book_.acknowledge(rules.guard.heard)) is_saved_ = false;
    note(judge_.dismiss(wall_clock(), [&](const Offence& spell) { return !watches || is_void(spell); }));
    if (watches) watch(*rule);
    if (is_brief) report();
    if (!rule && !book_.unheard.empty()) {  // no Brief will acknowledge them
      book_.unheard.clear();
      is_saved_ = false;
    }
    if (!watches) return stand_down();
    enforce();
  }

 private:
  [[nodiscard]] Result<> check_host(const LoginGuard& rule) const {
    if (!is_own_proc()) return fail("/proc is not that of the agent's PID namespace; mount one that is");
    const auto able = rule.report_only ? Result<>{} : throttles_.check();
    if (able) return {};
    return fail("cannot throttle: " + able.error().message + "; mend that, or set report_only = true");
  }

  [[nodiscard]] bool is_void(const Offence& spell) const {
    const auto& pardons = rules_->guard.pardons;
    return spell.report_only != rules_->rules.guard->report_only ||
           std::any_of(pardons.begin(), pardons.end(),
                       [&](const Pardon& each) { return each.covers(spell); });
  }

  // A Brief does not put off the next pass, or many of them would blind the guard.
  void watch(const LoginGuard& rule) {
    if (!survey_) {
      survey_.emplace(post_.jobs_cgroup).pass(*rules_, judge_);
      interval_ = {};
    }
    survey_->list(rule.programs);
    if (std::exchange(interval_, rule.interval) != rule.interval) timer_.set(interval_, [this] { look(); });
  }

  void look() {
    timer_.set(interval_, [this] { look(); });
    Sample sample{.time = wall_clock(), .length = survey_->pass(*rules_, judge_)};
    const Activities& activities = survey_->activities();
    for (const auto& [user, activity] : activities) sample.loads[user] = activity.load;
    sample.command_of = [&](UserId user) { return command_text(command_behind(activities.at(user))); };
    note(judge_.weigh(*rules_->rules.guard, sample));
    enforce();
    report();
  }

  void stand_down() {
    enforce();
    timer_.cancel();
    survey_.reset();
    herald_ = {};
    if (!throttles_.held().empty()) timer_.set(kRetry, [this] { stand_down(); });
  }

  void note(const std::vector<Offence>& changed) {
    for (const Offence& spell : changed) {
      log(spell);
      book_.queue(spell);
      if (spell.end) close(spell);
      is_saved_ = false;
    }
  }

  // Work that has no terminal, as from cron or `ssh HOST COMMAND`, must not lead to a block unannounced.
  void close(const Offence& spell) {
    std::erase_if(book_.unseen, [&](const Offence& each) { return each.user == spell.user; });
    if (book_.unseen.size() >= kMostUnseen) book_.unseen.erase(book_.unseen.begin());
    if (!spell.report_only && !herald_.has_reached(spell.user)) book_.unseen.push_back(spell);
    herald_.forget(spell.user);
  }

  void tell_of_unseen() {
    const auto is_done_with = [&](const Offence& spell) {
      if (!enforces() || is_void(spell) || spell.time + rules_->rules.guard->remember < wall_clock())
        return true;
      const auto activity = survey_->activities().find(spell.user);
      if (activity == survey_->activities().end()) return false;
      Herald once;
      once.tell(spell.user, activity->second.processes, past_spell_notice(*rules_, spell));
      return once.has_reached(spell.user);
    };
    if (std::erase_if(book_.unseen, is_done_with) > 0) is_saved_ = false;
  }

  // Always all of them and in order, since the controller knows only the last serial that it has had.
  void report() const {
    for (const Offence& each : book_.unheard)
      post_.report(report::Offended{std::make_shared<const Offence>(each)});
  }

  Result<> save() {
    book_.open = judge_.open();
    auto saved = book_.save(file_);
    is_saved_ = saved.has_value();
    return saved;
  }

  [[nodiscard]] const Block* block_of(UserId user) const {
    const auto& blocks = rules_->guard.blocks;
    const auto found =
        std::find_if(blocks.begin(), blocks.end(), [&](const Block& each) { return each.user == user; });
    return found == blocks.end() ? nullptr : &*found;
  }

  [[nodiscard]] bool enforces() const {
    return survey_ && rules_->rules.guard && !rules_->rules.guard->report_only;
  }

  [[nodiscard]] bool is_to_hold(UserId user) const {
    if (!enforces() || !survey_->activities().contains(user)) return false;
    const Offence* spell = judge_.spell_of(user);
    return block_of(user) != nullptr || (spell != nullptr && spell->throttled);
  }

  Result<> release(UserId user) {
    ALLOT_TRY(throttles_.release(user));
    if (survey_ && survey_->activities().contains(user))
      herald_.tell(user, survey_->activities().at(user).processes, release_notice(*rules_));
    herald_.forget(user);
    return {};
  }

  Result<> deal_with(UserId user, const Activity& activity) {
    auto held =
        is_to_hold(user) && fitness_ ? throttles_.hold(user, *rules_->rules.guard, activity) : Result<>{};
    if (const Block* block = block_of(user)) {
      herald_.tell(user, activity.processes, block_notice(*rules_, *block));
    } else if (const Offence* spell = judge_.spell_of(user)) {
      herald_.tell(user, activity.processes, spell_notice(*rules_, *spell));
    }
    return held;
  }

  void enforce() {
    Result<> kept = fitness_;
    const auto mind = [&](Result<> outcome) {
      if (kept) kept = std::move(outcome);
    };
    for (const UserId user : throttles_.held()) {
      if (!is_to_hold(user)) mind(release(user));
    }
    if (enforces()) {
      for (const auto& [user, activity] : survey_->activities()) mind(deal_with(user, activity));
    }
    tell_of_unseen();
    if (!is_saved_) mind(save());
    post_.breach(kept ? std::nullopt : std::optional{"[login_guard]: " + kept.error().message});
  }

  Post post_;
  std::string file_;
  const NodeRules* rules_ = nullptr;
  Result<> fitness_;
  Casebook book_;
  bool is_saved_ = true;
  Judge judge_;
  Throttles throttles_;
  std::optional<Survey> survey_;  // while it watches
  Herald herald_;
  Seconds interval_{0};  // at which the timer runs
  host::Timer timer_;
};

}  // namespace
}  // namespace guard

std::unique_ptr<Enforcer> enforce_guard(Post post) { return std::make_unique<guard::Guard>(std::move(post)); }

}  // namespace allot::warden
