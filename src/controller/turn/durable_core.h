// The core together with its store. The core's changes count only from commit(); if that fails, they are
// undone.
//
// One thread at a time may use it.
#pragma once

#include "controller/turn/recovery.h"
#include "controller/turn/retention.h"
#include "controller/watch/statistics.h"

namespace allot::controller {

// What may be acted on after a commit.
struct Committed {
  std::vector<Order> orders;  // with their payloads
  std::vector<core::Errand> errands;
  std::vector<Letter> letters;
  ViewUpdate view;
};

// What nobody will repeat by themselves.
using News = std::variant<Report, core::ErrandResult>;

class DurableCore {
 public:
  // Refers to the store, which must outlive it.
  [[nodiscard]] static Result<DurableCore> open(store::Store& store, Site site, Instant now);

  // For questions, and for the inputs that have no method here. commit() may replace it.
  [[nodiscard]] core::Core& core() { return *core_; }

  [[nodiscard]] Result<wire::Submitted, Refusal> submit(Instant now, const Identity& owner,
                                                        wire::call::Submit call);
  // News is heard again after a failed commit.
  void hear(Instant now, News news);
  // Likewise.
  void learn(Person person);
  // See recovery.h.
  [[nodiscard]] Result<> recall(const std::vector<JobId>& jobs);

  // What open() found, for readers to have even if no commit can be made.
  [[nodiscard]] ViewUpdate first_view() { return view_update({}); }

  // Advances the core, and saves what has changed. After a failure the core is as of the last commit, plus
  // the news since; if the store cannot even be read, the process ends.
  [[nodiscard]] Result<Committed> commit(Instant now, Statistics& statistics);

  // Removes a little of the old history, if that is due. Requires: no input since the last commit.
  void prune(Instant now) { retention_.tend(now, *core_); }
  [[nodiscard]] std::optional<Instant> next_pruning() const { return retention_.next_due(); }

 private:
  explicit DurableCore(store::Store& store) : store_(&store), retention_(store) {}

  [[nodiscard]] Result<> reload(Instant now);
  [[nodiscard]] Result<std::optional<JobId>> submitted_before(UserId owner, std::uint64_t token);
  [[nodiscard]] std::vector<Order> with_payloads(std::vector<Order> orders, Instant now);
  [[nodiscard]] ViewUpdate view_update(core::Effects effects);

  store::Store* store_;
  Retention retention_;
  std::unique_ptr<core::Core> core_;
  ViewUpdate unpublished_;  // what reload() found
  std::shared_ptr<const core::Rules> published_rules_;
  bool has_committed_ = false;  // so the store has the links to nodes, and the errands, of this process

  // Since the last commit.
  std::vector<store::Arrival> arrivals_;
  std::vector<News> news_;
  std::map<UserId, Person> people_;
};

}  // namespace allot::controller
