#include "supervisor/agent_link.h"

#include <fcntl.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstdio>

namespace allot::supervisor {

constexpr Seconds kSavePause{1};

AgentLink::AgentLink(host::EventLoop& loop, const host::RunFolder& folder, Fd listener, Handler handler)
    : loop_(loop),
      folder_(folder),
      listener_(std::move(listener)),
      listener_watch_(loop, listener_.get(), EPOLLIN, [this] { accept(); }),
      handler_(std::move(handler)) {
  ::fcntl(listener_.get(), F_SETFL, O_NONBLOCK);
  accept();
}

Result<> AgentLink::save() {
  for (; !unsaved_.empty(); unsaved_.erase(unsaved_.begin())) {
    if (auto saved = folder_.append(unsaved_.front()); !saved) {
      if (saved.error().system_code == ENOENT) unsaved_.clear();
      if (has_unsaved()) retry_.set(kSavePause, [this] { std::ignore = save(); });
      return saved;
    }
    // With an agent here the end reaches the controller's disk at once. Without, it may wait for days.
    if (!agent_ && std::holds_alternative<report::RunEnded>(unsaved_.front())) folder_.sync();
  }
  return {};
}

void AgentLink::report(const host::Record& record) {
  unsaved_.push_back(record);
  if (const auto saved = save(); !saved) {
    std::fprintf(stderr, "cannot save how a job ended: %s\n", saved.error().message.c_str());
  }
  const std::string frame = wire::to_frame(record);
  reports_ += frame;
  if (agent_) agent_->send_frames(frame);
}

// The next agent is not let in before the last words of this one have been heard.
void AgentLink::accept() {
  Fd socket{::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)};
  if (!socket) return;
  listener_watch_.await(0);
  agent_.emplace(loop_, std::move(socket), [this] { hear(); }, host::Intake{.descriptors = true});
  agent_->send_frames(reports_);
}

void AgentLink::hear() {
  while (auto instruction = agent_->receive_known<host::Instruction>()) {
    Fd connection = std::holds_alternative<host::Adopt>(*instruction) ? agent_->take_passed() : Fd{};
    handler_(std::move(*instruction), std::move(connection));
  }
  if (!agent_->closed()) return;
  agent_.reset();
  listener_watch_.await(EPOLLIN);
}

}  // namespace allot::supervisor
