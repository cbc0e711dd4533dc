// The `allot` program: reads the command line, and calls one of commands.h.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cstdio>

#include "base/text/sizes.h"
#include "base/text/strings.h"
#include "base/version.h"
#include "cli/allot/commands.h"
#include "cli/allot/report.h"
#include "cli/common/console.h"
#include "cli/common/process.h"

namespace {

using namespace allot;
using namespace allot::cli;

constexpr int kUsageStatus = 2;
constexpr const char* kSiteUsage = "name one site file, as in `allot site check site.toml`";

struct Arguments {
  bool version = false;
  bool json = false;
  bool foreground = false;
  bool cancel_jobs = false;
  std::string state_dir;
  std::string file;  // of `site check`
  Claim claim;
  std::optional<std::vector<std::string>> command;  // what follows "--"
};

// Not CLI11's own conversion, which reads "010" as eight.
std::uint32_t read_count(const std::string& option, const std::string& text) {
  const auto count = parse_u32(text);
  if (!count || *count == 0)
    throw CLI::ValidationError(option, "'" + printable(text) + "' is not a count of 1 or more");
  return *count;
}

std::uint64_t read_memory(const std::string& text) {
  const auto mib = parse_size_mib(text);
  if (!mib || *mib == 0)
    throw CLI::ValidationError("--memory", mib ? "a node needs some" : mib.error().message);
  return *mib;
}

void add_value(CLI::App& app, const std::string& option, const std::string& type, const std::string& help,
               const std::function<void(const std::string&)>& take) {
  app.add_option_function<std::string>(option, take, help)->type_name(type)->take_last();
}

CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& help, Arguments& arguments) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.add_flag("--json", arguments.json, "Print the result as JSON");
  add_value(command, "--state", "DIR", "The cluster whose state and socket are in this folder",
            [&](const std::string& folder) {
              if (folder.empty()) throw CLI::ValidationError("--state", "the folder's name is empty");
              arguments.state_dir = folder;
            });
  return command;
}

void add_up(CLI::App& app, Arguments& arguments) {
  CLI::App& up = add_command(app, "up", "Start a cluster on this machine", arguments);
  Claim& claim = arguments.claim;
  add_value(up, "--cpus", "N", "Claim this many CPUs for each node",
            [&](const std::string& text) { claim.cpus = read_count("--cpus", text); });
  add_value(up, "--memory", "SIZE", "Claim this much memory for each node, as in 64G",
            [&](const std::string& text) { claim.memory_mib = read_memory(text); });
  add_value(up, "--nodes", "N", "Claim this many nodes, n1 to nN, all on this machine",
            [&](const std::string& text) { claim.nodes = read_count("--nodes", text); });
  add_value(up, "--site", "FILE", "Rehearse this site, with all its nodes on this machine",
            [&](const std::string& path) {
              if (path.empty()) throw CLI::ValidationError("--site", "the file's name is empty");
              claim.site_file = path;
            });
  up.add_flag("--foreground", arguments.foreground, "Be the daemon, and log to stderr");
  up.footer(
      "`allot up [OPTIONS] -- COMMAND...` makes a cluster for that one command, returns its\n"
      "status, and leaves nothing behind.");
}

void add_site(CLI::App& app, Arguments& arguments) {
  CLI::App& site = *app.add_subcommand("site", "Work with a site file");
  CLI::App& check = *site.add_subcommand("check", "Report every mistake in a site file");
  check.add_option("FILE", arguments.file, "The site file")->type_name("");
  check.add_flag("--json", arguments.json, "Print the findings, and the site as it was read, as JSON");
}

void check_site_options(const CLI::App& app, const Arguments& arguments) {
  if (app.got_subcommand("site") && arguments.file.empty()) throw CLI::ValidationError(kSiteUsage);
  if (!arguments.claim.site_file.empty() && arguments.claim.any_hardware()) {
    throw CLI::ValidationError(
        "a site file declares its own nodes, so --site takes no --cpus, --memory or --nodes");
  }
}

void check_command(const CLI::App& app, const Arguments& arguments) {
  if (!arguments.command) return;
  if (!app.got_subcommand("up")) throw CLI::ValidationError("only `allot up` takes a command after --");
  if (arguments.command->empty()) throw CLI::ValidationError("no command follows --");
  if (arguments.foreground || !arguments.state_dir.empty()) {
    throw CLI::ValidationError("a cluster for one command takes neither --state nor --foreground");
  }
}

std::string advice_for_extras(const CLI::App& app) {
  const std::vector<std::string> extras = app.remaining(true);
  const std::string word = printable(extras.empty() ? "" : extras.front());
  if (word.starts_with('-')) return "unknown option " + word + "; --help lists the options";
  if (app.got_subcommand("up")) return "a command goes after --, as in `allot up -- " + word + "`";
  if (app.got_subcommand("site")) return kSiteUsage;
  if (!app.get_subcommands().empty()) return "unexpected argument '" + word + "'";
  return "unknown command '" + word + "'; the commands are up, status, down and site";
}

Result<int> up(const Arguments& arguments, Style style) {
  Claim claim = arguments.claim;
  if (!claim.site_file.empty()) {
    auto path = accept_site(claim.site_file);
    ALLOT_TRY(path);
    claim.site_file = std::move(*path);
  }
  if (arguments.command) return up_for_command(*arguments.command, claim);
  if (arguments.foreground) return up_in_foreground(arguments.state_dir, claim);
  return up_in_background(arguments.state_dir, claim, style);
}

Result<int> run(const CLI::App& app, const Arguments& arguments) {
  const Style style = arguments.json ? Style::json : Style::text;
  if (arguments.version) {
    print(arguments.json ? version_json() : "allot " + std::string(version()) + '\n');
    return 0;
  }
  if (app.got_subcommand("status")) return status(arguments.state_dir, style);
  if (app.got_subcommand("down")) return down(arguments.state_dir, arguments.cancel_jobs, style);
  if (app.got_subcommand("up")) return up(arguments, style);
  if (app.got_subcommand("site")) return check_site(arguments.file, style);
  std::fputs(app.help().c_str(), stderr);
  return kUsageStatus;
}

}  // namespace

int main(int argc, char** argv) {
  fill_standard_streams();
  Arguments arguments;
  CLI::App app{"A batch system that takes Slurm's commands and job scripts.", "allot"};
  app.require_subcommand(0, 1);
  app.add_flag("--version", arguments.version, "Print allot's version");
  app.add_flag("--json", arguments.json, "Print the result as JSON");
  add_up(app, arguments);
  add_command(app, "status", "Show the cluster's nodes and jobs, and how it contains them", arguments);
  add_command(app, "down", "Stop the cluster; running jobs go on", arguments)
      .add_flag("--cancel-jobs", arguments.cancel_jobs, "Cancel every job first");
  add_site(app, arguments);

  if (argc == 2 && argv[1] == std::string_view{"help"}) return app.exit(CLI::CallForHelp{});
  char** const end = argv + argc;
  char** const dashes = std::find(argv, end, std::string_view("--"));
  if (dashes != end) arguments.command.emplace(dashes + 1, end);
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
    check_command(app, arguments);
    check_site_options(app, arguments);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ExtrasError&) {
    print_error(advice_for_extras(app));
    return kUsageStatus;
  } catch (const CLI::ParseError& error) {
    print_error(error.what());
    return kUsageStatus;
  }

  auto status = run(app, arguments);
  if (std::fflush(stdout) != 0) status = fail_errno("could not write the output");
  if (!status) print_error(status.error().message);
  return status.value_or(1);
}
