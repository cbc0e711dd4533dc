// The controller's end of each agent's link. It passes orders and reports, and tells the core of a node that
// has fallen silent. The agent of the controller's own host is reached without one.
#pragma once

#include <atomic>
#include <deque>
#include <list>
#include <mutex>

#include "cluster/exchange.h"
#include "controller/controller.h"
#include "net/protocol.h"
#include "trust/authority.h"

namespace allot::cluster {

// What an agent last said of itself.
struct AgentFacts {
  net::up::Greeting greeting;
  std::optional<HostVitals> vitals;
  std::string number;  // that it called from
};

class Links final : public wire::OrderSink {
 public:
  // Refers to all four. `own` describes the agent of this host, which goes by `own_name`.
  Links(Exchange& exchange, controller::Controller& controller, trust::Authority& authority,
        wire::OrderSink& own_agent, std::string own_name, net::up::Greeting own);

  // These two are for any thread. An order for a node with no link is dropped: its next Hello brings it
  // again. So is a launch whose link is made after this call, since it would follow a Hello that lacks it.
  void send(std::vector<Order> orders) override;
  void describe(std::vector<wire::NodeState>& nodes) override;

  // An enrolled host has called net::kLinkMethod.
  void accept(const Visitor& peer, std::unique_ptr<net::Stream> stream);
  // Ends the links of hosts whose keys are no longer enrolled, and tells the others which those are.
  void apply_revocations();

  // Calls back once the nodes have every order so far, or with the name of one that has no link.
  using Confirmed = std::function<void(const std::optional<std::string>& silent)>;
  void confirm(const std::vector<std::string>& nodes, Confirmed then);

  [[nodiscard]] bool is_linked(const std::string& host) const {
    return host == own_name_ || by_host_.contains(host);
  }
  [[nodiscard]] std::optional<AgentFacts> facts_of(const std::string& host);

 private:
  struct Confirmation {
    std::size_t awaited = 0;
    Confirmed then;  // empty once it has been called
  };
  struct Link {
    Link(host::EventLoop& loop, Visitor other) : peer(std::move(other)), silence_timer(loop) {}

    Visitor peer;
    std::unique_ptr<net::Stream> stream;
    std::optional<std::uint32_t> version;  // once it has been greeted
    std::uint64_t serial = 0;              // likewise: how many had been greeted before it
    host::Timer silence_timer;
    Instant renewed;
    std::deque<std::shared_ptr<Confirmation>> syncs;
  };
  using Place = std::list<Link>::iterator;

  void hear(Place link, const std::string& message);
  [[nodiscard]] Result<> greet(Place link, net::up::Greeting greeting);
  [[nodiscard]] Result<> take(Link& link, net::Up message);
  void take_beat(Link& link, net::up::Beat beat);
  void send_terms(Link& link);
  void await_beats(Place link);
  void follow_site();
  void drop(Place link, const std::string& why);

  Exchange& exchange_;
  controller::Controller& controller_;
  trust::Authority& authority_;
  wire::OrderSink& own_agent_;
  const std::string own_name_;
  std::vector<std::string> revoked_keys_;
  std::list<Link> links_;
  std::map<std::string, Place> by_host_;  // those that have been greeted
  std::atomic<std::uint64_t> greeted_ = 0;
  Millis beat_every_{0};
  host::Timer site_timer_;

  std::mutex facts_mutex_;
  std::map<std::string, AgentFacts> facts_;
};

}  // namespace allot::cluster
