// `token`, `revoke` and `hosts`.
#include <fmt/core.h>

#include "base/text/hostlist.h"
#include "base/text/strings.h"
#include "base/text/times.h"
#include "cli/allot/hosts/commands.h"
#include "cli/allot/json.h"
#include "cli/allot/local/daemon.h"
#include "cli/common/console.h"

namespace allot::cli {
namespace {

template <class Expected>
Result<Expected> ask_controller(const std::string& state_dir, wire::Call call) {
  auto daemon = RunningDaemon::find_by_folder(state_dir);
  ALLOT_TRY(daemon);
  if (!*daemon)
    return fail("no daemon is up on this host; `allot up` starts it, and `allot init` makes a cluster");
  return (*daemon)->ask<Expected>(std::move(call));
}

const char* link_of(const wire::Enrolment& host) {
  if (host.revoked) return "revoked";
  return host.connected ? "linked" : "silent";
}

std::string hosts_text(const std::vector<wire::Enrolment>& hosts) {
  std::size_t name_width = std::string_view{"HOST"}.size();
  std::size_t address_width = std::string_view{"ADDRESS"}.size();
  for (const wire::Enrolment& host : hosts) {
    name_width = std::max(name_width, host.host.size());
    address_width = std::max(address_width, host.address.size());
  }
  const auto line = [&](const std::array<std::string, 5>& cells) {
    const auto shown = [&](std::size_t index) {
      return cells[index].empty() ? "-" : printable(cells[index]);
    };
    return fmt::format("{:<{}}  {:<7}  {:<{}}  {:<7}  {}\n", shown(0), name_width, shown(1), shown(2),
                       address_width, shown(3), shown(4));
  };
  std::string text = line({"HOST", "LINK", "ADDRESS", "RELEASE", "CERTIFIED_UNTIL"});
  for (const wire::Enrolment& host : hosts)
    text += line({host.host, link_of(host), host.address, host.release,
                  host.revoked ? "" : format_instant(host.expires)});
  return text;
}

std::string hosts_json(const std::vector<wire::Enrolment>& hosts) {
  const auto or_null = [](const std::string& text) { return text.empty() ? Json{} : Json(text); };
  Json list = Json::array();
  for (const wire::Enrolment& host : hosts) {
    list.push_back({{"name", host.host},
                    {"link", link_of(host)},
                    {"address", or_null(host.address)},
                    {"release", or_null(host.release)},
                    {"certificate_expires", unix_seconds(host.expires)}});
  }
  return dump({{"hosts", list}});
}

}  // namespace

Result<int> make_token(const std::string& state_dir, const wire::call::MakeToken& call, Style style) {
  const auto token = ask_controller<wire::JoinToken>(state_dir, call);
  ALLOT_TRY(token);
  print(style == Style::json ? dump({{"token", token->text}, {"token_expires", unix_seconds(token->expires)}})
                             : printable(token->text) + '\n');
  return 0;
}

Result<int> revoke(const std::string& state_dir, const wire::call::Revoke& call, Style style) {
  ALLOT_TRY(ask_controller<wire::Done>(state_dir, call));
  if (style == Style::json) {
    print(dump({{"revoked_hosts", call.hosts}, {"revoked_tokens", call.tokens}}));
    return 0;
  }
  if (call.tokens) print("Every token is void.\n");
  if (!call.hosts.empty()) {
    print(fmt::format(
        "No host will listen to {} any more. To remove a node for good, delete it from the site file\n"
        "and run `scontrol reconfigure`.\n",
        compress_hostlist(call.hosts)));
  }
  return 0;
}

Result<int> list_hosts(const std::string& state_dir, Style style) {
  const auto hosts = ask_controller<wire::Enrolments>(state_dir, wire::call::QueryEnrolments{});
  ALLOT_TRY(hosts);
  print(style == Style::json ? hosts_json(hosts->list) : hosts_text(hosts->list));
  return 0;
}

}  // namespace allot::cli
