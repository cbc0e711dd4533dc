// The options of init, join, token, hosts and revoke.
#include "cli/allot/line/subcommands.h"

#include <memory>

#include "base/text/hostlist.h"
#include "cli/allot/hosts/commands.h"
#include "cli/allot/line/amounts.h"

namespace allot::cli {
namespace {

OptionAction adds_hosts(std::vector<std::string>& hosts) {
  return [&hosts](std::string_view text) -> Result<> {
    const auto names = expand_hostlist(text);
    if (!names || names->empty()) return fail(names ? "it names no host" : names.error().message);
    hosts.insert(hosts.end(), names->begin(), names->end());
    return {};
  };
}

Result<Seconds> read_certificate_life(std::string_view text) {
  auto life = read_duration(text);
  if (life && (*life < Seconds{5} || *life > std::chrono::days{3650})) return fail("give from 5s to 3650d");
  return life;
}

Result<NodeRole> read_role(std::string_view text) {
  const auto place = as_result(site::one_of(text, {"compute", "login", "interactive", "transfer"}));
  ALLOT_TRY(place);
  return static_cast<NodeRole>(*place);
}

// Adds what init and join share.
Subcommand setting_up(Subcommand table, Result<int> (*set_up)(const Setup&, Style),
                      const std::shared_ptr<Setup>& setup, Common& common) {
  table.parameters.insert(
      table.parameters.begin(),
      {json_flag(common),
       state_option(common),
       {"--name", takes("NAME"), "This host's name in the cluster, if not its own", stores_text(setup->name)},
       {"--cpus", takes("N"), "For a trial: claim this many CPUs, and bind no job to any",
        reads(setup->claim.cpus, read_count)},
       {"--memory", takes("SIZE"), "For a trial: claim this much memory",
        reads(setup->claim.memory_mib, read_node_memory_mib)},
       {"--no-start", flag(), "Leave the daemon for `allot up` to start", sets(setup->start, false)}});
  table.run = [set_up, setup, &common] {
    setup->state_dir = common.state_dir;
    return set_up(*setup, common.style);
  };
  return table;
}

}  // namespace

Subcommand init_subcommand(Common& common) {
  const auto setup = std::make_shared<Setup>();
  std::vector<Parameter> own{
      {"--listen", takes("ADDRESS"), "Where other hosts reach this one, as in head or 10.0.0.1:6817",
       stores_text(setup->listen)},
      {"--site", takes("FILE", Offer::files), "The site file, if not site.toml in the state folder",
       stores_text(setup->claim.site_file)},
      {"--certificate-life", takes("TIME"), "How long each certificate lasts; 365d at first",
       reads(setup->certificate_life, read_certificate_life)},
  };
  return setting_up({"init", "Make this host the controller of a cluster of many machines", std::move(own)},
                    init, setup, common);
}

Subcommand join_subcommand(Common& common) {
  const auto setup = std::make_shared<Setup>();
  std::vector<Parameter> own{
      {"TOKEN", operand(), "From `allot init` or `allot token`; - reads it from stdin", stores(setup->token)},
      {"--listen", takes("ADDRESS"), "Where other hosts reach this one, if not as the controller does",
       stores_text(setup->listen)},
      {"--controller", takes("ADDRESS"), "Where the controller is, if it has moved; needs no token",
       stores_text(setup->controller)},
  };
  return setting_up({"join", "Enrol this host in such a cluster", std::move(own)}, join, setup, common);
}

Subcommand token_subcommand(Common& common) {
  const auto wanted = std::make_shared<wire::call::MakeToken>(wire::call::MakeToken{kUsualTokenLife});
  return {.name = "token",
          .summary = "Print a token for `allot join`",
          .parameters = {json_flag(common),
                         state_option(common),
                         {"--host", takes("NAMES", Offer::nodes),
                          "For these hosts alone, once each; else for any new compute node",
                          adds_hosts(wanted->hosts)},
                         {"--role", takes("ROLE", "compute login interactive transfer"),
                          "Of a host that the site file lacks: compute, login, interactive or transfer",
                          reads(wanted->role, read_role)},
                         {"--expires", takes("TIME"), "How long it lasts; 2h by default",
                          reads(wanted->life, read_duration)}},
          .run = [&common, wanted] { return make_token(common.state_dir, *wanted, common.style); }};
}

Subcommand hosts_subcommand(Common& common) {
  return {.name = "hosts",
          .summary = "List the hosts that have joined",
          .parameters = {json_flag(common), state_option(common)},
          .run = [&common] { return list_hosts(common.state_dir, common.style); }};
}

Subcommand revoke_subcommand(Common& common) {
  const auto wanted = std::make_shared<wire::call::Revoke>();
  const auto check = [wanted]() -> Result<> {
    if (wanted->hosts.empty() && !wanted->tokens) return fail("name the hosts to revoke, or give --tokens");
    return {};
  };
  return {.name = "revoke",
          .summary = "Void the certificates of hosts, or every token",
          .parameters = {json_flag(common),
                         state_option(common),
                         {"HOSTS", operand(Offer::nodes), "Names or host lists", adds_hosts(wanted->hosts),
                          Parameter::Times::any},
                         {"--tokens", flag(), "Void every token", sets(wanted->tokens)}},
          .check = check,
          .run = [&common, wanted] { return revoke(common.state_dir, *wanted, common.style); }};
}

}  // namespace allot::cli
