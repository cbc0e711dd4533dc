// A site while it is read and checked.
#pragma once

#include <map>
#include <set>

#include "base/calendar.h"
#include "site/findings.h"

namespace allot::site {

// The names of one kind that the file declares, wherever in it that is.
struct Declared {
  std::string_view noun;  // "account"
  std::string_view how;   // to declare one: "[accounts.NAME]"
  std::set<std::string, std::less<>> names;
};

// What could not be read keeps its default in `site`.
struct Draft {
  Site site;
  Findings findings;
  Calendar calendar = Calendar::utc();

  Declared nodes{"node", "[[nodes]]"};
  Declared gpu_models{"GPU model", "gpus in [[nodes]]"};
  Declared partitions{"partition", "[partitions.NAME]"};
  Declared qos{"QOS", "[qos.NAME]", {std::string{kNormalQos}}};
  Declared accounts{"account", "[accounts.NAME]", {std::string{kRootAccount}}};
  Declared licences{"licence", "[licences.NAME]"};
  Declared switches{"switch", "[switches.NAME]"};
  bool states_age = false;
  // Some list of nodes could not be read, so a name that is unknown may have been in it.
  bool nodes_in_doubt = false;

  // Where each table and value is, by paths such as "qos.short" and "qos.short.per_job.nodes".
  std::map<std::string, Place, std::less<>> places;
  std::set<std::string, std::less<>> unlimited;  // the paths of the values that say so
  std::vector<Place> node_places;                // in the order of site.nodes
  std::size_t expanded_bytes = 0;

  // Of the value, or if the file does not give it, of the nearest table around it.
  [[nodiscard]] Place place(std::string_view path) const;

  // Reports a name that is not declared, with the closest that is.
  bool resolve(const Declared& declared, std::string_view name, Place place);

  // Counts memory that a few words of the file will take. Reports when that is too much in all.
  [[nodiscard]] bool afford(std::size_t bytes, Place place);
};

// Under which the place of a member's keys is kept.
[[nodiscard]] std::string path_of(const Membership& member);

}  // namespace allot::site
