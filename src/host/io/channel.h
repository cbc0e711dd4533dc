// Messages and descriptors over a unix socket, for a process that must never block on its peer.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "host/io/event_loop.h"
#include "wire/framing.h"

namespace allot::host {

// One sendmsg() or recvmsg(), with at most kMaxPassed descriptors. Received ones are added to `passed`.
inline constexpr std::size_t kMaxPassed = 3;
ssize_t send_passing(int socket, std::string_view bytes, std::span<const int> passed, int flags);
ssize_t receive_passed(int socket, std::span<char> buffer, std::vector<Fd>& passed);

// What a channel takes from its peer, who may be any user.
struct Intake {
  std::size_t frame_bytes = wire::kMaxRequestBytes;
  bool descriptors = false;  // otherwise any that are sent never become ours
};

class Channel {
 public:
  // `on_change` is called when bytes have come or gone, or the peer has left. It may destroy the channel.
  Channel(EventLoop& loop, Fd socket, Callback on_change, Intake intake = {});

  // Queues without limit; see unsent_bytes(). Does nothing once the peer has left.
  template <class Message>
  void send(const Message& message, Fd passed = {}) {
    send_frames(wire::to_frame(message), std::move(passed));
  }
  void send_frames(std::string frames, Fd passed = {});
  [[nodiscard]] std::size_t unsent_bytes() const { return unsent_bytes_; }

  // The next message, if it has come. A malformed one closes the channel.
  template <class Message>
  [[nodiscard]] std::optional<Message> receive() {
    return unless_broken(reader_.next<Message>());
  }
  // The same, but passes over a message that only a newer release knows.
  template <class Message>
  [[nodiscard]] std::optional<Message> receive_known() {
    return unless_broken(reader_.next_known<Message>());
  }
  // The descriptor that came with the message just received; empty if we had no room for it.
  [[nodiscard]] Fd take_passed();
  // The memory that incoming messages take. It is freed when all that has come has been received.
  [[nodiscard]] std::size_t held_bytes() const { return held_bytes_; }

  // Messages that came before can still be received.
  [[nodiscard]] bool closed() const { return closed_; }
  void close();

 private:
  struct Parcel {
    std::string bytes;
    Fd passed;
    std::size_t sent = 0;
  };

  template <class Message>
  std::optional<Message> unless_broken(Result<std::optional<Message>> message) {
    if (!message || reader_.buffered_bytes() == 0) empty_reader();
    if (message) return std::move(*message);
    close();
    return std::nullopt;
  }
  void empty_reader();

  void read_some();
  void flush();

  Fd socket_;
  Watch watch_;
  Intake intake_;
  wire::FrameReader reader_{intake_.frame_bytes};
  std::size_t held_bytes_ = 0;
  std::vector<Fd> passed_;
  std::deque<Parcel> unsent_;
  std::size_t unsent_bytes_ = 0;
  bool closed_ = false;
};

}  // namespace allot::host
