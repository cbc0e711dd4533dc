// `init` and `join`. The daemon's program does the work, since only it links OpenSSL and gRPC.
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "base/text/strings.h"
#include "base/text/times.h"
#include "cli/allot/hosts/commands.h"
#include "cli/allot/hosts/member.h"
#include "cli/allot/json.h"
#include "cli/allot/shell.h"
#include "cli/common/console.h"

namespace allot::cli {
namespace {

constexpr std::size_t kTokenBytes = 4096;

std::vector<std::string> options_of(const char* task, const Setup& setup) {
  std::vector<std::string> options{"--only", task};
  const auto add = [&](const char* option, const std::string& value) {
    if (!value.empty()) options.insert(options.end(), {option, value});
  };
  add("--name", setup.name);
  add("--listen", setup.listen);
  add("--controller", setup.controller);
  if (setup.certificate_life) add("--certificate-life-s", std::to_string(setup.certificate_life->count()));
  return options;
}

// Gives the daemon, unless it was not to be started. One that was running is started again after a failure.
Result<std::optional<RunningDaemon>> set_up(const char* task, const Setup& setup,
                                            const wire::Places& places) {
  auto before = RunningDaemon::find(places.socket);
  ALLOT_TRY(before);
  if (*before && !(*before)->host())
    return fail(fmt::format("a cluster of one machine is up here; run `allot down{}` first",
                            state_option(setup.state_dir)));
  if (*before) ALLOT_TRY((*before)->stop(false));
  const auto done = run_setup(places, setup.claim, options_of(task, setup));
  ::unsetenv("ALLOT_JOIN_TOKEN");
  if (!done && *before) std::ignore = start_member(places, AtBoot::as_it_is);
  ALLOT_TRY(done);
  if (!setup.start) return std::nullopt;
  return start_member(places, AtBoot::start);
}

int report_not_started(const Setup& setup, const wire::Places& places, Style style) {
  print(style == Style::json ? dump({{"up", false}, {"state_dir", places.state_dir}})
                             : fmt::format("This host is set up. `allot up{}` starts its daemon.\n",
                                           state_option(setup.state_dir)));
  return 0;
}

std::string invitation_text(const std::optional<wire::JoinToken>& token, const std::string& state_dir) {
  if (!token) {
    return fmt::format(
        "\nTo let other hosts join, give the name or number that they reach this one by:\n  allot init{} "
        "--listen ADDRESS\n",
        state_option(state_dir));
  }
  return fmt::format(
      "\nRun this as root on each compute node, before {}:\n  allot join {}\n"
      "For a login host, `allot token --host NAME --role login` makes a token.\n",
      format_instant(token->expires), shell_word(token->text));
}

}  // namespace

Result<int> init(const Setup& setup, Style style) {
  const auto places = places_for(setup.state_dir);
  ALLOT_TRY(places);
  Setup absolute = setup;
  if (!setup.claim.site_file.empty())
    absolute.claim.site_file = std::filesystem::absolute(setup.claim.site_file);
  auto started = set_up("init", absolute, *places);
  ALLOT_TRY(started);
  if (!*started) return report_not_started(setup, *places, style);
  RunningDaemon& daemon = **started;
  std::optional<wire::JoinToken> token;
  if (!daemon.host()->controller_address.empty()) {
    auto made = daemon.ask<wire::JoinToken>(wire::call::MakeToken{kUsualTokenLife});
    ALLOT_TRY(made);
    token = std::move(*made);
  }
  print(style == Style::json
            ? member_json(daemon, token)
            : describe_member(daemon) + shell_setup(*places) + invitation_text(token, setup.state_dir));
  return report_breaches(daemon);
}

Result<int> join(const Setup& setup, Style style) {
  const auto places = places_for(setup.state_dir);
  ALLOT_TRY(places);
  const auto token = setup.token == "-" ? read_all(STDIN_FILENO, kTokenBytes) : setup.token;
  if (!token) return fail("cannot read the token: " + token.error().message);
  ::setenv("ALLOT_JOIN_TOKEN", token->c_str(), 1);
  const auto started = set_up("join", setup, *places);
  ALLOT_TRY(started);
  if (!*started) return report_not_started(setup, *places, style);
  print(style == Style::json ? member_json(**started) : describe_member(**started) + shell_setup(*places));
  return report_breaches(**started) == 0 && (*started)->reaches_controller() ? 0 : 1;
}

}  // namespace allot::cli
