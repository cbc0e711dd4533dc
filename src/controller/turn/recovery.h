// Brings stored jobs back into the core.
#pragma once

#include "controller/reading/view.h"
#include "core/core.h"
#include "store/store.h"

namespace allot::controller {

struct Recovered {
  std::unique_ptr<core::Core> core;
  ViewUpdate view;  // its jobs, steps, people and their consumption
};

// A core as of the store's last commit. Requires: the store has a site.
[[nodiscard]] Result<Recovered> recover(store::Store& store, Instant now);

// Drains each busy node whose GPUs have other numbers in `next` than in `stored`: jobs hold GPUs by number,
// so one could be given out twice.
[[nodiscard]] Result<> drain_renumbered(store::Store& store, const Site& stored, const Site& next,
                                        Instant now, Journal& journal);

// Makes the core know, until it next advances, those of these jobs that are only history by now.
[[nodiscard]] Result<> recall(store::Store& store, core::Core& core, const std::vector<JobId>& jobs);

[[nodiscard]] std::vector<JobId> jobs_named_in(const Dependency& dependency);

}  // namespace allot::controller
