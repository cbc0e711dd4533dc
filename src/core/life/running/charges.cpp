#include "core/life/running/charges.h"

namespace allot::core {
namespace {

// Ages grow, and running jobs use more, with no event to say so.
constexpr Minutes kRankingPeriod{5};
// After a change the queue is ranked sooner, but never so often that a large site spends its time on that.
constexpr Millis kLeastPause{100};
constexpr Millis kPauseForEachRanked{1};

double rate_while_running(const Rules& rules, const Job& job) {
  const Qos* qos = rules.qos(job.request().qos);
  return static_cast<double>(job.run->billing.value_or(totals(job.run->placement).cpus)) *
         (qos != nullptr ? qos->usage_factor : 1);
}

double rate_of(const Rules& rules, const Job& job) {
  return job.state == JobState::running && !job.configuring() ? rate_while_running(rules, job) : 0;
}

// The news of an ending may be late, as when the controller was away. And a node that was out of reach may
// correct the time at which the controller took a job to have ended, either way.
double refund_for(const State& state, const Job* before, const Job& after) {
  if (before == nullptr || !before->run || !after.outcome) return 0;
  const Instant charged_until = before->outcome ? before->outcome->time : state.now;
  const double rate = (before->outcome ? rate_while_running : rate_of)(*state.rules, *before);
  const auto since = [&](Instant time) { return accrued(rate, state.now - time, state.site().half_life); };
  return since(after.outcome->time) - since(charged_until);
}

Payer payer_of(const Job& job) { return {job.user(), job.request().account}; }

double current_rate(const State& state, const Payer& payer) {
  const auto found = state.spending.find(payer);
  return found == state.spending.end() ? 0 : std::max(0.0, found->second.rate);
}

void settle(State& state, const Payer& payer, Consumption& consumption, double refund) {
  consumption = {payer.first, payer.second,
                 std::max(0.0, usage_at(consumption, state.site().half_life, state.now) - refund), state.now,
                 current_rate(state, payer)};
  state.effects.journal.consumption.insert_or_assign(payer, consumption);
  state.shares_changed = true;
}

}  // namespace

void count_spending(State& state, const Job& job, bool counted) {
  if (job.state != JobState::running) return;
  const auto entry = state.spending.try_emplace(payer_of(job)).first;
  Spending& spending = entry->second;
  spending.rate += (counted ? 1 : -1) * rate_of(*state.rules, job);
  spending.jobs = counted ? spending.jobs + 1 : spending.jobs - 1;
  if (spending.jobs == 0) state.spending.erase(entry);  // and with it any error of rounding
}

void charge(State& state, const Job* before, const Job& after) {
  const Payer payer = payer_of(after);
  const auto [entry, is_new] = state.consumptions.try_emplace(payer);
  if (is_new) state.has_new_payer = true;
  if (before == nullptr && !state.spending.empty()) state.shares_changed = true;
  const double refund = refund_for(state, before, after);
  if (!is_new && refund == 0 && entry->second.rate == current_rate(state, payer)) return;
  settle(state, payer, entry->second, refund);
}

void charge_everybody(State& state) {
  for (auto& [payer, consumption] : state.consumptions) settle(state, payer, consumption, 0);
}

std::optional<Instant> next_ranking(const State& state) {
  const Site& site = state.site();
  // With reservations, why a job waits changes with time too.
  if (state.pending_tasks == 0 || (!site.priority && site.reservations.empty())) return std::nullopt;
  const Ranking& ranking = *state.planner.ranking();
  if (!site.priority || !state.shares_changed) return ranking.as_of() + kRankingPeriod;
  const auto ranked = static_cast<Millis::rep>(ranking.size() + state.planner.queue().leaders().size());
  // Without a factor of their own, a newcomer's jobs would go last.
  return ranking.as_of() +
         (state.has_new_payer ? Millis{0} : std::max(kLeastPause, kPauseForEachRanked * ranked));
}

void rank_if_due(State& state) {
  const auto due = next_ranking(state);
  // The second test is for a clock that was set back.
  if (!due || (*due > state.now && state.planner.ranking()->as_of() <= state.now)) return;
  state.shares_changed = state.has_new_payer = false;
  state.planner.rank_by(
      std::make_shared<const Ranking>(state.rules, state.people, state.consumptions, state.now));
}

}  // namespace allot::core
