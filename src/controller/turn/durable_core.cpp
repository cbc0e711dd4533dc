#include "controller/turn/durable_core.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstdlib>

#include "controller/replies.h"
#include "core/admit/well_formed.h"

namespace allot::controller {
namespace {

tl::unexpected<Refusal> refuse(wire::Reply reply) {
  return tl::make_unexpected(std::get<Refusal>(std::move(reply)));
}

tl::unexpected<Refusal> unreadable(const Error& error) {
  return refuse(unavailable("cannot read the cluster's state: " + error.message));
}

std::shared_ptr<const Payload> shared(Payload payload) {
  return std::make_shared<Payload>(std::move(payload));
}

wire::NodeState state_of(const core::Core& core, const core::NodeRecord& record) {
  const auto completing = [&](JobId id) { return core.job(id)->completing(); };
  return {.status = record.status,
          .allocated_cpus = static_cast<std::uint32_t>(record.held.cpus),
          .allocated_memory_mib = static_cast<std::uint64_t>(record.held.memory_mib),
          .allocated_gpus = static_cast<std::uint32_t>(record.held.gpus),
          .completing = std::any_of(record.jobs.begin(), record.jobs.end(), completing)};
}

std::set<core::NodeIndex> nodes_touched(const core::NodePool& nodes, const Journal& journal) {
  std::set<core::NodeIndex> touched;
  const auto touch = [&](const std::string& name) {
    if (const auto index = nodes.find(name)) touched.insert(*index);
  };
  for (const auto& [name, status] : journal.nodes) touch(name);
  for (const auto& [run, job] : journal.jobs) {
    if (!job->run) continue;
    for (const Share& share : job->run->placement) touch(share.node);
  }
  return touched;
}

}  // namespace

Result<DurableCore> DurableCore::open(store::Store& store, Site site, Instant now) {
  auto source = store.site();
  ALLOT_TRY(source);
  site.revision = source->declared.revision + 1;
  Journal journal;
  if (!site.file.empty())
    journal.policy_changes = {{now, site.administrator, "Start With Site File", site.file}};
  ALLOT_TRY(drain_renumbered(store, source->declared, site, now, journal));
  source->declared = std::move(site);
  journal.site = std::make_shared<const SiteSource>(std::move(*source));
  ALLOT_TRY(store.commit({}, journal));
  DurableCore opened{store};
  ALLOT_TRY(opened.reload(now));
  return opened;
}

Result<> DurableCore::reload(Instant now) {
  core_.reset();
  auto recovered = recover(*store_, now);
  ALLOT_TRY(recovered);
  core_ = std::move(recovered->core);
  unpublished_ = std::move(recovered->view);
  arrivals_.clear();
  for (const auto& [user, person] : people_) core_->learn(person);
  if (!has_committed_) core_->start(now);
  for (const News& news : news_) std::visit([&](const auto& item) { core_->hear(now, item); }, news);
  return {};
}

Result<std::optional<JobId>> DurableCore::submitted_before(UserId owner, std::uint64_t token) {
  if (token == 0) return std::nullopt;
  for (const store::Arrival& arrival : arrivals_) {
    if (arrival.token == token && arrival.submission->owner.user == owner) return arrival.submission->id;
  }
  return store_->submitted_with(owner, token);
}

Result<wire::Submitted, Refusal> DurableCore::submit(Instant now, const Identity& owner,
                                                     wire::call::Submit call) {
  if (auto fault = core::fault_in(call.payload)) return refuse(refusal(std::move(*fault)));
  if (call.test_only) {
    auto trial = core_->try_out(now, owner.user, std::move(call.request));
    ALLOT_TRY(trial);
    return wire::Submitted{.job = trial->submission->id,
                           .cluster = core_->site().name,
                           .forecast = std::move(trial->forecast),
                           .cpus_raised = std::move(trial->cpus_raised),
                           .admitted = *trial->submission};
  }
  const auto earlier = submitted_before(owner.user, call.token);
  if (!earlier) return unreadable(earlier.error());
  if (*earlier) return wire::Submitted{.job = **earlier, .cluster = core_->site().name};

  if (auto fault = core::fault_in(call.request)) return refuse(refusal(std::move(*fault)));
  if (const auto known = recall(jobs_named_in(call.request.dependency)); !known)
    return unreadable(known.error());
  auto accepted = core_->submit(now, owner, std::move(call.request));
  ALLOT_TRY(accepted);
  arrivals_.push_back({accepted->submission, call.token, std::move(call.payload)});
  return wire::Submitted{.job = accepted->submission->id,
                         .cluster = core_->site().name,
                         .unknown_dependencies = std::move(accepted->unknown_dependencies),
                         .cpus_raised = std::move(accepted->cpus_raised)};
}

void DurableCore::hear(Instant now, News news) {
  news_.push_back(news);
  std::visit([&](auto& item) { core_->hear(now, std::move(item)); }, news);
}

void DurableCore::learn(Person person) {
  people_.insert_or_assign(person.user, person);
  core_->learn(std::move(person));
}

Result<> DurableCore::recall(const std::vector<JobId>& jobs) {
  if (std::all_of(jobs.begin(), jobs.end(), [&](JobId id) { return core_->knows(id); })) return {};
  return controller::recall(*store_, *core_, jobs);
}

Result<Committed> DurableCore::commit(Instant now, Statistics& statistics) {
  core::Effects effects = core_->advance(now);
  const Stopwatch watch;
  if (const auto saved = store_->commit(arrivals_, effects.journal); !saved) {
    statistics.note_failed_commit();
    if (const auto reloaded = reload(now); !reloaded) {
      spdlog::critical("cannot read the cluster's state, so the daemon stops and jobs go on: {}",
                       reloaded.error().message);
      std::_Exit(EXIT_FAILURE);
    }
    return tl::make_unexpected(saved.error());
  }
  statistics.note_commit(effects.journal, watch.elapsed_s());
  arrivals_.clear();
  news_.clear();
  has_committed_ = true;
  people_.clear();
  std::vector<Order> orders = std::move(effects.orders);
  std::vector<core::Errand> errands = std::move(effects.errands);
  std::vector<Letter> letters = std::move(effects.letters);
  ViewUpdate view = view_update(std::move(effects));
  if (core_->next_foresight().value_or(Instant::max()) <= now)
    view.foresight = std::make_shared<const core::Foresight>(core_->foresee(now));
  return Committed{with_payloads(std::move(orders), now), std::move(errands), std::move(letters),
                   std::move(view)};
}

std::vector<Order> DurableCore::with_payloads(std::vector<Order> orders, Instant now) {
  std::vector<Order> complete;
  complete.reserve(orders.size());
  std::map<JobId, Result<std::shared_ptr<const Payload>>> payloads;  // an array's tasks share one
  for (Order& order : orders) {
    auto* launch = std::get_if<order::Launch>(&order.body);
    if (launch != nullptr && launch->job.request().kind == JobKind::batch &&
        launch->job.run->placement.front().node == order.node) {
      const auto [entry, is_new] = payloads.try_emplace(launch->job.submission->id);
      auto& payload = entry->second;
      if (is_new) payload = store_->payload(entry->first).map(shared);
      if (!payload) {
        hear(now, Report{order.node,
                         report::RunEnded{.run = order.run,
                                          .time = now,
                                          .ending = Ending::launch_failed,
                                          .exit = {.code = 1},
                                          .failure = "cannot read its script: " + payload.error().message}});
        continue;
      }
      launch->payload = *payload;
    }
    complete.push_back(std::move(order));
  }
  return complete;
}

ViewUpdate DurableCore::view_update(core::Effects effects) {
  ViewUpdate update = std::exchange(unpublished_, {});
  const core::NodePool& nodes = core_->nodes();
  auto touched = nodes_touched(nodes, effects.journal);
  update.ranking = core_->ranking();
  const bool new_site = std::exchange(published_rules_, update.ranking->rules()) != update.ranking->rules();
  for (std::uint32_t index = 0; new_site && index < nodes.records().size(); ++index) {
    touched.insert(core::NodeIndex{index});
  }
  for (const core::NodeIndex index : touched)
    update.nodes.emplace_back(number(index), state_of(*core_, nodes[index]));
  for (auto& [run, job] : effects.journal.jobs) update.jobs.push_back(std::move(job));
  for (auto& [key, step] : effects.journal.steps) update.steps.insert_or_assign(key, std::move(step));
  // A record that was dropped and then recalled in the same turn is still there.
  std::erase_if(effects.expired, [&](JobId id) { return core_->job(id) != nullptr; });
  update.expired = std::move(effects.expired);
  update.plan = std::move(effects.plan);
  for (auto& [user, person] : effects.journal.people) update.people.push_back(std::move(person));
  for (auto& [payer, consumption] : effects.journal.consumption)
    update.consumptions.push_back(std::move(consumption));
  update.experience = std::move(effects.experience);
  update.census = core_->census();
  return update;
}

}  // namespace allot::controller
