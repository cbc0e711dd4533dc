#include "core/nodes/evidence.h"

#include <algorithm>

#include "base/text/strings.h"

namespace allot::core {
namespace {

constexpr Seconds kFast{30};
constexpr Minutes kLately{60};
// Users times failures: three jobs of three users, or five of two.
constexpr std::size_t kEnoughWeight = 9;

constexpr std::size_t kMostSorts = 4096;
constexpr std::size_t kTrialsPerSort = 8;
constexpr std::size_t kStrikesPerNode = 16;
constexpr std::size_t kNameBytesCompared = 64;

}  // namespace

std::vector<Evidence::Charge> Evidence::weigh(const Job& job, Instant now) {
  const Placement& placement = job.run->placement;
  const std::string& node = placement.front().node;
  const bool succeeded = job.state == JobState::completed;
  // The failure of a job on several nodes points at none of them.
  const bool failed_fast = job.state == JobState::failed && placement.size() == 1 && job.elapsed(now) < kFast;
  if (!succeeded && !failed_fast) return {};

  const Sort sort{job.user(), job.request().name.substr(0, kNameBytesCompared)};
  const History& history = note(sort, {node, now, succeeded});
  if (succeeded) {
    for (const Share& share : placement) excuse(share.node);
  } else {
    strike(node, sort, job.id, now);
  }
  std::vector<Charge> charges;
  for (const Trial& trial : history.trials) {
    if (auto charge = trial.succeeded ? std::nullopt : charge_against(trial.node, now))
      charges.push_back(std::move(*charge));
  }
  return charges;
}

const Evidence::History& Evidence::note(const Sort& sort, Trial trial) {
  if (histories_.size() == kMostSorts && !histories_.contains(sort))
    histories_.erase(by_age_.extract(by_age_.begin()).value().second);
  History& history = histories_[sort];
  std::vector<Trial>& trials = history.trials;
  if (!trials.empty()) by_age_.erase({trials.back().time, sort});
  by_age_.emplace(trial.time, sort);
  std::erase_if(trials, [&](const Trial& each) { return each.node == trial.node; });
  if (trials.size() == kTrialsPerSort) trials.erase(trials.begin());
  trials.push_back(std::move(trial));
  return history;
}

void Evidence::strike(const std::string& node, const Sort& sort, JobId job, Instant now) {
  std::vector<Strike>& strikes = strikes_[node];
  const auto earlier =
      std::find_if(strikes.begin(), strikes.end(), [&](const Strike& each) { return each.sort == sort; });
  const std::uint32_t count = earlier != strikes.end() && now - earlier->time < kLately ? earlier->count : 0;
  if (earlier != strikes.end()) strikes.erase(earlier);
  if (strikes.size() == kStrikesPerNode) strikes.erase(strikes.begin());
  strikes.push_back({sort, count + 1, job, now});
}

// The node works, so what failed there failed by itself.
void Evidence::excuse(const std::string& node) {
  const auto entry = strikes_.extract(node);
  if (!entry) return;
  for (const Strike& strike : entry.mapped()) {
    if (const auto history = histories_.find(strike.sort); history != histories_.end())
      history->second.failed_by_itself = strike.time;
  }
}

bool Evidence::testifies(const Strike& strike, const std::string& node, Instant now) const {
  const auto found = histories_.find(strike.sort);
  if (found == histories_.end() || now - strike.time >= kLately) return false;
  const History& history = found->second;
  if (history.failed_by_itself && now - *history.failed_by_itself < kLately) return false;
  std::size_t good = 0;
  std::size_t bad = 0;
  for (const Trial& trial : history.trials) {
    if (trial.node != node && now - trial.time < kLately) ++(trial.succeeded ? good : bad);
  }
  return good > 0 && good >= bad;
}

std::optional<Evidence::Charge> Evidence::charge_against(const std::string& node, Instant now) const {
  const auto strikes = strikes_.find(node);
  if (strikes == strikes_.end()) return std::nullopt;
  std::set<UserId> users;
  std::size_t failures = 0;
  std::vector<std::string> examples;
  for (const Strike& strike : strikes->second) {
    if (!testifies(strike, node, now)) continue;
    failures += strike.count;
    if (users.insert(strike.sort.first).second) examples.push_back(std::to_string(number(strike.latest)));
  }
  if (users.size() < 2 || users.size() * failures < kEnoughWeight) return std::nullopt;
  return Charge{node, std::to_string(failures) + " jobs of " + std::to_string(users.size()) +
                          " users failed within " + std::to_string(kFast.count()) +
                          " s while like jobs succeeded elsewhere; see jobs " + join(examples, ",")};
}

}  // namespace allot::core
