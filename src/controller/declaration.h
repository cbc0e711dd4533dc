// A site as this host declares it.
#pragma once

#include "base/calendar.h"
#include "base/result.h"
#include "model/site/site.h"

namespace allot::controller {

// Adds what only the running daemon knows: who started it, its administrators' ids, and its time zone.
[[nodiscard]] Site as_run_here(Site site);

// The same for a site file. The error has a line for each mistake; warnings go to the log.
[[nodiscard]] Result<Site> read_declaration(const std::string& path);
// For a site whose nodes are all on this machine. It has none of the site's commands, which are for real
// hosts.
[[nodiscard]] Result<Site> read_rehearsal(const std::string& path);
using SiteReader = Result<Site> (*)(const std::string& path);

// UTC, if the zone database has lost the site's zone since the site was stored.
[[nodiscard]] Calendar calendar_of(const Site& site);

}  // namespace allot::controller
