// Finds rules that contradict each other, in a site whose every key may be right by itself.
//
// What cannot work is an error. What works, but surely not as meant, is a warning. The draft may have been
// read with errors: a value may then be missing, and a name may refer to nothing.
#pragma once

#include <functional>

#include "site/check/account_tree.h"
#include "site/draft.h"

namespace allot::site {

void check_site(Draft& draft);

// The parts of check_site().
struct Checking {
  Draft& draft;
  const AccountTree& tree;
  std::map<std::string_view, const Node*> nodes;
  // Nothing was lost in reading, so what the site lacks is lacking in the file too.
  bool is_whole = false;
};

void check_partitions(const Checking& checking);
void check_access(const Checking& checking);
void check_limits(const Checking& checking);
void check_preemption(const Checking& checking);
void check_reservations(const Checking& checking);
void check_switches(const Checking& checking);

// Reports those of the names that take no jobs.
void check_are_compute_nodes(const Checking& checking, const std::vector<std::string>& names, Place place);
// One warning for each place that declares compute nodes which are left out. `complaint` follows their names.
void warn_of_compute_nodes(Draft& draft, const std::function<bool(const std::string&)>& is_left_out,
                           std::string_view complaint, std::string_view fix);

}  // namespace allot::site
