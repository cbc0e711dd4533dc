#include "cli/common/client.h"

#include <sys/random.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <thread>

#include "base/check.h"
#include "base/overloaded.h"
#include "wire/places.h"
#include "wire/session.h"
#include "wire/unix_socket.h"

namespace allot::cli {
namespace {

using SteadyClock = std::chrono::steady_clock;

constexpr Seconds kReplyPatience{60};
constexpr Seconds kRestartPatience{10};
constexpr Seconds kRestartPatienceInJob{60};
constexpr Millis kFirstPause{10};
constexpr Millis kLongestPause{500};

struct Habits {
  bool repeatable = true;
  bool waits = false;
  bool needs_running_job = false;
};

Habits habits_of(const wire::Call& call) {
  namespace c = wire::call;
  return std::visit(Overloaded{
                        [](const c::AwaitJob&) { return Habits{.waits = true}; },
                        [](const c::CreateStep& step) { return Habits{true, step.wait, true}; },
                        [](const c::Attach&) { return Habits{.needs_running_job = true}; },
                        [](const c::Introduce&) { return Habits{.needs_running_job = true}; },
                        [](const c::ChangeJobs&) { return Habits{.repeatable = false}; },
                        [](const c::Amend&) { return Habits{.repeatable = false}; },
                        [](const c::Shutdown&) { return Habits{.repeatable = false, .waits = true}; },
                        [](const auto&) { return Habits{}; },
                    },
                    call);
}

tl::unexpected<Error> unreachable(const Error& cause, std::string_view advice = {}) {
  if (cause.system_code == ETIMEDOUT) {
    return tl::make_unexpected(Error{"Socket timed out on send/recv operation", ETIMEDOUT});
  }
  std::string message = "Unable to contact slurm controller (connect failure): " + cause.message;
  return tl::make_unexpected(Error{message.append(advice), cause.system_code});
}

bool daemon_is_away(const Error& error) {
  const int code = error.system_code;
  return code == ENOENT || code == ECONNREFUSED || code == ECONNRESET || code == EPIPE;
}

// The default places include /tmp, where anyone could be listening for our script and environment.
Result<Fd> connect_to_trusted(const std::string& path) {
  auto socket = wire::connect_unix(path);
  ALLOT_TRY(socket);
  const auto daemon = wire::peer_identity(socket->get());
  ALLOT_TRY(daemon);
  if (daemon->user == UserId::root || daemon->user == UserId{::geteuid()}) return socket;
  return fail(path + " belongs to another user (uid " + std::to_string(number(daemon->user)) + ")");
}

Result<Fd> connect_to_default() {
  const wire::Places places = wire::own_places();
  auto own = connect_to_trusted(places.socket);
  if (own) return own;
  for (const std::string& other : {places.link, std::string{wire::kSystemSocket}}) {
    if (other.empty()) continue;
    if (auto found = connect_to_trusted(other)) return found;
  }
  return own;
}

// A job's script should not fail merely because the daemon was being restarted at that moment.
bool inside_job() {
  return std::getenv(wire::kSocketVariable) != nullptr && std::getenv("SLURM_JOB_ID") != nullptr;
}

SteadyClock::duration patience_for_restart(const Habits& habits, bool was_connected) {
  const bool in_job = inside_job();
  // Such a call follows one that was answered, and the daemon may die just between the two.
  if (habits.waits && habits.repeatable) return SteadyClock::duration::max();
  if (habits.needs_running_job && in_job) return SteadyClock::duration::max();
  if (in_job) return kRestartPatienceInJob;
  return was_connected || habits.needs_running_job ? kRestartPatience : Seconds{0};
}

template <class First>
struct Begun {
  wire::Connection connection;
  First first;
};

template <class First>
Result<Begun<First>> send_and_receive(wire::Connection connection, const wire::Request& request, bool waits) {
  // A daemon that refuses a request may close before it has read it all, so its answer counts for more.
  const auto sent = connection.send(request);
  auto first = connection.receive<First>(waits ? std::nullopt : std::optional<Millis>{kReplyPatience});
  if (!first) return unreachable(sent ? first.error() : sent.error());
  if constexpr (std::is_same_v<First, wire::Reply>) {
    if (const auto* away = std::get_if<wire::ControllerAway>(&*first))
      return unreachable({away->why, ECONNREFUSED});
  }
  return Begun<First>{std::move(connection), std::move(*first)};
}

// Makes the call, over and over if need be, until the first message of its answer has come.
template <class First>
Result<Begun<First>> begin(wire::Call call) {
  const Habits habits = habits_of(call);
  const wire::Request request{.call = std::move(call)};
  std::optional<SteadyClock::time_point> away_since;
  bool was_connected = false;
  for (Millis pause = kFirstPause;; pause = std::min(pause * 2, kLongestPause)) {
    auto connection = connect_to_cluster();
    Error error = connection ? Error{} : connection.error();
    if (connection) {
      was_connected = true;
      auto begun = send_and_receive<First>(std::move(*connection), request, habits.waits);
      if (begun || !habits.repeatable) return begun;
      error = begun.error();
    }
    if (!away_since) away_since = SteadyClock::now();
    // A stopped daemon leaves its socket behind, so one that is missing belongs to no cluster at all.
    const bool hopeless = !daemon_is_away(error) || error.system_code == ENOENT;
    if (hopeless || SteadyClock::now() - *away_since >= patience_for_restart(habits, was_connected)) {
      return tl::make_unexpected(error);
    }
    std::this_thread::sleep_for(pause);
  }
}

tl::unexpected<CallFailure> failure(CallFailure cause) { return tl::make_unexpected(std::move(cause)); }

template <class Rows>
Answer<void> read_rows(wire::Call query, const std::function<void(Rows&)>& take) {
  auto begun = begin<wire::Reply>(std::move(query));
  if (!begun) return failure(begun.error());
  for (wire::Reply reply = std::move(begun->first);;) {
    if (auto* refusal = std::get_if<Refusal>(&reply)) return failure(std::move(*refusal));
    auto* rows = std::get_if<Rows>(&reply);
    if (rows == nullptr) return failure(Error{"the cluster gave an answer of the wrong kind"});
    take(*rows);
    if (rows->last) return {};
    auto next = begun->connection.template receive<wire::Reply>(kReplyPatience);
    if (!next) return failure(unreachable(next.error()).value());
    if (const auto* away = std::get_if<wire::ControllerAway>(&*next))
      return failure(unreachable({away->why}).value());
    reply = std::move(*next);
  }
}

}  // namespace

Result<wire::Connection> connect_to_cluster() {
  const char* chosen = std::getenv(wire::kSocketVariable);
  auto socket = chosen != nullptr && *chosen != '\0' ? wire::connect_unix(chosen) : connect_to_default();
  if (socket) return wire::Connection{std::move(*socket)};
  return unreachable(socket.error(),
                     daemon_is_away(socket.error()) ? ". No cluster is running; `allot up` starts one." : "");
}

Answer<wire::Reply> exchange(wire::Call call) {
  auto begun = begin<wire::Reply>(std::move(call));
  if (!begun) return failure(begun.error());
  if (auto* refusal = std::get_if<Refusal>(&begun->first)) return failure(std::move(*refusal));
  return std::move(begun->first);
}

Answer<void> read_queue(wire::call::QueryQueue query, const std::function<void(wire::QueueRows&)>& take) {
  return read_rows(std::move(query), take);
}

Answer<void> read_history(wire::call::QueryHistory query,
                          const std::function<void(wire::HistoryRows&)>& take) {
  return read_rows(std::move(query), take);
}

Answer<Snapshot> read_snapshot(wire::call::QuerySnapshot query) {
  Snapshot snapshot;
  ALLOT_TRY(read_rows<wire::SnapshotPart>(query, [&](wire::SnapshotPart& part) {
    if (part.head) snapshot = std::move(*part.head);
    snapshot.jobs.insert(snapshot.jobs.end(), std::move_iterator{part.rows.begin()},
                         std::move_iterator{part.rows.end()});
  }));
  return snapshot;
}

Result<std::optional<wire::Connection>> attach_here(wire::call::Attach call) {
  auto begun = begin<wire::session::FromSupervisor>(std::move(call));
  ALLOT_TRY(begun);
  if (auto* failed = std::get_if<wire::session::Failed>(&begun->first)) return fail(failed->message);
  if (std::holds_alternative<wire::session::Elsewhere>(begun->first)) return std::nullopt;
  return std::move(begun->connection);
}

std::uint64_t fresh_token() {
  std::uint64_t token = 0;
  ALLOT_CHECK(::getrandom(&token, sizeof token, 0) == sizeof token);
  return token;
}

}  // namespace allot::cli
