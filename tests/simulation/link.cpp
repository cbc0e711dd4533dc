#include "cluster.h"

namespace allot::simulation {
namespace {

constexpr Seconds kLongestToNotice{40};

const Occasion kLate = fault("a message is late");
const Occasion kRepeated = fault("a message is repeated at once");
const Occasion kRepeatedLate = fault("a message is repeated after later ones");
const Occasion kLostOrder = fault("an order is lost");
const Occasion kLostLaunch = fault("a node is cut off as a launch is sent");
const Occasion kLostReport = fault("a report is lost");

constexpr auto kOrders = std::to_array<std::string_view>(
    {"Launch", "Control", "GrantStep", "Signal", "Forget", "Enlist", "Brief", "Reboot", "Appraise"});
static_assert(kOrders.size() == std::variant_size_v<decltype(Order::body)>);

std::string describe(const Order& order) {
  std::string text{kOrders.at(order.body.index())};
  if (order.run != RunId{}) text += ' ' + name_of(order.run);
  const auto* launch = std::get_if<order::Launch>(&order.body);
  const auto* control = launch != nullptr ? &launch->control : std::get_if<order::Control>(&order.body);
  return control != nullptr && control->stop ? text + ", to stop" : text;
}

std::string describe(const Report& report) {
  if (const auto* ended = std::get_if<report::RunEnded>(&report.body))
    return "RunEnded " + name_of(ended->run);
  if (const auto* ended = std::get_if<report::StepEnded>(&report.body))
    return "StepEnded " + name_of(ended->run);
  const auto& hello = std::get<report::Hello>(report.body);
  std::string text = "Hello, " + hello.boot_id;
  for (const RunId run : hello.runs) text += ", " + name_of(run);
  return text;
}

}  // namespace

Link::Link(Cluster& cluster, Machine& machine)
    : cluster_(cluster), world_(cluster.world), machine_(machine) {}

void Link::carry(Instant& arrival, Connection connection, bool may_come_late,
                 const std::function<void()>& deliver) {
  const std::string& name = machine_.name();
  const Millis delay = world_.span_up_to(world_.strikes(kLate, 20, name) ? 30s : 4ms);
  arrival = std::max(arrival, world_.now() + delay);
  const auto arrive = [this, connection, deliver] {
    if (connection > broken_) deliver();
  };
  world_.after(arrival - world_.now(), arrive);
  if (world_.strikes(kRepeated, 40, name)) world_.after(arrival - world_.now(), arrive);
  if (may_come_late && world_.strikes(kRepeatedLate, 20, name))
    world_.after(arrival - world_.now() + world_.span_up_to(2min), arrive);
}

void Link::send_up(const Report& report) {
  const bool is_hello = std::holds_alternative<report::Hello>(report.body);
  has_said_hello_ = at_agent_ != 0 && (has_said_hello_ || is_hello);
  if (!has_said_hello_) return;
  if (world_.strikes(kLostReport, 100, machine_.name())) return cut(0s);
  carry(last_up_, at_agent_, !is_hello, [this, connection = at_agent_, report] {
    if (connection != at_hub_) return;
    if (world_.trial.traced) world_.say("controller", "from {}: {}", report.node, describe(report));
    cluster_.controller.post(report);
  });
}

void Link::send_down(const Order& order) {
  if (at_hub_ == 0) return;
  if (world_.strikes(kLostOrder, 100, machine_.name())) return cut(0s);
  if (std::holds_alternative<order::Launch>(order.body) && world_.strikes(kLostLaunch, 20, machine_.name()))
    return cut(Seconds{world_.dice.below(120)});
  const bool may_come_late = std::holds_alternative<order::Forget>(order.body) ||
                             std::holds_alternative<order::GrantStep>(order.body);
  carry(last_down_, at_hub_, may_come_late, [this, connection = at_hub_, order] {
    if (connection != at_agent_) return;
    if (world_.trial.traced) world_.say(order.node, "gets {}", describe(order));
    machine_.obey(order);
  });
}

void Link::cut(Millis span) {
  cut_until_ = std::max(cut_until_, world_.now() + span);
  broken_ = latest_;
  let_hub_notice();
  let_agent_notice();
}

void Link::gain_agent() {
  ++agent_;
  dial_later(100ms);
}

void Link::lose_agent() {
  ++agent_;
  at_agent_ = 0;
  let_hub_notice();
}

void Link::lose_controller() {
  at_hub_ = 0;
  let_agent_notice();
}

void Link::let_hub_notice() {
  if (at_hub_ == 0) return;
  world_.after(world_.span_up_to(kLongestToNotice), [this, connection = at_hub_] {
    if (connection == at_hub_) close_at_hub();
  });
}

void Link::let_agent_notice() {
  if (at_agent_ == 0) return;
  world_.after(world_.span_up_to(kLongestToNotice), [this, connection = at_agent_] {
    if (connection != at_agent_) return;
    at_agent_ = 0;
    dial_later(100ms);
  });
}

void Link::close_at_hub() {
  at_hub_ = 0;
  world_.say("controller", "has lost the link to {}", machine_.name());
  cluster_.controller.post(Report{machine_.name(), report::Silent{}});
}

void Link::dial_later(Millis most) {
  world_.after(Millis{world_.dice.from(1, static_cast<std::uint32_t>(most.count()))}, [this, agent = agent_] {
    if (agent == agent_) dial();
  });
}

// The hub lets an agent replace its own connection, but not that of another process.
void Link::dial() {
  const bool is_taken = at_hub_ != 0 && agent_at_hub_ != agent_;
  if (world_.now() < cut_until_ || !cluster_.controller.is_up() || is_taken) return dial_later(4s);
  if (at_hub_ != 0) close_at_hub();
  at_hub_ = at_agent_ = ++latest_;
  agent_at_hub_ = agent_;
  has_said_hello_ = false;
  last_up_ = last_down_ = world_.now();
  world_.say(machine_.name(), "is linked");
  send_down({machine_.name(), {}, order::Enlist{}});
}

}  // namespace allot::simulation
