// The few numbers that the store keeps about itself.
#pragma once

#include <array>

#include "store/sql.h"

namespace allot::store {

enum class Counter : std::uint8_t {
  next_id,        // no job gets a lower one, even if the store no longer has the jobs before it
  believed_time,  // what the last pruning took the time to be
  stray_blobs,    // set while there may be blobs that no submission has
};

[[nodiscard]] inline std::string name_of(Counter counter) {
  return std::array{"next_id", "believed_time", "stray_blobs"}.at(number(counter));
}

[[nodiscard]] inline std::optional<std::int64_t> counter(Sql& sql, Counter which) {
  return sql.number("SELECT value FROM counters WHERE name = ?", name_of(which));
}

inline void set_counter(Sql& sql, Counter which, std::int64_t value) {
  sql.run("INSERT OR REPLACE INTO counters VALUES (?, ?)", name_of(which), value);
}

inline void clear_counter(Sql& sql, Counter which) {
  sql.run("DELETE FROM counters WHERE name = ?", name_of(which));
}

}  // namespace allot::store
