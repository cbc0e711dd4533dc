// Copying and checking a store's file, of any released format, without changing it. A daemon may be using it.
#pragma once

#include <string>
#include <vector>

#include "base/time.h"
#include "store/upkeep/receipt.h"

namespace allot::store {

class Sql;

struct Contents {
  Extent extent;
  std::uint64_t unfinished_jobs = 0;  // an array's waiting tasks count as one
  std::string site_file;              // empty if it has none
  std::string cluster;
  std::optional<Instant> last_change;  // of a job
  bool is_of_old_format = false;
};

// What a store has, and a copy that is to replace it lacks.
struct Losses {
  bool is_of_other_cluster = false;  // they have different jobs under one id
  std::vector<JobId> later_jobs;     // unfinished
  std::vector<std::string> drains;   // nodes that have been taken out of service
};

// As of one commit, without its free pages, and not yet flushed. Serves for the nodes' history too. The Error
// has SQLite's words, and the system_code EBADMSG if `from` is damaged.
[[nodiscard]] Result<> copy_database(const std::string& from, const std::string& to);

// Reads every page. Fails if the store is damaged, newer or not ours, with an Error as above.
[[nodiscard]] Result<Contents> inspect(const std::string& path);

// By the store or its receipt, whichever is further. Nothing if neither can be read.
[[nodiscard]] std::optional<Extent> furthest_extent(const std::string& path);

// Empty if either cannot be read.
[[nodiscard]] Losses compare(const std::string& path, const std::string& copy);

// These two throw, as sql.h does.
[[nodiscard]] Extent extent_of(Sql& sql);
void require_sound(Sql& sql);

}  // namespace allot::store
