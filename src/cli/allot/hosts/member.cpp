#include "cli/allot/hosts/member.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <thread>

#include "base/text/strings.h"
#include "cli/allot/json.h"
#include "cli/allot/local/report.h"
#include "cli/common/console.h"
#include "cli/common/process.h"

namespace allot::cli {
namespace {

using Part = wire::HostState::Part;

constexpr Seconds kLinkPatience{5};
constexpr Millis kPause{20};

bool succeeds(const std::vector<std::string>& command, bool silently) {
  const auto child = spawn(command, [&] {
    const int nowhere = ::open("/dev/null", O_WRONLY | O_CLOEXEC);
    ::dup2(nowhere, STDOUT_FILENO);
    if (silently) ::dup2(nowhere, STDERR_FILENO);
  });
  return child && reap(*child).ok();
}

Result<> launch(const wire::Places& places, AtBoot at_boot) {
  const bool is_controller = ::access((places.state_dir + '/' + wire::kAuthorityFolder).c_str(), F_OK) == 0;
  const std::string unit = is_controller ? "allot-controller.service" : "allot-agent.service";
  const bool is_systemds = places.socket == wire::kSystemSocket &&
                           ::access("/run/systemd/system", F_OK) == 0 &&
                           succeeds({"systemctl", "cat", unit}, true);
  if (!is_systemds) return start_daemon(places, {}).map([](pid_t /*daemon*/) {});
  const bool enabled =
      at_boot == AtBoot::as_it_is || succeeds({"systemctl", "enable", "--quiet", unit}, false);
  if (enabled && succeeds({"systemctl", "start", unit}, false)) return {};
  return fail(fmt::format("systemd could not start {0}; `journalctl -u {0}` says why", unit));
}

}  // namespace

Result<RunningDaemon> start_member(const wire::Places& places, AtBoot at_boot) {
  auto daemon = RunningDaemon::find(places.socket);
  ALLOT_TRY(daemon);
  if (!*daemon) ALLOT_TRY(launch(places, at_boot));
  const auto deadline = std::chrono::steady_clock::now() + kLinkPatience;
  while (true) {
    daemon = RunningDaemon::find(places.socket);
    ALLOT_TRY(daemon);
    if (!*daemon || !(*daemon)->host())
      return fail("the daemon started and is gone again; its log is " + log_path(places.state_dir));
    const bool is_ready = (*daemon)->reaches_controller() && !(*daemon)->host()->awaits_rules;
    if (is_ready || std::chrono::steady_clock::now() > deadline) return std::move(**daemon);
    std::this_thread::sleep_for(kPause);
  }
}

std::string describe_member(const RunningDaemon& daemon) {
  const wire::HostState& host = *daemon.host();
  const std::string address = printable(host.controller_address);
  if (!daemon.reaches_controller()) {
    return fmt::format("This host's agent is up, but has no link to the controller at {}: {}.\n{}", address,
                       printable(host.link_trouble), describe_daemon(host.daemon));
  }
  std::string first =
      fmt::format("The cluster is up, and this host's agent is linked to its controller at {}.\n", address);
  if (host.part == Part::controller) {
    first = address.empty()
                ? "The cluster is up. Its controller is on this host, and listens on no network.\n"
                : fmt::format("The cluster is up. Its controller is on this host, at {}.\n", address);
  }
  return first + describe_cluster(daemon.state());
}

int report_breaches(const RunningDaemon& daemon) {
  const std::vector<std::string>& breaches = daemon.host()->breaches;
  for (const std::string& breach : breaches) print_error(printable(breach));
  if (!breaches.empty())
    print_error("this host cannot keep the site's rules, and starts no job until it can");
  return breaches.empty() ? 0 : 1;
}

std::string member_json(const RunningDaemon& daemon, const std::optional<wire::JoinToken>& token) {
  const wire::HostState& host = *daemon.host();
  Json json = daemon.reaches_controller() ? cluster_facts(daemon.state()) : daemon_facts(host.daemon);
  json["up"] = daemon.reaches_controller();
  json["part"] = host.part == Part::controller ? "controller" : "agent";
  json["controller"] = host.controller_address.empty() ? Json{} : Json(host.controller_address);
  json["link_trouble"] = daemon.reaches_controller() ? Json{} : Json(host.link_trouble);
  json["breaches"] = host.breaches;
  if (token) json.update({{"token", token->text}, {"token_expires", unix_seconds(token->expires)}});
  return dump(json);
}

}  // namespace allot::cli
