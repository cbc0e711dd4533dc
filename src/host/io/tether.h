// A byte stream between a command and a supervisor on another host, which survives the loss of its path.
//
//   command -- Tether -- leg -- agent == gRPC == agent -- leg -- Tether -- supervisor
//
// Each Tether gives its owner an ordinary socket. It keeps what the owner writes until the other Tether has
// passed it on, and sends that again on each new leg. A leg carries Parcels, as frames. One that just closes
// means that an agent or the network has gone, and the command's Tether is then given another. If the process
// at an end goes, its agent says so with severing_frame().
#pragma once

#include "host/io/channel.h"

namespace allot::host {

struct Parcel {
  std::uint64_t offset = 0;  // of `bytes` in the sender's stream
  std::string bytes;
  bool last = false;                   // the stream ends after `bytes`
  std::uint64_t taken = 0;             // how much of the receiver's stream the sender is done with
  bool taken_all = false;              // and its end too
  std::optional<std::string> severed;  // the other end is gone for good, for this reason

  static void fields(auto& s, auto& f) {
    f(1, s.offset)(2, s.bytes)(3, s.last)(4, s.taken)(5, s.taken_all)(6, s.severed);
  }
};

// No Parcel's frame is longer.
inline constexpr std::size_t kMaxParcelBytes = 128 << 10;

[[nodiscard]] std::string severing_frame(std::string why);

class Tether {
 public:
  using Excuse = std::function<std::string(std::string why)>;

  // `owner` is one end of a socket pair. `on_change` is called after anything has happened, and may destroy
  // the tether. If it is severed before anything has come, the owner reads what `excuse` makes.
  Tether(EventLoop& loop, Fd owner, Callback on_change, Excuse excuse = nullptr);

  // Replaces the leg that it had, if any.
  void take_leg(Fd leg);
  // The owner can still read what has come, and then finds its socket closed.
  void sever(std::string why);

  [[nodiscard]] bool needs_leg() const { return !leg_ && !other_gone_; }
  // From the other Tether, which says something on each new leg.
  [[nodiscard]] std::uint64_t parcels_heard() const { return parcels_heard_; }
  // One end has closed, and the other has been given all that it wrote.
  [[nodiscard]] bool finished() const { return other_gone_ && !owner_; }

 private:
  void hear();
  void take(Parcel parcel);
  void pump();
  void read_from_owner();
  void write_to_owner();
  void send_unsent();

  EventLoop& loop_;
  Callback on_change_;
  Excuse excuse_;
  Fd owner_;
  Watch owner_watch_;
  std::optional<Channel> leg_;

  std::string outgoing_;  // from offset `confirmed_` on
  std::uint64_t confirmed_ = 0;
  std::uint64_t sent_ = 0;  // on this leg
  bool owner_closed_ = false;
  bool sent_last_ = false;

  std::string incoming_;  // from offset `delivered_` on
  std::uint64_t delivered_ = 0;
  std::uint64_t told_of_ = 0;  // of `delivered_`, on this leg
  bool other_gone_ = false;
  std::uint64_t parcels_heard_ = 0;
};

}  // namespace allot::host
