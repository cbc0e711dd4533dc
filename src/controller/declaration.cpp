#include "controller/declaration.h"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include <cstdlib>

#include "base/text/strings.h"
#include "controller/directory.h"
#include "model/hosts/rules.h"
#include "site/site_file.h"

namespace allot::controller {

Site as_run_here(Site site) {
  site.administrator = UserId{::geteuid()};
  site.administrators.clear();
  for (const std::string& name : site.administrator_names) {
    const auto user = user_named(name);
    if (user) site.administrators.push_back(*user);
    if (!user) spdlog::warn("the administrator {} is not a user here", printable(name));
  }
  // Commands work out hours by this name, and may have another TZ.
  const char* zone = std::getenv("TZ");  // NOLINT(concurrency-mt-unsafe): the daemon sets no variable
  if (site.time_zone.empty() && zone != nullptr && Calendar::of(zone)) site.time_zone = zone;
  return site;
}

Result<Site> read_declaration(const std::string& path) {
  site::Reading reading = site::read_site_file(path);
  const std::string findings{trim(site::describe(path, reading.findings))};
  if (!reading.site) return fail(findings);
  if (!findings.empty()) spdlog::warn("{}", findings);
  return as_run_here(std::move(*reading.site));
}

Result<Site> read_rehearsal(const std::string& path) {
  auto site = read_declaration(path);
  ALLOT_TRY(site);
  if (site->upkeep != NodeUpkeep{} || !site->failure.fence.empty() || site->power.saves_power())
    spdlog::warn("a rehearsal runs none of the commands of [upkeep], [failure] and [power]");
  site->upkeep = {};
  site->failure.fence = {};
  site->power = {};
  if (site->host_rules) {
    HostRules rules = *site->host_rules;
    rules.rehearsed = true;
    site->host_rules = std::make_shared<const HostRules>(std::move(rules));
  }
  return site;
}

Calendar calendar_of(const Site& site) { return Calendar::of(site.time_zone).value_or(Calendar::utc()); }

}  // namespace allot::controller
