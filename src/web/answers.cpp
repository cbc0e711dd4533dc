#include "web/answers.h"

#include <algorithm>

#include "web/json.h"

namespace allot::web {
namespace {

constexpr Millis kWorthWaitingFor{50};
constexpr Minutes kServedOverdue{1};
constexpr int kRationRest = 10;
constexpr Seconds kRationAhead{60};
constexpr Seconds kMostCharged{1};  // a cluster that hangs is not being worked

}  // namespace

std::shared_ptr<Answers::Entry> Answers::entry_for(const std::string& key) {
  if (const auto found = entries_.find(key); found != entries_.end()) return found->second;
  if (entries_.size() >= kMostKept)
    entries_.erase(std::ranges::min_element(
        entries_, {}, [](const auto& each) { return std::pair{each.second->is_basic, each.second->asked}; }));
  return entries_[key] = std::make_shared<Entry>();
}

bool Answers::begin(const std::shared_ptr<Entry>& entry, Recipe recipe) {
  if (rationed_ && !recipe.is_basic && spent_until_ > clock_() + kRationAhead) return false;
  const Post post = std::move(recipe.post);
  entry->is_being_made = post([this, entry, recipe = std::move(recipe)] { make(entry, recipe); });
  return entry->is_being_made;
}

void Answers::get(Recipe recipe, Respond respond) {
  std::unique_lock lock{mutex_};
  const std::shared_ptr<Entry> entry = entry_for(recipe.key);
  entry->is_basic = recipe.is_basic;
  const Clock::time_point now = entry->asked = clock_();
  const bool is_alive = entry->response && now < entry->due;
  const bool is_coming = entry->is_being_made || (!is_alive && begin(entry, std::move(recipe)));
  const bool will_do = is_alive || (entry->response && now < entry->due + kServedOverdue &&
                                    (!is_coming || entry->cost > kWorthWaitingFor));
  if (is_coming && !will_do) return entry->waiting.push_back(std::move(respond));
  const Response response =
      will_do
          ? *entry->response
          : response_of(Failure{Status::too_many, "This dashboard is asked too much; try again shortly."});
  lock.unlock();
  respond(response);
}

void Answers::make(const std::shared_ptr<Entry>& entry, const Recipe& recipe) {
  const Clock::time_point began = clock_();
  const Response response = recipe.make();
  const Clock::time_point now = clock_();
  std::unique_lock lock{mutex_};
  const Clock::duration cost = response.status == Status::ok ? now - began : Clock::duration{0};
  entry->cost = std::min(cost, std::exchange(entry->last_cost, cost));
  entry->due =
      now + std::clamp<Clock::duration>(entry->cost * kRest, recipe.shortest_life, recipe.longest_life);
  entry->response = response;
  entry->is_being_made = false;
  spent_until_ =
      std::max(spent_until_, now) + (std::min<Clock::duration>(now - began, kMostCharged) * kRationRest);
  const std::vector<Respond> waiting = std::exchange(entry->waiting, {});
  lock.unlock();
  for (const Respond& respond : waiting) respond(response);
}

void Answers::forget(std::string_view prefix) {
  const std::lock_guard lock{mutex_};
  std::erase_if(entries_, [&](const auto& each) { return each.first.starts_with(prefix); });
}

}  // namespace allot::web
