#include "cli/common/lifelines.h"

#include <sys/socket.h>

#include <csignal>
#include <list>
#include <thread>

#include "cli/common/client.h"
#include "host/io/post.h"
#include "host/io/tether.h"
#include "wire/session.h"

namespace allot::cli {
namespace {

constexpr Millis kFirstPause{20};
constexpr Millis kLongestPause{1000};
// The controller has just heard from the node, so one that stays out of reach is behind a firewall or the
// like.
constexpr Seconds kFirstContactPatience{30};

// Reads the agent's answer and no further, since the leg's first parcel may follow at once.
Result<Fd> open_leg(const wire::call::Tunnel& call) {
  auto connection = connect_to_cluster();
  ALLOT_TRY(connection);
  ALLOT_TRY(connection->send(wire::Request{.call = call}));
  const std::string done = wire::to_frame(wire::Reply{wire::Done{}});
  std::string answer(done.size(), '\0');
  if (::recv(connection->fd(), answer.data(), answer.size(), MSG_WAITALL) != std::ssize(done) ||
      answer != done)
    return fail("the agent has turned the call down");
  return std::move(*connection).release();
}

std::string excuse(std::string why) {
  return wire::to_frame(wire::session::FromSupervisor{wire::session::Failed{std::move(why)}});
}

class Lifeline {
 public:
  Lifeline(host::EventLoop& loop, Fd owner, wire::call::Introduce introduction, std::string ticket)
      : loop_(loop),
        tether_(
            loop, std::move(owner), [this] { mind_leg(); }, excuse),
        introduction_(std::move(introduction)),
        tunnel_{std::move(ticket), fresh_token()},
        timer_(loop) {
    dial();
  }

  [[nodiscard]] bool finished() const { return tether_.finished(); }

 private:
  void dial() {
    heard_before_dial_ = tether_.parcels_heard();
    is_pausing_ = false;
    if (auto leg = open_leg(tunnel_)) tether_.take_leg(std::move(*leg));
    mind_leg();
  }

  void mind_leg() {
    if (!tether_.needs_leg() || std::exchange(is_pausing_, true)) return;
    if (tether_.parcels_heard() == 0 && host::Clock::now() - thrown_at_ > kFirstContactPatience)
      return tether_.sever("this host cannot reach the node's agent; the log of this host's agent says why");
    const bool had_lasted = tether_.parcels_heard() > heard_before_dial_;
    // The node itself is tried first: it may still have output of a run that is over.
    if (!had_lasted) ask_controller();
    pause_ = had_lasted ? kFirstPause : std::clamp(pause_ * 2, kFirstPause, kLongestPause);
    timer_.set(pause_, [this] { dial(); });
  }

  void ask_controller() {
    if (question_) return;
    auto connection = connect_to_cluster();
    if (!connection) return;
    question_.emplace(loop_, std::move(*connection).release(), [this] { hear_controller(); });
    question_->send(wire::Request{.call = introduction_});
  }

  // An administrator's job no longer vouches for its user once it has ended, so that refusal is final too.
  void hear_controller() {
    const auto reply = question_->receive<wire::Reply>();
    if (reply || question_->closed()) question_.reset();
    if (!reply) return;
    const auto* fresh = std::get_if<wire::Introductions>(&*reply);
    if (fresh != nullptr && fresh->tickets.size() == 1)
      tunnel_.ticket = fresh->tickets.front();  // it may have moved
    const auto* refusal = std::get_if<Refusal>(&*reply);
    if (refusal != nullptr && refusal->rejections.front().outlook == Outlook::never)
      tether_.sever("the job has left the node");
  }

  host::EventLoop& loop_;
  host::Tether tether_;
  wire::call::Introduce introduction_;
  wire::call::Tunnel tunnel_;
  std::optional<host::Channel> question_;
  host::Timer timer_;
  host::Clock::time_point thrown_at_ = host::Clock::now();
  std::uint64_t heard_before_dial_ = 0;
  Millis pause_{0};
  bool is_pausing_ = false;
};

class Carrier {
 public:
  // It is never destroyed, since its thread runs on while the process exits.
  static Result<Carrier*> start() {
    auto loop = host::EventLoop::make();
    ALLOT_TRY(loop);
    auto* carrier = new Carrier{std::move(*loop)};
    sigset_t all;
    sigset_t before;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, &before);
    std::thread{[carrier] { carrier->run(); }}.detach();
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return carrier;
  }

  void add(Fd owner, wire::call::Introduce introduction, std::string ticket) {
    post_([this, owner = std::make_shared<Fd>(std::move(owner)), introduction = std::move(introduction),
           ticket = std::move(ticket)] {
      lines_.remove_if([](const Lifeline& line) { return line.finished(); });
      lines_.emplace_back(loop_, std::move(*owner), introduction, ticket);
    });
  }

 private:
  explicit Carrier(host::EventLoop loop) : loop_(std::move(loop)) {}

  [[noreturn]] void run() {
    while (true) loop_.turn();
  }

  host::EventLoop loop_;
  host::Post post_{loop_};
  std::list<Lifeline> lines_;
};

}  // namespace

Result<wire::Connection> throw_lifeline(RunId run, std::string node, std::string ticket) {
  static const auto carrier = Carrier::start();
  ALLOT_TRY(carrier);
  auto ends = socket_pair();
  ALLOT_TRY(ends);
  (*carrier)->add(std::move(ends->first), {run, {std::move(node)}}, std::move(ticket));
  return wire::Connection{std::move(ends->second)};
}

}  // namespace allot::cli
