// The options of up, status, down and site.
#include <memory>

#include "cli/allot/line/amounts.h"
#include "cli/allot/line/subcommands.h"

namespace allot::cli {
namespace {

constexpr std::string_view kSiteUsage = "name one site file, as in `allot site check site.toml`";

struct Up {
  Claim claim;
  bool foreground = false;
};

Result<> check_up(const Up& wanted, const Common& common) {
  if (common.command && (wanted.foreground || !common.state_dir.empty()))
    return fail("a cluster for one command takes neither --state nor --foreground");
  if (!wanted.claim.site_file.empty() && wanted.claim.any_hardware())
    return fail("a site file declares its own nodes, so --site takes no --cpus, --memory or --nodes");
  return {};
}

Result<int> up(const Up& wanted, const Common& common) {
  Claim claim = wanted.claim;
  if (!claim.site_file.empty()) {
    auto path = accept_site(claim.site_file);
    ALLOT_TRY(path);
    claim.site_file = std::move(*path);
  }
  if (common.command) return up_for_command(*common.command, claim);
  if (wanted.foreground) return up_in_foreground(common.state_dir, claim);
  return up_in_background(common.state_dir, claim, common.style);
}

}  // namespace

Subcommand up_subcommand(Common& common) {
  const auto wanted = std::make_shared<Up>();
  Claim& claim = wanted->claim;
  return {
      .name = "up",
      .summary = "Start a cluster on this machine",
      .parameters = {json_flag(common),
                     state_option(common),
                     {"--cpus", takes("N"), "Claim this many CPUs for each node",
                      reads(claim.cpus, read_count)},
                     {"--memory", takes("SIZE"), "Claim this much memory for each node, as in 64G",
                      reads(claim.memory_mib, read_node_memory_mib)},
                     {"--nodes", takes("N"), "Claim this many nodes, n1 to nN, all on this machine",
                      reads(claim.nodes, read_count)},
                     {"--site", takes("FILE", Offer::files),
                      "Rehearse this site, with all its nodes on this machine",
                      stores_text(claim.site_file, "the file's name is empty")},
                     {"--foreground", flag(), "Be the daemon, and log to stderr", sets(wanted->foreground)}},
      .footer =
          "`allot up [OPTIONS] -- COMMAND...` makes a cluster for that one command, returns its\n"
          "status, and leaves nothing behind.",
      .takes_command = true,
      .check = [&common, wanted] { return check_up(*wanted, common); },
      .run = [&common, wanted] { return up(*wanted, common); }};
}

Subcommand status_subcommand(Common& common) {
  return {.name = "status",
          .summary = "Show the cluster's nodes and jobs, and how it contains them",
          .parameters = {json_flag(common), state_option(common)},
          .run = [&common] { return status(common.state_dir, common.style); }};
}

Subcommand down_subcommand(Common& common) {
  const auto cancel = std::make_shared<bool>();
  return {.name = "down",
          .summary = "Stop the cluster; running jobs go on",
          .parameters = {json_flag(common),
                         state_option(common),
                         {"--cancel-jobs", flag(), "Cancel every job first", sets(*cancel)}},
          .run = [&common, cancel] { return down(common.state_dir, *cancel, common.style); }};
}

Subcommand site_subcommand(Common& common) {
  const auto file = std::make_shared<std::string>();
  const Subcommand check{
      .name = "check",
      .summary = "Report every mistake in a site file",
      .parameters = {{"FILE", operand(Offer::files), "The site file", stores(*file)},
                     json_flag(common, "Print the findings, and the site as it was read, as JSON")},
      .check = [file] { return file->empty() ? fail(std::string(kSiteUsage)) : Result<>{}; },
      .run = [&common, file] { return check_site(*file, common.style); }};
  return {.name = "site", .summary = "Work with a site file", .usage = kSiteUsage, .children = {check}};
}

}  // namespace allot::cli
