// A site's guide for its users, written from its rules. Pure.
//
// Anybody may read it: it says nothing of single users, and has no contact of a network exception and no path
// of a command of the site's. Its size and the work on it are bounded, however large the site is.
#pragma once

#include "advice/engine.h"
#include "base/calendar.h"
#include "guide/document.h"
#include "model/site/site.h"

namespace allot::guide {

// What the scheduler does that the site does not say. The defaults are allot's own.
struct Scheduler {
  advice::Engine engine = advice::Engine::allot;
  bool counts_memory = true;
  std::optional<bool> requires_account;  // if absent, the site's accounts decide
  bool bills_the_most = false;           // the largest of a job's parts, and not their sum
  bool backfills = true;
  bool has_further_rules = false;  // which the site lacks

  [[nodiscard]] bool is_allot() const { return engine == advice::Engine::allot; }
};

// A command that admission has accepted. One that names job.sh means the guide's script.
struct Example {
  std::string command;
  std::vector<std::string> accounts;  // some whose members may type it; empty if it is for everybody
  std::vector<std::string> groups;    // if there are any, they must also be in one of these
};

struct Guide {
  Document document;              // its first section is the quick reference
  std::string script;             // empty if the site would accept no job of an ordinary user
  std::vector<Example> examples;  // those of the document; the first submits the script as it is
};

enum class Extent : std::uint8_t { whole, quick_reference };

// `calendar` is that of the site's time zone.
// Requires: the site is complete, as core::site_of() makes it, and has its members.
[[nodiscard]] Guide guide_to(Site site, const Calendar& calendar, Instant now,
                             const Scheduler& scheduler = {}, Extent extent = Extent::whole);

}  // namespace allot::guide
