// The connection between an agent and the controller, as src/cluster keeps it.
//
// A connection delivers in order until it breaks, and its two ends notice that at different times. Beyond
// what a real one does, it repeats any message at once, and much later those that model/orders.h lets be.
#pragma once

#include "model/orders.h"
#include "world.h"

namespace allot::simulation {

struct Cluster;
class Machine;

class Link {
 public:
  Link(Cluster& cluster, Machine& machine);

  void send_up(const Report& report);
  void send_down(const Order& order);

  // Loses what is on its way, and lets no new connection be made for so long.
  void cut(Millis span);
  void gain_agent();
  // What a dead process has sent still arrives, until the other end notices.
  void lose_agent();
  void lose_controller();

 private:
  using Connection = std::uint32_t;  // 0 for none

  void dial();
  void dial_later(Millis most);
  void close_at_hub();
  void let_hub_notice();
  void let_agent_notice();
  // `arrival` is that of the message before, which this one cannot overtake.
  void carry(Instant& arrival, Connection connection, bool may_come_late,
             const std::function<void()>& deliver);

  Cluster& cluster_;
  World& world_;
  Machine& machine_;
  Connection latest_ = 0;
  Connection broken_ = 0;  // it and all before it carry nothing
  Connection at_hub_ = 0;
  Connection at_agent_ = 0;
  std::uint32_t agent_ = 0;  // counts its starts and deaths
  std::uint32_t agent_at_hub_ = 0;
  bool has_said_hello_ = false;
  Instant cut_until_;
  Instant last_up_;
  Instant last_down_;
};

}  // namespace allot::simulation
