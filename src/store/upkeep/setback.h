// Makes a store safe to go on from when the cluster has got further than the store knows.
//
// Whatever it has as unfinished may since have run, or been cancelled, so nothing starts again unasked.
// Waiting jobs are held. Running ones go on if their nodes still have them, and otherwise end as NODE_FAIL.
#pragma once

#include "base/time.h"
#include "store/store.h"

namespace allot::store {

inline constexpr const char* kHeldListName = "held-jobs";

struct Setback {
  JobId next_id{};
  std::vector<JobId> held;
  std::size_t running = 0;
};

// Ids and events go on from `reached`. Adds the ids of the jobs that it holds to the list beside the store.
[[nodiscard]] Result<Setback> set_back(Store& store, const Extent& reached, Instant now);

[[nodiscard]] std::string held_list_beside(const std::string& store_path);

// Sentences for the administrator.
[[nodiscard]] std::vector<std::string> describe(const Setback& setback, const std::string& held_list);

}  // namespace allot::store
