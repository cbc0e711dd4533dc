#include "daemon/door.h"

#include <spdlog/spdlog.h>
#include <sys/socket.h>
#include <unistd.h>

#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/post.hpp>
#include <asio/signal_set.hpp>
#include <asio/steady_timer.hpp>

#include "daemon/quota.h"
#include "model/limits.h"
#include "wire/framing.h"
#include "wire/unix_socket.h"

namespace allot::daemon {
namespace {

using Descriptor = asio::posix::stream_descriptor;

constexpr Millis kAcceptPause{100};

struct Host {
  wire::CallSink* controller = nullptr;
  Porter porter;
  Quota connections{connections_per_user()};
  Quota unread_bytes{limits::kUnreadBytesPerUser};
  std::array<char, 64 << 10> scratch{};
};

// One command's connection. Only ReplySink's methods may be called from other threads.
class Visit final : public wire::ReplySink, public std::enable_shared_from_this<Visit> {
 public:
  Visit(asio::io_context& loop, Host& host, Fd socket, Identity caller)
      : loop_(loop), host_(host), socket_(loop, socket.release()), caller_(std::move(caller)) {}

  void begin() {
    const UserId own{::geteuid()};
    if (own != UserId::root && caller_.user != own && caller_.user != UserId::root) {
      return turn_away(
          {.cause = Cause::access_denied, .subject = "this cluster serves only the user who started it"});
    }
    counted_ = host_.connections.take(caller_.user, 1);
    if (!counted_) return turn_away_for("commands connected at once", host_.connections);
    read();
  }

  void finish(const wire::Reply& reply) override { send_part(reply, nullptr); }

  void send_part(const wire::Reply& reply, std::function<void()> then) override {
    asio::post(loop_,
               [self = shared_from_this(), frame = wire::to_frame(reply), then = std::move(then)]() mutable {
                 if (!then) self->busy_ = false;
                 self->write(std::move(frame), std::move(then));
               });
  }

 private:
  // Reading goes on during a call, to learn when the caller leaves.
  void read() {
    ssize_t count = 0;
    while ((count = ::read(socket_.native_handle(), host_.scratch.data(), host_.scratch.size())) > 0) {
      if (!take({host_.scratch.data(), static_cast<std::size_t>(count)})) return;
    }
    if (count == 0 || (errno != EAGAIN && errno != EINTR)) return leave();
    socket_.async_wait(Descriptor::wait_read, [self = shared_from_this()](const asio::error_code& error) {
      if (!error && self->socket_.is_open()) self->read();
    });
  }

  // False if nothing more is to be read.
  bool take(std::string_view bytes) {
    if (busy_ || !outgoing_.empty()) return leave(), false;
    if (!host_.unread_bytes.take(caller_.user, bytes.size())) {
      return turn_away_for("bytes being sent at once", host_.unread_bytes), false;
    }
    unread_bytes_ += bytes.size();
    reader_.feed(bytes);
    auto request = reader_.next<wire::Request>();
    if (!request) return turn_away({.cause = Cause::malformed, .subject = request.error().message}), false;
    if (!*request) return true;
    forget_unread();
    pass_on(std::move(**request));
    return socket_.is_open() && !closing_;
  }

  void pass_on(wire::Request request) {
    if (request.version == 0 || request.version > wire::kProtocolVersion) {
      return turn_away({.cause = Cause::unavailable,
                        .subject = "this command and the daemon are from different releases of allot; "
                                   "run `allot down` with the old one and `allot up` with the new"});
    }
    if (std::holds_alternative<wire::call::Attach>(request.call) ||
        std::holds_alternative<wire::call::Tunnel>(request.call)) {
      host_.porter(caller_, std::move(request.call), Fd{socket_.release()});
      return leave();
    }
    busy_ = true;
    host_.controller->call(caller_, std::move(request.call), shared_from_this());
  }

  void write(std::string frame, std::function<void()> then) {
    if (!socket_.is_open()) return;
    // Nearly every answer fits in the socket's buffer, and is then done with before the caller can react.
    const ssize_t sent = ::send(socket_.native_handle(), frame.data(), frame.size(), MSG_NOSIGNAL);
    if (sent == std::ssize(frame)) return written(then);
    if (sent < 0 && errno != EAGAIN) return leave();
    outgoing_ = std::move(frame);
    outgoing_.erase(0, static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
    socket_.async_wait(Descriptor::wait_write, [self = shared_from_this(), then = std::move(then)](
                                                   const asio::error_code& error) mutable {
      if (!error) self->write(std::exchange(self->outgoing_, {}), std::move(then));
    });
  }

  void written(const std::function<void()>& then) {
    if (then) then();
    if (closing_) leave();
  }

  void turn_away(Rejection rejection) {
    closing_ = true;
    write(wire::to_frame(wire::Reply{Refusal{{std::move(rejection)}}}), nullptr);
  }

  void turn_away_for(std::string what, const Quota& quota) {
    turn_away({Cause::over_limit, Outlook::not_now, quota.each() + 1, quota.each(), std::move(what)});
  }

  void forget_unread() {
    reader_ = wire::FrameReader{wire::kMaxRequestBytes};
    host_.unread_bytes.give_back(caller_.user, std::exchange(unread_bytes_, 0));
  }

  void leave() {
    asio::error_code ignored;
    std::ignore = socket_.close(ignored);
    forget_unread();
    if (std::exchange(counted_, false)) host_.connections.give_back(caller_.user, 1);
    if (std::exchange(busy_, false)) host_.controller->hang_up(shared_from_this());
  }

  asio::io_context& loop_;
  Host& host_;
  Descriptor socket_;
  Identity caller_;
  wire::FrameReader reader_{wire::kMaxRequestBytes};
  std::size_t unread_bytes_ = 0;
  std::string outgoing_;  // the rest of a frame that did not fit
  bool counted_ = false;
  bool busy_ = false;  // a call has yet to get its last part
  bool closing_ = false;
};

}  // namespace

struct Door::Parts {
  Host host;
  asio::io_context loop{1};
  asio::signal_set signals{loop, SIGTERM, SIGINT};
  Descriptor listener{loop};
  Descriptor pipe{loop};
  asio::steady_timer pause{loop};

  // Asio's own accept would leave the socket open across the agent's spawns.
  void accept() {
    while (Fd socket{::accept4(listener.native_handle(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)}) {
      auto caller = wire::peer_identity(socket.get());
      if (caller) std::make_shared<Visit>(loop, host, std::move(socket), std::move(*caller))->begin();
    }
    const auto again = [this](const asio::error_code& error) {
      if (!error) accept();
    };
    if (errno == EAGAIN) return listener.async_wait(Descriptor::wait_read, again);
    spdlog::warn("{}", fail_errno("cannot accept a command").value().message);
    pause.expires_after(kAcceptPause);
    pause.async_wait(again);
  }
};

Door::Door() : parts_(std::make_unique<Parts>()) {
  parts_->signals.async_wait([this](const asio::error_code& /*error*/, int /*signal*/) { stop(); });
}

Door::~Door() = default;

void Door::open(Fd listener, wire::CallSink& controller, Porter porter) {
  parts_->host.controller = &controller;
  parts_->host.porter = std::move(porter);
  parts_->listener.assign(listener.release());
  parts_->listener.non_blocking(true);
  asio::post(parts_->loop, [this] { parts_->accept(); });
}

void Door::on_end_of(Fd pipe, std::function<void()> then) {
  parts_->pipe.assign(pipe.release());
  parts_->pipe.async_wait(Descriptor::wait_read, [then = std::move(then)](const asio::error_code& error) {
    if (!error) then();
  });
}

void Door::run() {
  parts_->loop.run();
  parts_->listener.close();
}

void Door::stop() {
  asio::post(parts_->loop, [this] { parts_->loop.stop(); });
}

}  // namespace allot::daemon
