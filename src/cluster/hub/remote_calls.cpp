#include "cluster/hub/remote_calls.h"

#include "net/messages.h"

namespace allot::cluster {

// For any thread.
class RemoteCalls::Answerer final : public wire::ReplySink {
 public:
  Answerer(RemoteCalls& calls, std::uint64_t id) : post_(calls.exchange_.post), calls_(calls), id_(id) {}

  void finish(const wire::Reply& reply) override { send_part(reply, nullptr); }

  void send_part(const wire::Reply& reply, std::function<void()> then) override {
    std::string message = net::encode(net::Answer{net::encode(reply), !then});
    post_([&calls = calls_, id = id_, message = std::move(message), then = std::move(then)]() mutable {
      calls.pass_back(id, std::move(message), std::move(then));
    });
  }

 private:
  host::Post& post_;
  RemoteCalls& calls_;
  std::uint64_t id_;
};

// A call whose stream is lost is left to be answered in vain, since its caller may be about to ask again.
void RemoteCalls::accept(const Visitor& peer, std::unique_ptr<net::Stream> stream) {
  const std::uint64_t id = ++last_id_;
  const auto on_drained = [this, id] {
    if (const auto then = std::exchange(calls_.at(id).on_taken, nullptr)) then();
  };
  stream->listen({[this, id](const std::string& message) { hear(id, message); },
                  [this, id](const net::Closure& /*closure*/) { calls_.erase(id); }, on_drained});
  calls_.emplace(id, Open{peer, std::move(stream)});
}

void RemoteCalls::hear(std::uint64_t id, const std::string& message) {
  Open& open = calls_.at(id);
  if (open.answer) return desk_.hang_up(calls_.extract(id).mapped().answer);
  auto call = net::decode<net::HostCall>(message);
  auto request =
      call.and_then([](const net::HostCall& each) { return net::decode<wire::Request>(each.request); });
  if (!request || request->version > wire::kProtocolVersion) {
    refuse(*open.stream, open.peer, "its call is malformed, or comes from a newer allot");
    calls_.erase(id);
    return;
  }
  open.answer = std::make_shared<Answerer>(*this, id);
  desk_.call_from(open.peer.name, std::move(call->caller), std::move(request->call), open.answer);
}

void RemoteCalls::pass_back(std::uint64_t id, std::string message, host::Callback then) {
  const auto found = calls_.find(id);
  if (found == calls_.end()) return;
  found->second.stream->send(std::move(message));
  found->second.on_taken = std::move(then);
  if (!found->second.on_taken) calls_.erase(found);
}

void RemoteCalls::close_unless(const std::function<bool(const Visitor&)>& may_stay) {
  std::erase_if(calls_, [&](const auto& entry) { return !may_stay(entry.second.peer); });
}

}  // namespace allot::cluster
