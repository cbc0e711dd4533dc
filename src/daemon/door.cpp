#include "daemon/door.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/socket.h>
#include <unistd.h>

#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/post.hpp>
#include <asio/signal_set.hpp>
#include <asio/steady_timer.hpp>

#include "daemon/quota.h"
#include "daemon/slots.h"
#include "model/limits.h"
#include "wire/framing.h"
#include "wire/undecoded.h"
#include "wire/unix_socket.h"

namespace allot::daemon {
namespace {

using Descriptor = asio::posix::stream_descriptor;

constexpr Millis kAcceptPause{100};
// Answers go out between two rounds, however fast callers come.
constexpr int kAcceptsPerRound = 64;
constexpr Seconds kStallPatience{2};
// What a user may still have connected once descriptors are scarce.
constexpr std::size_t kFewConnections = 4;

wire::Reply try_later(std::string why) {
  return Refusal{{{.cause = Cause::unavailable, .outlook = Outlook::not_now, .subject = std::move(why)}}};
}

wire::Reply out_of_descriptors() {
  return try_later(
      fmt::format("the daemon is at its limit of {} open files; try again, or have its "
                  "`ulimit -Hn` raised",
                  ::sysconf(_SC_OPEN_MAX)));
}

// The kernel gives out the lowest free number, so this tells whether the last eighth has been reached.
bool is_scarce(int descriptor) { return descriptor >= ::sysconf(_SC_OPEN_MAX) / 8 * 7; }

// These cost the controller nothing while they wait, which may be for days.
bool needs_no_slot(const wire::Call& call) {
  const auto* step = std::get_if<wire::call::CreateStep>(&call);
  return std::holds_alternative<wire::call::AwaitJob>(call) || (step != nullptr && step->wait);
}

struct Host {
  wire::CallSink* controller = nullptr;
  Porter porter;
  Quota connections{connections_per_user()};
  Quota unread_bytes{limits::kUnreadBytesPerUser};
  Slots slots;
  std::function<void()> watch_lines;  // for when someone gets in line
  std::array<char, 64 << 10> scratch{};
};

// One command's connection. Only ReplySink's methods may be called from other threads.
class Visit final : public wire::ReplySink, public std::enable_shared_from_this<Visit> {
 public:
  Visit(asio::io_context& loop, Host& host, Fd socket, Identity caller)
      : loop_(loop), host_(host), socket_(loop, socket.release()), caller_(std::move(caller)) {}

  // The caller has left, and only now is the controller done with its call. This may be any thread.
  ~Visit() override {
    if (has_slot_) asio::post(loop_, [&host = host_, user = caller_.user] { host.slots.give_back(user); });
  }

  void begin() {
    const UserId own{::geteuid()};
    if (own != UserId::root && caller_.user != own && caller_.user != UserId::root) {
      return turn_away(
          {.cause = Cause::access_denied, .subject = "this cluster serves only the user who started it"});
    }
    if (host_.connections.held_by(caller_.user) >= kFewConnections && is_scarce(socket_.native_handle()))
      return refuse(out_of_descriptors());
    counted_ = host_.connections.take(caller_.user, 1);
    if (!counted_) return turn_away_at(host_.connections.each(), "commands connected at once");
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
    if (busy_ || in_line_ || !outgoing_.empty()) return leave(), false;
    if (!host_.unread_bytes.take(caller_.user, bytes.size())) {
      return turn_away_at(host_.unread_bytes.each(), "bytes of requests in transit"), false;
    }
    unread_bytes_ += bytes.size();
    reader_.feed(bytes);
    auto frame = reader_.next<wire::Undecoded>();
    if (!frame) return turn_away_for(frame.error()), false;
    if (!*frame) return true;
    free_reader();
    route(std::move(**frame));
    return socket_.is_open() && !closing_;
  }

  void turn_away_for(const Error& error) { turn_away({.cause = Cause::malformed, .subject = error.message}); }

  void route(wire::Undecoded frame) {
    auto decoded = wire::from_frame_body<wire::Request>(frame.body);
    if (!decoded) return turn_away_for(decoded.error());
    wire::Request& request = *decoded;
    if (request.version == 0 || request.version > wire::kProtocolVersion) {
      return turn_away({.cause = Cause::unavailable,
                        .subject = "this command and the daemon are from different releases of allot; "
                                   "restart the daemon from the newer one, which leaves its jobs running"});
    }
    if (std::holds_alternative<wire::call::Attach>(request.call) ||
        std::holds_alternative<wire::call::Tunnel>(request.call)) {
      host_.porter(caller_, std::move(request.call), Fd{socket_.release()});
      return leave();
    }
    if (needs_no_slot(request.call)) return pass_on(std::move(request.call));
    has_slot_ = host_.slots.take(caller_.user);
    if (has_slot_) return pass_on(std::move(request.call));
    get_in_line(std::move(frame));
  }

  // The request counts as in transit meanwhile, and is kept as it came, which may be far smaller.
  void get_in_line(wire::Undecoded frame) {
    in_line_ = host_.slots.wait(caller_.user, [this, frame = std::move(frame)](bool has_slot) {
      in_line_.reset();
      has_slot_ = has_slot;
      if (has_slot) return pass_on(wire::from_frame_body<wire::Request>(frame.body).value().call);
      turn_away_at(Slots::kPerUser, "commands that do not read their answers");
    });
    host_.watch_lines();
  }

  void pass_on(wire::Call call) {
    forget_unread();
    busy_ = true;
    host_.controller->call(caller_, std::move(call), shared_from_this());
  }

  void write(std::string frame, std::function<void()> then) {
    if (!socket_.is_open()) return;
    note_stalled(false);
    // Nearly every answer fits in the socket's buffer, and is then done with before the caller can react.
    const ssize_t sent = ::send(socket_.native_handle(), frame.data(), frame.size(), MSG_NOSIGNAL);
    if (sent == std::ssize(frame)) return written(then);
    if (sent < 0 && errno != EAGAIN) return leave();
    note_stalled(has_slot_);
    outgoing_ = std::move(frame);
    outgoing_.erase(0, static_cast<std::size_t>(std::max<ssize_t>(sent, 0)));
    socket_.async_wait(Descriptor::wait_write, [self = shared_from_this(), then = std::move(then)](
                                                   const asio::error_code& error) mutable {
      if (!error) self->write(std::exchange(self->outgoing_, {}), std::move(then));
    });
  }

  void written(const std::function<void()>& then) {
    if (then) return then();
    if (std::exchange(has_slot_, false)) host_.slots.give_back(caller_.user);
    if (closing_) leave();
  }

  void note_stalled(bool stalled) {
    if (std::exchange(stalled_, stalled) != stalled) host_.slots.note_stalled(caller_.user, stalled);
  }

  void refuse(const wire::Reply& refusal) {
    closing_ = true;
    write(wire::to_frame(refusal), nullptr);
  }

  void turn_away(Rejection rejection) { refuse(Refusal{{std::move(rejection)}}); }

  void turn_away_at(std::size_t limit, std::string_view what) {
    refuse(try_later(fmt::format("you are at the limit of {} {}; end some, or try again", limit, what)));
  }

  // Merely to assign another would keep the buffer, for as long as the call waits.
  void free_reader() { std::ignore = std::exchange(reader_, wire::FrameReader{wire::kMaxRequestBytes}); }

  void forget_unread() { host_.unread_bytes.give_back(caller_.user, std::exchange(unread_bytes_, 0)); }

  void leave() {
    asio::error_code ignored;
    std::ignore = socket_.close(ignored);
    free_reader();
    forget_unread();
    note_stalled(false);
    if (const auto place = std::exchange(in_line_, std::nullopt)) host_.slots.withdraw(caller_.user, *place);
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
  std::optional<Slots::Place> in_line_;
  bool has_slot_ = false;
  bool stalled_ = false;  // as Slots knows it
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
  asio::steady_timer line_timer{loop};
  bool watches_lines = false;
  Fd spare;  // is given up for a moment, to tell a caller that no descriptor is left
  bool told_of_trouble = false;

  // Asio's own accept would leave the socket open across the agent's spawns.
  Fd next_caller() {
    return Fd{::accept4(listener.native_handle(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)};
  }

  // Gives the error's number, or 0 if a caller has been dealt with.
  int accept_one() {
    if (!spare) spare.reset(::open("/dev/null", O_RDONLY | O_CLOEXEC));
    if (Fd socket = next_caller()) {
      told_of_trouble = false;
      auto caller = wire::peer_identity(socket.get());
      if (caller) std::make_shared<Visit>(loop, host, std::move(socket), std::move(*caller))->begin();
      return 0;
    }
    const int error = errno;
    return (error == EMFILE || error == ENFILE) && spare ? apologise(error) : error;
  }

  int apologise(int lack) {
    spare.reset();
    const Fd socket = next_caller();
    if (!socket) return errno;
    note_trouble(lack);
    const std::string frame = wire::to_frame(out_of_descriptors());
    ::send(socket.get(), frame.data(), frame.size(), MSG_NOSIGNAL);
    return 0;
  }

  void note_trouble(int error) {
    if (!std::exchange(told_of_trouble, true))
      spdlog::warn("cannot accept commands: {}", std::generic_category().message(error));
  }

  void accept() {
    int error = 0;
    for (int round = 0; error == 0 && round < kAcceptsPerRound; ++round) error = accept_one();
    const auto again = [this](const asio::error_code& failure) {
      if (!failure) accept();
    };
    if (error == 0) return asio::post(loop, [this] { accept(); });
    if (error == EAGAIN) return listener.async_wait(Descriptor::wait_read, again);
    note_trouble(error);
    pause.expires_after(kAcceptPause);
    pause.async_wait(again);
  }

  void watch_lines() {
    if (std::exchange(watches_lines, true)) return;
    line_timer.expires_after(kStallPatience);
    line_timer.async_wait([this](const asio::error_code& error) {
      watches_lines = false;
      if (!error && host.slots.dismiss_stuck()) watch_lines();
    });
  }
};

Door::Door() : parts_(std::make_unique<Parts>()) {
  parts_->signals.async_wait([this](const asio::error_code& /*error*/, int /*signal*/) { stop(); });
}

Door::~Door() = default;

void Door::open(Fd listener, wire::CallSink& controller, Porter porter) {
  parts_->host.controller = &controller;
  parts_->host.porter = std::move(porter);
  parts_->host.watch_lines = [this] { parts_->watch_lines(); };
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
