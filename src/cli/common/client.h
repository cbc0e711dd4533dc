// How a command reaches the cluster.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "wire/calls.h"
#include "wire/connection.h"

namespace allot::cli {

// A call that got no answer (an Error), or the answer "no".
using CallFailure = std::variant<Error, Refusal>;
template <class T>
using Answer = Result<T, CallFailure>;

// Connects to ALLOT_SOCKET if that is set, else to the user's own cluster, else to root's.
// The messages of this and all other Errors here begin as Slurm's do, which clients match:
// "Unable to contact slurm controller" or "Socket timed out on send/recv operation".
[[nodiscard]] Result<wire::Connection> connect_to_cluster();

// Makes a call and returns its one reply. A call that is safe to repeat (a query, or one with a token) is
// repeated if the daemon goes away before it answers. One that waits by design has no time-out, and waits for
// the daemon to come back. So does any call from inside a job for a while, since jobs outlive the daemon.
[[nodiscard]] Answer<wire::Reply> exchange(wire::Call call);

template <class Expected>
[[nodiscard]] Answer<Expected> ask(wire::Call call) {
  auto reply = exchange(std::move(call));
  ALLOT_TRY(reply);
  if (auto* expected = std::get_if<Expected>(&*reply)) return std::move(*expected);
  return tl::make_unexpected(CallFailure{Error{"the cluster gave an answer of the wrong kind"}});
}

// Make a query, and hand over each part of its answer as it arrives.
[[nodiscard]] Answer<void> read_queue(wire::call::QueryQueue query,
                                      const std::function<void(wire::QueueRows&)>& take);
[[nodiscard]] Answer<void> read_history(wire::call::QueryHistory query,
                                        const std::function<void(wire::HistoryRows&)>& take);
[[nodiscard]] Answer<Snapshot> read_snapshot(wire::call::QuerySnapshot query);

// A connection to a supervisor on this host, which has said Attached. Nothing if the answer is Elsewhere.
// Commands use attach.h.
[[nodiscard]] Result<std::optional<wire::Connection>> attach_here(wire::call::Attach call);

// A token for Submit or CreateStep.
[[nodiscard]] std::uint64_t fresh_token();

}  // namespace allot::cli
