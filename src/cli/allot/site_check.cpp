// `allot site check`, and the same check before `allot up --site`.
#include <fmt/core.h>

#include <cstdio>

#include "base/text/strings.h"
#include "cli/allot/local/report.h"
#include "cli/common/console.h"

namespace allot::cli {

int check_site(const std::string& path, Style style) {
  const site::Reading reading = site::read_site_file(path);
  if (style == Style::json) {
    print(reading_json(reading));
  } else {
    print(site::describe(path, reading.findings));
    if (reading.site) {
      print(fmt::format("{} has no errors. It declares the site {}:\n{}", printable(path), reading.site->name,
                        describe_site(*reading.site)));
    }
  }
  return reading.site ? 0 : 1;
}

Result<std::string> accept_site(const std::string& path) {
  site::Reading reading = site::read_site_file(path);
  std::fputs(site::describe(path, reading.findings).c_str(), stderr);
  if (!reading.site) return fail("no cluster was started, since the site file cannot be used");
  return std::move(reading.site->file);
}

}  // namespace allot::cli
