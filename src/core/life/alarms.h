// At most one future moment for each job or node, at which it is to be looked at again.
#pragma once

#include <optional>
#include <set>
#include <unordered_map>

#include "base/time.h"

namespace allot::core {

template <class Key>
class Alarms {
 public:
  // Replaces the key's alarm, or with no time clears it.
  void set(Key key, std::optional<Instant> time) {
    if (const auto old = by_key_.extract(key)) by_time_.erase({old.mapped(), key});
    if (!time) return;
    by_key_.emplace(key, *time);
    by_time_.emplace(*time, key);
  }

  [[nodiscard]] std::size_t size() const { return by_key_.size(); }
  [[nodiscard]] std::optional<Instant> next() const {
    return by_time_.empty() ? std::nullopt : std::optional{by_time_.begin()->first};
  }

  // Clears the earliest alarm, if it is due by `now`, and says whose it was.
  [[nodiscard]] std::optional<Key> take_due(Instant now) {
    if (by_time_.empty() || by_time_.begin()->first > now) return std::nullopt;
    const Key key = by_time_.begin()->second;
    set(key, std::nullopt);
    return key;
  }

 private:
  std::unordered_map<Key, Instant> by_key_;  // never gone through, so its order cannot matter
  std::set<std::pair<Instant, Key>> by_time_;
};

}  // namespace allot::core
