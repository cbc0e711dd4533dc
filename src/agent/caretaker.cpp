#include "agent/caretaker.h"

#include <spdlog/spdlog.h>

namespace allot::agent {

Caretaker::Caretaker(host::EventLoop& loop, wire::ReportSink& controller, std::string node,
                     std::vector<std::string> environment)
    : loop_(loop),
      controller_(controller),
      node_(std::move(node)),
      environment_(std::move(environment)),
      check_timer_(loop) {}

void Caretaker::brief(NodeUpkeep upkeep) {
  if (upkeep.health_check != upkeep_.health_check) {
    checking_.reset();
    health_.reset();
  }
  upkeep_ = std::move(upkeep);
  check_timer_.cancel();
  // A complaint of a check that has been taken out of the site must not stand for ever.
  if (upkeep_.health_check.empty()) health_.emplace();
  if (health_) controller_.send({node_, *health_});
  if (!upkeep_.health_check.empty()) check();
}

// One that hangs beyond the reach of SIGKILL has failed, and is not joined by more.
void Caretaker::check() {
  check_timer_.set(std::min<Seconds>(upkeep_.health_interval, std::chrono::years{100}), [this] { check(); });
  if (checking_ && checking_->alive()) return;
  checking_.emplace(loop_,
                    host::Chore{"health check", upkeep_.health_check, environment_, upkeep_.command_timeout},
                    std::bind_front(&Caretaker::checked, this));
}

void Caretaker::checked(std::optional<std::string> complaint) {
  if (health_ && health_->complaint == complaint) return;
  if (complaint) spdlog::warn("{}: {}", node_, *complaint);
  health_ = {std::move(complaint)};
  controller_.send({node_, *health_});
}

void Caretaker::reboot() {
  if (upkeep_.reboot.empty()) return spdlog::error("cannot reboot {}: the site has no command for it", node_);
  if (rebooting_ && rebooting_->alive()) return;
  spdlog::info("rebooting {}", node_);
  const host::Chore chore{"reboot", upkeep_.reboot, environment_, upkeep_.command_timeout, true};
  rebooting_.emplace(loop_, chore, [this](const std::optional<std::string>& failure) {
    if (failure) spdlog::error("{}: {}", node_, *failure);
  });
}

}  // namespace allot::agent
