#include "host/io/tether.h"

#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "wire/instantiate.h"

ALLOT_WIRE_MESSAGE(allot::host::Parcel);

namespace allot::host {
namespace {

// The most that may be unconfirmed in each direction. It bounds memory, and the rate over a slow path.
constexpr std::size_t kWindowBytes = 512 << 10;
constexpr std::size_t kChunkBytes = kMaxParcelBytes / 2;

bool is_transient(int error) { return error == EAGAIN || error == EINTR; }

}  // namespace

std::string severing_frame(std::string why) { return wire::to_frame(Parcel{.severed = std::move(why)}); }

Tether::Tether(EventLoop& loop, Fd owner, Callback on_change, Excuse excuse)
    : loop_(loop),
      on_change_(std::move(on_change)),
      excuse_(std::move(excuse)),
      owner_(std::move(owner)),
      owner_watch_(loop, owner_.get(), EPOLLIN, [this] {
        pump();
        Callback{on_change_}();
      }) {}

void Tether::take_leg(Fd leg) {
  if (other_gone_) return;
  leg_.emplace(loop_, std::move(leg), [this] { hear(); }, Intake{kMaxParcelBytes});
  sent_ = confirmed_;
  sent_last_ = false;
  told_of_ = delivered_;
  leg_->send(Parcel{.offset = confirmed_, .taken = delivered_});
  pump();
}

void Tether::sever(std::string why) {
  const bool nothing_came = delivered_ == 0 && incoming_.empty();
  if (!std::exchange(other_gone_, true) && nothing_came && excuse_) incoming_ = excuse_(std::move(why));
  leg_.reset();
  pump();
}

void Tether::hear() {
  while (leg_ && !other_gone_) {
    auto parcel = leg_->receive<Parcel>();
    if (!parcel) break;
    take(std::move(*parcel));
  }
  if (leg_ && (other_gone_ || leg_->closed())) leg_.reset();
  pump();
  Callback{on_change_}();
}

void Tether::take(Parcel parcel) {
  if (parcel.severed) return sever(std::move(*parcel.severed));
  ++parcels_heard_;
  const std::uint64_t received = delivered_ + incoming_.size();
  if (parcel.offset > received || parcel.taken > confirmed_ + outgoing_.size())
    return sever("part of the stream was lost");
  const std::uint64_t known = std::min<std::uint64_t>(received - parcel.offset, parcel.bytes.size());
  incoming_.append(parcel.bytes, known);
  if (incoming_.size() > kWindowBytes) return sever("the other end sent more than it may");
  if (parcel.taken > confirmed_) {
    outgoing_.erase(0, parcel.taken - confirmed_);
    confirmed_ = parcel.taken;
    sent_ = std::max(sent_, confirmed_);
  }
  if (parcel.last) leg_->send(Parcel{.taken_all = true});
  other_gone_ = parcel.last || parcel.taken_all;
}

void Tether::pump() {
  if (!owner_) return;
  write_to_owner();
  read_from_owner();
  if (other_gone_ && incoming_.empty()) {
    owner_watch_.await(0);
    return owner_.reset();
  }
  if (leg_) send_unsent();
  const bool reads = !owner_closed_ && outgoing_.size() < kWindowBytes;
  owner_watch_.await((reads ? std::uint32_t{EPOLLIN} : 0) |
                     (incoming_.empty() ? 0 : std::uint32_t{EPOLLOUT}));
}

void Tether::read_from_owner() {
  std::array<char, kChunkBytes> chunk;
  if (other_gone_) outgoing_.clear();  // the owner may have to write before it will read
  while (!owner_closed_ && outgoing_.size() < kWindowBytes) {
    const std::size_t room = std::min(chunk.size(), kWindowBytes - outgoing_.size());
    const ssize_t count = ::recv(owner_.get(), chunk.data(), room, MSG_DONTWAIT);
    if (count < 0 && is_transient(errno)) break;
    owner_closed_ = count <= 0;
    if (count > 0) outgoing_.append(chunk.data(), static_cast<std::size_t>(count));
  }
  if (other_gone_) outgoing_.clear();
}

// What an owner that has left did not read is dropped, as a socket would drop it.
void Tether::write_to_owner() {
  if (incoming_.empty()) return;
  const ssize_t count = ::send(owner_.get(), incoming_.data(), incoming_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  if (count < 0 && is_transient(errno)) return;
  const std::size_t done = count < 0 ? incoming_.size() : static_cast<std::size_t>(count);
  incoming_.erase(0, done);
  delivered_ += done;
}

void Tether::send_unsent() {
  const std::uint64_t end = confirmed_ + outgoing_.size();
  const auto is_due = [&] {
    const bool owes_word = delivered_ - told_of_ >= kWindowBytes / 4 && leg_->unsent_bytes() < kWindowBytes;
    return sent_ < end || (owner_closed_ && !sent_last_) || owes_word;
  };
  while (is_due()) {
    Parcel parcel{.offset = sent_, .bytes = outgoing_.substr(sent_ - confirmed_, kChunkBytes)};
    sent_ += parcel.bytes.size();
    parcel.last = sent_last_ = owner_closed_ && sent_ == end;
    parcel.taken = told_of_ = delivered_;
    leg_->send(parcel);
  }
}

}  // namespace allot::host
