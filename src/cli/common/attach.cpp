#include "cli/common/attach.h"

#include <fmt/core.h>

#include <thread>

#include "cli/common/client.h"
#include "cli/common/failure_text.h"
#include "cli/common/lifelines.h"
#include "wire/session.h"

namespace allot::cli {
namespace {

namespace session = wire::session;

constexpr Millis kFirstPause{20};
constexpr Millis kLongestPause{1000};

struct NodeFailure {
  std::string node;
  Error error;
};
template <class T>
using Attempt = Result<T, NodeFailure>;
using Connections = std::vector<wire::Connection>;

tl::unexpected<NodeFailure> failure_on(std::string node, std::string why) {
  return tl::make_unexpected(NodeFailure{std::move(node), {std::move(why)}});
}

Attempt<std::vector<std::string>> tickets_for(const wire::call::Introduce& call, IfSilent if_silent) {
  for (Millis pause = kFirstPause;; pause = std::min(pause * 2, kLongestPause)) {
    auto answer = ask<wire::Introductions>(call);
    if (answer && answer->tickets.size() == call.nodes.size()) return std::move(answer->tickets);
    if (answer) return failure_on(call.nodes.front(), "the cluster gave an answer of the wrong kind");
    const auto* refusal = std::get_if<Refusal>(&answer.error());
    const Rejection why = refusal != nullptr ? refusal->rejections.front() : Rejection{};
    if (why.cause == Cause::not_running)
      return failure_on(why.subject,
                        fmt::format("job {} is not running on {}", number(call.run.job), why.subject));
    if (why.cause != Cause::unavailable) return failure_on(call.nodes.front(), slurm_message(answer.error()));
    if (if_silent == IfSilent::give_up) return failure_on(why.subject, "the node is not responding");
    std::this_thread::sleep_for(pause);
  }
}

Result<wire::Connection> attach_on_own_host(wire::call::Attach call) {
  auto connection = attach_here(std::move(call));
  ALLOT_TRY(connection);
  if (!*connection) return fail("the node is not this host");
  return std::move(**connection);
}

Result<> await_greeting(wire::Connection& connection) {
  const auto greeting = connection.receive<session::FromSupervisor>(std::nullopt);
  ALLOT_TRY(greeting);
  const auto* failed = std::get_if<session::Failed>(&*greeting);
  return failed != nullptr ? fail(failed->message) : Result<>{};
}

// Every tether is under way before any is waited for.
Attempt<Connections> attach_by_tickets(RunId run, const std::vector<std::string>& nodes, IfSilent if_silent) {
  const auto tickets = tickets_for({run, nodes}, if_silent);
  ALLOT_TRY(tickets);
  Connections connections;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const std::string& ticket = (*tickets)[i];
    auto connection =
        ticket.empty() ? attach_on_own_host({run, nodes[i], true}) : throw_lifeline(run, nodes[i], ticket);
    if (!connection) return failure_on(nodes[i], connection.error().message);
    connections.push_back(std::move(*connection));
  }
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const auto greeted = (*tickets)[i].empty() ? Result<>{} : await_greeting(connections[i]);
    if (!greeted) return failure_on(nodes[i], greeted.error().message);
  }
  return connections;
}

Attempt<Connections> attach_each(RunId run, const std::vector<std::string>& nodes, IfSilent if_silent) {
  Connections connections;
  for (const std::string& node : nodes) {
    auto connection = attach_here({run, node});
    if (!connection) return failure_on(node, connection.error().message);
    if (!*connection) return attach_by_tickets(run, nodes, if_silent);
    connections.push_back(std::move(**connection));
  }
  return connections;
}

}  // namespace

Result<wire::Connection> attach(RunId run, const std::string& node, IfSilent if_silent) {
  auto connections = attach_each(run, {node}, if_silent);
  if (!connections) return tl::make_unexpected(connections.error().error);
  return std::move(connections->front());
}

Result<Connections> attach_all(RunId run, const std::vector<std::string>& nodes) {
  auto connections = attach_each(run, nodes, IfSilent::wait);
  if (!connections) return fail(connections.error().node + ": " + connections.error().error.message);
  return std::move(*connections);
}

}  // namespace allot::cli
