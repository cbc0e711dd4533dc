#pragma once

#include <optional>
#include <vector>

#include "core/errand.h"
#include "core/queue/plan.h"
#include "model/journal.h"
#include "model/orders.h"

namespace allot::core {

// What the core wants done. Nobody may hear of the rest until the journal is saved.
struct Effects {
  Journal journal;
  std::vector<Order> orders;
  std::vector<Errand> errands;
  std::vector<JobId> expired;  // finished jobs that have left the queue's listings, and are history only
  std::optional<Plan> plan;    // if it may have changed
  std::optional<Experience> experience;  // what has been learnt
  std::vector<Letter> letters;
};

}  // namespace allot::core
