#include "controller/reading/readers.h"

#include "controller/reading/discretion.h"
#include "controller/watch/monitored.h"

namespace allot::controller {
namespace {

constexpr std::size_t kHistoryThreads = 2;
constexpr std::size_t kRowsPerPart = 256;

wire::Reply unreadable(const Error& error) {
  return unavailable("cannot read the job history: " + error.message);
}

}  // namespace

struct Readers::QueueStream {
  Caller caller;
  QueueSnapshot snapshot;
  bool follows_head = false;  // of a Snapshot
  std::size_t sent = 0;
};

struct Readers::HistoryStream {
  Caller caller;
  HistoryQuery query;
  std::vector<store::Candidate> candidates;
  std::size_t sent = 0;
};

void Readers::stop() {
  view_tasks_.close();
  history_tasks_.close();
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
  recorder_.stop();
  overseer_.stop();
}

Result<> Readers::start(const std::string& store_path, wire::OrderSink& nodes, wire::DaemonFacts facts) {
  nodes_ = &nodes;
  facts_ = std::move(facts);
  recorder_.start(store_path, nodes);
  overseer_.start(store_path, nodes);
  threads_.emplace_back([this] {
    while (const auto tasks = view_tasks_.take(1, std::nullopt)) tasks->front()();
  });
  for (std::size_t started = 0; started < kHistoryThreads; ++started) {
    auto opened = store::History::open(store_path);
    ALLOT_TRY(opened);
    threads_.emplace_back([this, history = std::move(*opened)] {
      while (const auto tasks = history_tasks_.take(1, std::nullopt)) tasks->front()(*history);
    });
  }
  return {};
}

void Readers::serve(Caller caller, wire::call::QueryQueue query) {
  view_tasks_.post([this, caller = std::move(caller), query = std::move(query)] {
    send_next(std::make_shared<QueueStream>(QueueStream{caller, view_.queue(query)}));
  });
}

void Readers::send_next(const std::shared_ptr<QueueStream>& stream) {
  const QueueSnapshot& snapshot = stream->snapshot;
  const std::size_t end = std::min(stream->sent + kRowsPerPart, snapshot.jobs.size());
  const bool last = end == snapshot.jobs.size();
  const Site& site = snapshot.ranking->rules()->site();
  wire::QueueRows part{.cluster = site.name, .last = last, .any_job_known = snapshot.any_job_known};
  part.rows.reserve(end - stream->sent);
  for (; stream->sent < end; ++stream->sent) {
    Job& job = part.rows.emplace_back(snapshot.row(stream->sent)).job;
    job = shown_to(stream->caller.identity.user, site, std::move(job));
  }
  const wire::Reply reply = stream->follows_head
                                ? wire::SnapshotPart{.rows = std::move(part.rows), .last = last}
                                : wire::Reply{std::move(part)};
  if (last) return stream->caller.answer->finish(reply);
  stream->caller.answer->send_part(
      reply, [this, stream] { view_tasks_.post([this, stream] { send_next(stream); }); });
}

void Readers::serve(Caller caller, wire::call::QuerySnapshot query) {
  view_tasks_.post([this, caller = std::move(caller), query] {
    auto [head, queue] = view_.snapshot(query);
    for (NodeStatus& node : head.nodes) hide_others_offences(node, caller.identity.user, head.site);
    hide_arguments(head.site, caller.identity.user);
    const wire::Reply first = wire::SnapshotPart{.head = std::move(head), .last = queue.jobs.empty()};
    if (queue.jobs.empty()) return caller.answer->finish(first);
    const auto stream = std::make_shared<QueueStream>(QueueStream{caller, std::move(queue), true});
    caller.answer->send_part(first,
                             [this, stream] { view_tasks_.post([this, stream] { send_next(stream); }); });
  });
}

void Readers::serve(Caller caller, wire::call::QueryHistory query) {
  history_tasks_.post([this, caller = std::move(caller), query = std::move(query)](store::History& history) {
    auto candidates = history.candidates(query);
    if (!candidates) return caller.answer->finish(unreadable(candidates.error()));
    send_next(std::make_shared<HistoryStream>(HistoryStream{caller, query, std::move(*candidates)}), history);
  });
}

void Readers::send_next(const std::shared_ptr<HistoryStream>& stream, store::History& history) {
  const std::size_t count = std::min(kRowsPerPart, stream->candidates.size() - stream->sent);
  auto rows = history.read(stream->query, std::span{stream->candidates}.subspan(stream->sent, count));
  if (!rows) return stream->caller.answer->finish(unreadable(rows.error()));
  const auto rules = view_.rules();
  for (HistoryRow& row : *rows)
    row.job = shown_to(stream->caller.identity.user, rules->site(), std::move(row.job));
  stream->sent += count;
  const bool last = stream->sent == stream->candidates.size();
  const wire::Reply part = wire::HistoryRows{rules->site().name, std::move(*rows), last};
  if (last) return stream->caller.answer->finish(part);
  stream->caller.answer->send_part(part, [this, stream] {
    history_tasks_.post([this, stream](store::History& next) { send_next(stream, next); });
  });
}

void Readers::serve(Caller caller, wire::call::QueryCluster query) {
  view_tasks_.post([this, query, caller = std::move(caller)] {
    wire::ClusterState cluster = view_.cluster(query);
    cluster.daemon = facts_;
    for (wire::NodeState& node : cluster.nodes)
      hide_others_offences(node.status, caller.identity.user, cluster.site);
    hide_arguments(cluster.site, caller.identity.user);
    nodes_->describe(cluster.nodes);
    caller.answer->finish(std::move(cluster));
  });
}

void Readers::serve(Caller caller, wire::call::QueryAssociations /*query*/) {
  history_tasks_.post([this, caller = std::move(caller)](store::History& history) {
    auto list = history.associations();
    if (!list) return caller.answer->finish(unreadable(list.error()));
    caller.answer->finish(wire::Associations{view_.rules()->site().name, std::move(*list)});
  });
}

void Readers::serve(Caller caller, wire::call::QueryPayload query) {
  history_tasks_.post([this, caller = std::move(caller), query](store::History& history) {
    auto found = history.payload(query.job);
    if (!found) return caller.answer->finish(unreadable(found.error()));
    if (!*found) return caller.answer->finish(refusal({Cause::unknown_job}));
    const UserId reader = caller.identity.user;
    const bool allowed = reader == (*found)->owner || view_.rules()->site().is_administrator(reader);
    if (!allowed) return caller.answer->finish(refusal({Cause::access_denied}));
    caller.answer->finish(std::move((*found)->payload));
  });
}

void Readers::serve(Caller caller, wire::call::QueryShares /*query*/) {
  view_tasks_.post([this, caller = std::move(caller)] { caller.answer->finish(view_.shares()); });
}

void Readers::serve(Caller caller, wire::call::QueryPolicyChanges query) {
  history_tasks_.post([caller = std::move(caller), query](store::History& history) {
    auto list =
        history.policy_changes({query.since.value_or(Instant::min()), query.until.value_or(Instant::max())});
    if (!list) return caller.answer->finish(unreadable(list.error()));
    caller.answer->finish(wire::PolicyChanges{std::move(*list)});
  });
}

void Readers::serve(Caller caller, const wire::call::Monitor& call) {
  std::visit([&](const auto& query) { answer(std::move(caller), query); }, call.query->body);
}

void Readers::answer(Caller caller, wire::monitor::AskHistory query) {
  recorder_.answer(std::move(caller), std::move(query));
}

void Readers::answer(Caller caller, wire::monitor::AskMetrics /*query*/) {
  view_tasks_.post([this, caller = std::move(caller)] {
    wire::monitor::Metrics metrics = gauges_.read(*nodes_);
    metrics.release = facts_.version;
    metrics.since_start = statistics_.since_start();
    caller.answer->finish(monitored(std::move(metrics)));
  });
}

void Readers::answer(Caller caller, wire::monitor::AskDiagnosis query) {
  if (query.reset && !view_.rules()->site().is_administrator(caller.identity.user))
    return caller.answer->finish(refusal({Cause::access_denied}));
  view_tasks_.post([this, caller = std::move(caller), query] {
    if (query.reset) statistics_.reset(wall_clock());
    const core::Census census = view_.census();
    caller.answer->finish(monitored(
        wire::monitor::Diagnosis{statistics_.since_reset(), census.pending_tasks, census.running_jobs}));
  });
}

}  // namespace allot::controller
