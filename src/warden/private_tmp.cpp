// [private_tmp]: sees that jobs can get their /tmp here, and removes the folders that none has removed.
// Supervisors do the rest.
#include <spdlog/spdlog.h>
#include <unistd.h>

#include "base/text/strings.h"
#include "host/process/programs.h"
#include "host/tmp/folders.h"
#include "warden/enforcer.h"

namespace allot::warden {
namespace {

constexpr Seconds kCheckPatience{5};
constexpr Minutes kUsualPause{5};
constexpr Seconds kPauseInBreach{3};
constexpr std::chrono::days kTidyPatience{1};

class PrivateTmpEnforcer final : public Enforcer {
 public:
  explicit PrivateTmpEnforcer(Post post) : post_(std::move(post)), timer_(post_.loop) {}

  void follow(const NodeRules& rules) override {
    const auto& rule = rules.rules.private_tmp;
    if (::geteuid() != 0) {
      return post_.breach(rule ? std::optional{"[private_tmp] needs an agent that is root"} : std::nullopt);
    }
    const std::string shelf = rule ? host::tmp_shelf(rule->folder, rules.node.name) : "";
    if (shelf == shelf_) return shelf.empty() ? void() : check_meanwhile();
    timer_.cancel();
    check_.reset();
    tidying_.reset();
    if (!shelf_.empty()) clear_out(retiring_, "retire");
    shelf_ = shelf;
    if (shelf.empty()) return post_.breach(std::nullopt);
    check_at_once();
  }

 private:
  using Chore = std::optional<host::RunningChore>;

  [[nodiscard]] host::Chore check() const {
    return {.name = "the check of " + shelf_,
            .command = {host::beside_own_program("allot-tmp"), "check", shelf_},
            .timeout = kCheckPatience};
  }

  // This holds up the agent, since no job may start before the outcome is known.
  void check_at_once() {
    auto loop = host::EventLoop::make();
    if (!loop) return judge(loop.error().message, "");
    bool done = false;
    Chore chore;
    chore.emplace(*loop, check(), [&](const auto& failure) {
      done = true;
      judge(failure, chore->end_of_output());
    });
    while (!done) loop->turn();
  }

  // One that hangs beyond SIGKILL gets no company.
  void check_meanwhile() {
    if (check_ && check_->alive()) return timer_.set(kPauseInBreach, [this] { check_meanwhile(); });
    check_.emplace(post_.loop, check(),
                   [this](const auto& failure) { judge(failure, check_->end_of_output()); });
  }

  // A failure's own words are cut short, and the output is not.
  void judge(const std::optional<std::string>& failure, std::string_view output) {
    timer_.set(failure ? kPauseInBreach : Seconds{kUsualPause}, [this] { check_meanwhile(); });
    if (failure)
      return post_.breach(fmt::format("[private_tmp] {}", output.empty() ? *failure : trim(output)));
    post_.breach(std::nullopt);
    if (!tidying_ || !tidying_->alive()) clear_out(tidying_, "tidy");
  }

  void clear_out(Chore& chore, const char* manner) {
    const host::Chore removal{
        .name = "the removal of ended jobs' /tmp",
        .command = {host::beside_own_program("allot-tmp"), manner, shelf_, post_.spool.path()},
        .timeout = kTidyPatience};
    chore.emplace(post_.loop, removal, [](const auto& failure) {
      if (failure) spdlog::warn("{}", *failure);
    });
  }

  Post post_;
  std::string shelf_;  // empty while the rule is off
  host::Timer timer_;
  Chore check_;
  Chore tidying_;
  Chore retiring_;  // of the shelf before this one
};

}  // namespace

std::unique_ptr<Enforcer> enforce_private_tmp(Post post) {
  return std::make_unique<PrivateTmpEnforcer>(std::move(post));
}

}  // namespace allot::warden
