#include "controller/watch/recorder.h"

#include <spdlog/spdlog.h>

#include <cerrno>
#include <cstdio>

#include "controller/watch/monitored.h"
#include "controller/watch/sample.h"

namespace allot::controller {
namespace {

constexpr const char* kFileName = "history.db";
// By then this host has been measured, and a cluster for one short command has gone without paying for the
// file.
constexpr Seconds kFirstPause{1};

Instant next_period(Instant now) {
  const Seconds period = store::kHistoryTiers.front();
  return now - now.time_since_epoch() % period + period;
}

bool is_damage(const Error& error) { return error.system_code == EBADMSG; }

}  // namespace

void Recorder::start(const std::string& store_path, wire::OrderSink& nodes) {
  nodes_ = &nodes;
  path_ = store_path.substr(0, store_path.rfind('/') + 1) + kFileName;
  thread_ = std::thread{[this] { run(); }};
}

void Recorder::stop() {
  questions_.close();
  if (thread_.joinable()) thread_.join();
}

void Recorder::answer(Caller caller, wire::monitor::AskHistory query) {
  questions_.post({std::move(caller), std::move(query)});
}

void Recorder::run() {
  Instant due = wall_clock() + kFirstPause;
  while (const auto questions = questions_.take(1, due)) {
    const Instant now = wall_clock();
    if (now >= due) {
      record(now);
      due = next_period(now);
    } else if (!history_) {
      record(now);
    }
    if (due > next_period(now) + kFirstPause) due = next_period(now);  // the clock has been set back
    for (const Question& question : *questions) question.caller.answer->finish(reply_to(question.query));
  }
  history_.reset();
}

void Recorder::open() {
  auto opened = store::NodeHistory::open(path_);
  if (!opened && is_damage(opened.error())) {
    set_aside(opened.error());
    opened = store::NodeHistory::open(path_);
  }
  if (!opened) {
    spdlog::warn("the nodes' history is kept only in memory, since {} cannot be used: {}", path_,
                 opened.error().message);
    opened = store::NodeHistory::in_memory();
  }
  if (opened) history_ = std::move(*opened);
}

void Recorder::set_aside(const Error& damage) {
  history_.reset();
  const std::string aside = path_ + ".damaged";
  spdlog::warn("the nodes' history begins again, and the old one is kept as {}: {}", aside, damage.message);
  std::rename(path_.c_str(), aside.c_str());
  for (const char* suffix : {"-wal", "-shm"}) std::remove((path_ + suffix).c_str());
}

void Recorder::record(Instant now) {
  if (!history_) open();
  if (!history_) return;
  NodesSnapshot seen = view_.nodes();
  nodes_->describe(seen.nodes);
  const auto recorded = history_->record(now, sample(seen.rules->site(), seen.nodes, seen.census));
  if (recorded) return trouble_.clear();
  if (is_damage(recorded.error())) return set_aside(recorded.error());
  if (std::exchange(trouble_, recorded.error().message) != recorded.error().message)
    spdlog::warn("cannot add to the nodes' history in {}: {}", path_, trouble_);
}

wire::Reply Recorder::reply_to(const wire::monitor::AskHistory& query) {
  if (!query.node.empty() && named(view_.rules()->site().nodes, query.node) == nullptr)
    return refusal({Cause::unknown_node});
  auto series = history_ ? history_->read(query.node, query.since, wall_clock()) : fail("it is not open");
  if (series) return monitored(std::move(*series));
  if (is_damage(series.error())) set_aside(series.error());
  return unavailable("cannot read the nodes' history: " + series.error().message);
}

}  // namespace allot::controller
