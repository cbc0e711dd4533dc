#include "advice/cost.h"

#include <fmt/core.h>

#include <cmath>

#include "advice/prose.h"
#include "advice/tariff.h"
#include "base/text/strings.h"
#include "core/policy/fair_tree.h"

namespace allot::advice {
namespace {

constexpr double kHour = 3600;
constexpr int kMostHalfLives = 10;
constexpr double kSameShare = 1e-4;

std::string hours_text(double hours) {
  return figure(hours) + (figure(hours) == "1" ? " billing hour" : " billing hours");
}

Millis time_run(const Job& job, Instant now) {
  if (!job.run || job.configuring()) return Millis{0};
  const Instant end = job.outcome ? job.outcome->time : job.run->suspended_at.value_or(now);
  return std::max(Millis{0}, end - job.run->start - job.run->suspended_for);
}

// The tree of shares, with one user's usage as it might be.
class Ledger {
 public:
  Ledger(const Snapshot& snapshot, core::Payer payer)
      : rules_(snapshot.site, Calendar::utc()), payer_(std::move(payer)), now_(snapshot.time) {
    for (const Person& person : snapshot.people) people_.learn(person);
    for (const Consumption& each : snapshot.consumptions)
      consumptions_.insert_or_assign({each.user, each.account}, each);
    if (const auto own = consumptions_.find(payer_); own != consumptions_.end())
      usage_ = core::usage_at(own->second, half_life(), now_);
  }

  [[nodiscard]] const core::Rules& rules() const { return rules_; }
  [[nodiscard]] Seconds half_life() const { return rules_.site().half_life; }
  [[nodiscard]] double usage() const { return usage_; }

  [[nodiscard]] Standing standing_with(double usage) {
    consumptions_.insert_or_assign(payer_, Consumption{payer_.first, payer_.second, usage, now_});
    return standing_in(core::share_rows(rules_, people_, consumptions_, now_), usage)
        .value_or(Standing{usage / kHour, 0, 1, 1});
  }

  // Nothing if the rows lack the payer.
  [[nodiscard]] std::optional<Standing> standing_in(const std::vector<ShareRow>& rows, double usage) const {
    const std::string name = people_[payer_.first].name;
    const std::string& account = rules_.lineage(payer_.second).front()->name;
    const auto own = std::ranges::find_if(
        rows, [&](const ShareRow& row) { return row.user == name && row.account == account; });
    if (own == rows.end()) return std::nullopt;
    Standing standing{usage / kHour, own->factor, 1};
    for (const ShareRow& row : rows) {
      standing.users += row.user.empty() ? 0 : 1;
      standing.rank += !row.user.empty() && row.factor > standing.fair_share ? 1 : 0;
    }
    return standing;
  }

  // If the user runs nothing more, and the others keep up their usage.
  [[nodiscard]] std::optional<Millis> time_to_regain(double fair_share) {
    const auto is_regained = [&](double half_lives) {
      return standing_with(usage_ * std::exp2(-half_lives)).fair_share >= fair_share;
    };
    if (!is_regained(kMostHalfLives)) return std::nullopt;
    double early = 0;
    double late = kMostHalfLives;
    while (late - early > 0.02) {
      const double middle = (early + late) / 2;
      (is_regained(middle) ? late : early) = middle;
    }
    return Millis{std::llround(late * 1000 * in_seconds(half_life()))};
  }

 private:
  core::Rules rules_;
  core::Payer payer_;
  Instant now_;
  core::People people_;
  core::Consumptions consumptions_;
  double usage_ = 0;
};

struct Sums {
  double billed_s = 0;
  double weight_s = 0;  // what is left of that in the owner's usage
  std::optional<double> to_come_s = 0;
  Instant last_end;
  Bill last_bill;
};

Sums sums_of(const std::vector<Job>& runs, const Ledger& ledger, Instant now) {
  const Tariff tariff{ledger.rules().site()};
  Sums sums;
  for (const Job& job : runs) {
    const Qos* qos = ledger.rules().qos(job.request().qos);
    sums.last_bill = tariff.bill(job);
    const auto billing = static_cast<double>(sums.last_bill.billing);
    const Millis ran = time_run(job, now);
    const Instant end = job.outcome ? job.outcome->time : now;
    const double accrued =
        core::accrued(billing * (qos != nullptr ? qos->usage_factor : 1), ran, ledger.half_life());
    sums.billed_s += billing * in_seconds(ran);
    sums.weight_s += core::usage_at({.usage = accrued, .as_of = end}, ledger.half_life(), now);
    sums.last_end = std::max(sums.last_end, end);
    if (job.outcome) continue;
    const auto limit = job.time_limit();
    if (!limit) sums.to_come_s.reset();
    if (sums.to_come_s)
      *sums.to_come_s +=
          billing * static_cast<double>(task_count(job)) * in_seconds(std::max(Millis{0}, *limit - ran));
  }
  return sums;
}

void describe_billing(Cost& cost, const Snapshot& snapshot, const std::vector<Job>& runs, const Sums& sums) {
  const Job& job = runs.back();
  const bool is_array =
      std::ranges::any_of(runs, [&](const Job& each) { return each.id != job.id || task_count(each) > 1; });
  const std::string name =
      is_array ? fmt::format("Array {}", number(job.submission->id)) : "Job " + job_name(job);
  const bool is_done = sums.to_come_s == 0.0;
  const Bill& bill = sums.last_bill;
  cost.billing = bill.billing;
  cost.billed_hours = sums.billed_s / kHour;
  if (sums.to_come_s) cost.most_hours = (sums.billed_s + *sums.to_come_s) / kHour;
  cost.summary = sums.billed_s == 0 ? name + (is_done ? " has cost nothing." : " has cost nothing yet.")
                                    : fmt::format("{} {} {}{}.", name, is_done ? "cost" : "has cost",
                                                  hours_text(cost.billed_hours), is_done ? "" : " so far");
  if (!is_done && cost.most_hours)
    cost.summary += fmt::format(" At its time limit that will be {}.", hours_text(*cost.most_hours));
  cost.details.push_back(fmt::format(
      "{} billing is {}, for {}. That counts for each hour that it runs, and for what it holds, used or not.",
      is_array ? "Each task's" : "Its", cost.billing,
      bill.parts.empty() ? "its " + counted(bill.cpus, "CPU") : bill.parts));
  if (runs.size() == 1 && job.run)
    cost.details.back() += " It has run for " + span_text(time_run(job, snapshot.time)) + '.';
  if (const Qos* qos = named(snapshot.site.qos, job.request().qos); qos != nullptr && qos->usage_factor != 1)
    cost.details.push_back(fmt::format("Under QOS {} it counts {} times towards fair share.", qos->name,
                                       figure(qos->usage_factor)));
}

std::string rank_text(const Standing& standing) {
  if (standing.users == 0) return fmt::format("{:.2f}", standing.fair_share);
  return fmt::format("{:.2f} (rank {} of {})", standing.fair_share, standing.rank, standing.users);
}

void describe_effect(Cost& cost, Ledger& ledger, const Sums& sums, const PriorityWeights& weights) {
  const Standing& is = *cost.standing;
  if (sums.weight_s > 0) {
    const double rest = ledger.usage() - sums.weight_s;
    // What is left after such a subtraction may be only the error of rounding.
    const Standing& without =
        cost.standing_without.emplace(ledger.standing_with(rest > ledger.usage() / 1000 ? rest : 0));
    const std::string share = percent(std::min(1.0, sums.weight_s / std::max(ledger.usage(), 1e-9)));
    cost.details.push_back(
        without.fair_share == is.fair_share
            ? fmt::format("It makes up {} of that usage, and has not changed the rank.", share)
            : fmt::format("It makes up {} of that usage. Without it the fair share would be {}, and each "
                          "waiting job would have {} more points of priority.",
                          share, rank_text(without),
                          figure((without.fair_share - is.fair_share) * weights.fair_share)));
  }
  if (sums.to_come_s.value_or(0) == 0) return;
  const Standing later = ledger.standing_with(ledger.usage() + *sums.to_come_s);
  if (later.fair_share != is.fair_share)
    cost.details.push_back(
        fmt::format("If it runs to its limit and nobody else runs anything, the fair share falls to {}.",
                    rank_text(later)));
}

void describe_fading(Cost& cost, Ledger& ledger, const Sums& sums, Instant now) {
  const Seconds half_life = ledger.half_life();
  if (half_life == Seconds{0} || sums.weight_s == 0) {
    return cost.details.push_back(half_life == Seconds{0}
                                      ? "Usage never fades at this site."
                                      : "Usage halves every " + span_text(half_life) + '.');
  }
  cost.half_faded = sums.last_end + half_life;
  cost.faded = sums.last_end + Millis{std::llround(1000 * in_seconds(half_life) * std::log2(10.0))};
  std::string text =
      fmt::format("Usage halves every {}, so nine tenths of this {} faded {}.", span_text(half_life),
                  *cost.faded > now ? "will have" : "had", when_text(*cost.faded, now));
  if (cost.standing_without && cost.standing_without->fair_share > cost.standing->fair_share) {
    if (const auto wait = ledger.time_to_regain(cost.standing_without->fair_share)) {
      cost.rank_regained = now + *wait;
      text += fmt::format(" With no more jobs, and others using as much as they do, that rank is back in {}.",
                          span_text(*wait));
    }
  }
  cost.details.push_back(std::move(text));
}

std::string busiest_account(const Snapshot& snapshot, UserId user) {
  const Consumption* busiest = nullptr;
  for (const Consumption& each : snapshot.consumptions) {
    if (each.user == user && (busiest == nullptr || each.usage > busiest->usage)) busiest = &each;
  }
  return busiest != nullptr ? busiest->account : "";
}

// Requires: the standing is known.
std::string standing_text(const Snapshot& snapshot, UserId user, UserId asker, const Cost& cost) {
  const auto person = std::ranges::find(snapshot.people, user, &Person::user);
  const std::string other =
      person == snapshot.people.end() ? "Its owner has" : "User " + printable(person->name) + " has";
  const bool names_account = !cost.account.empty() && cost.account != kRootAccount;
  return fmt::format("{} a recent usage of {}{}, and a fair share of {}.", user == asker ? "You have" : other,
                     hours_text(cost.standing->usage_hours),
                     names_account ? " under account " + printable(cost.account) : "",
                     rank_text(*cost.standing));
}

}  // namespace

Cost cost(const Snapshot& snapshot, UserId asker, const std::vector<Job>& runs, const ToldShares* told) {
  const UserId user = runs.empty() ? asker : runs.front().user();
  Cost result{.summary = "No job has run yet, so nothing has been billed.",
              .account = runs.empty() ? busiest_account(snapshot, user) : runs.back().request().account};
  Ledger ledger{snapshot, {user, result.account}};
  const Sums sums = sums_of(runs, ledger, snapshot.time);
  if (!runs.empty()) describe_billing(result, snapshot, runs, sums);
  const Standing reckoned = ledger.standing_with(ledger.usage());
  result.standing = told != nullptr ? ledger.standing_in(told->rows, ledger.usage()) : reckoned;
  if (result.standing && told != nullptr && !told->is_whole) result.standing->users = 0;
  const auto& weights = snapshot.site.priority;
  if (!weights || weights->fair_share == 0) {
    result.details.emplace_back(
        "That has no bearing on when jobs start here: this cluster does not go by fair share.");
    return result;
  }
  if (!result.standing) {
    result.details.emplace_back(
        "What that does to fair share is unknown: sshare shows no line for that user and account.");
    return result;
  }
  result.details.push_back(standing_text(snapshot, user, asker, result));
  if (result.standing->users > 0 &&
      std::abs(result.standing->fair_share - reckoned.fair_share) < kSameShare) {
    describe_effect(result, ledger, sums, *weights);
  } else if (result.standing->users > 0 && sums.weight_s > 0) {
    result.details.emplace_back(
        "Fair Tree gives another figure from the usage that sshare shows, so the job's own effect is left "
        "out. Slurm works it out only every few minutes, and may use another method.");
  }
  describe_fading(result, ledger, sums, snapshot.time);
  return result;
}

}  // namespace allot::advice
