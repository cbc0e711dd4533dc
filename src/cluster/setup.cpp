#include "cluster/setup.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

#include "cluster/member/joining.h"
#include "controller/declaration.h"
#include "host/exposure.h"
#include "host/spool.h"
#include "site/node_entry.h"
#include "trust/authority.h"
#include "wire/places.h"

namespace allot::cluster {
namespace {

constexpr std::string_view kFirstSite =
    R"(# This cluster's nodes and rules. docs/reference/site-file.md explains each key.
# After an edit, `allot site check` finds the mistakes, and `scontrol reconfigure` puts it in force.

name = "cluster"

[jobs]
mpi = "both"  # a plain srun starts Open MPI's programs and MPICH's

[partitions.main]
nodes = "all"

# The controller's host. Without its role, it runs jobs too.
{}
# `allot join` adds each new host below.
)";

bool exists(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }

Result<std::optional<trust::HostFolder>> earlier_folder(const std::string& state_dir) {
  if (!exists(state_dir + '/' + wire::kHostFolder + "/membership")) return std::nullopt;
  return trust::HostFolder::open(state_dir);
}

// A host that is a member already only warns, since its jobs need their daemon.
Result<> check_fit_for_new_member(const std::string& state_dir) {
  if (exists(state_dir + '/' + wire::kHostFolder + "/membership")) return {};
  const auto exposure = host::exposure_of(state_dir);
  return exposure ? fail(*exposure + ", as /var/lib/allot is") : Result<>{};
}

Result<std::string> address_to_listen_on(const std::string& text, std::uint16_t usual_port) {
  const auto address = net::Address::parse(text, usual_port);
  ALLOT_TRY(address);
  if (const auto free = net::check_can_listen(*address); !free)
    return fail(free.error().message + "; give --listen an address of this host, and a port that is free");
  const bool is_own_name = address->host.starts_with(wire::short_host_name()) && address->host != "localhost";
  if (is_own_name && net::is_loopback(*address))
    return fail(address->host +
                " stands for loopback here, where no other host can call; give --listen its number");
  return address->text();
}

Result<> write_first_site(const std::string& path, const std::string& name, const ClaimedHardware& claimed) {
  auto machine = daemon::machine_as(claimed);
  ALLOT_TRY(machine);
  machine->name = name;
  machine->role = NodeRole::login;
  const auto entry = site::entry_for(*machine);
  ALLOT_TRY(entry);
  const Fd file{::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644)};
  if (file && write_all(file.get(), fmt::format(fmt::runtime(kFirstSite), *entry)) &&
      ::fsync(file.get()) == 0)
    return {};
  return fail_errno(path);
}

Result<trust::Membership> controller_membership(const daemon::Settings& settings,
                                                const SetupOptions& options) {
  const auto earlier = earlier_folder(settings.state_dir);
  ALLOT_TRY(earlier);
  if (*earlier && !is_controller(settings.state_dir))
    return fail("this host has joined a cluster; give a new controller a folder of its own with --state");
  trust::Membership membership =
      *earlier ? (*earlier)->membership()
               : trust::Membership{.name = wire::short_host_name(), .site_file = "site.toml"};
  if (!options.name.empty()) membership.name = options.name;
  ALLOT_TRY(site::check_host_name(membership.name));
  if (settings.hardware.any()) membership.hardware = settings.hardware;
  if (!settings.site_file.empty()) membership.site_file = settings.site_file;
  if (!options.listen.empty()) membership.controller = options.listen;
  if (membership.controller.empty()) return membership;
  auto address = address_to_listen_on(membership.controller, net::kControllerPort);
  ALLOT_TRY(address);
  membership.controller = std::move(*address);
  return membership;
}

// Another cluster's job ids would be taken for this one's.
Result<> check_no_runs(const std::string& state_dir) {
  const auto runs =
      host::Spool::open(state_dir + "/spool").and_then([](const host::Spool& spool) { return spool.runs(); });
  ALLOT_TRY(runs);
  if (runs->empty()) return {};
  return fail(fmt::format(
      "this folder has jobs from before; let them end under its daemon. If no controller will hear "
      "of them any more, end their processes and remove {}/spool",
      state_dir));
}

// Before anything is saved, since the agent could not even start with a mistake here.
Result<> check_addresses(const std::string& controller, const std::string& own) {
  const auto theirs = net::Address::parse(controller, net::kControllerPort);
  ALLOT_TRY(theirs);
  if (const auto route = net::own_number_towards(*theirs); !route)
    return fail("cannot reach the controller: " + route.error().message +
                "; give its address with --controller");
  const auto ours = net::Address::parse(own, net::kAgentPort);
  if (ours && net::is_loopback(*ours) && !net::is_loopback(*theirs))
    return fail("no other host could call this one at " + own +
                "; give --listen a number that they can reach");
  return {};
}

}  // namespace

bool is_controller(const std::string& state_dir) { return exists(state_dir + '/' + wire::kAuthorityFolder); }

Result<> init(const daemon::Settings& settings, const SetupOptions& options) {
  ALLOT_TRY(check_fit_for_new_member(settings.state_dir));
  auto membership = controller_membership(settings, options);
  ALLOT_TRY(membership);
  const std::string name = membership->name;
  const std::string site_file = std::filesystem::path{settings.state_dir} / membership->site_file;
  if (!exists(site_file)) ALLOT_TRY(write_first_site(site_file, name, membership->hardware));
  ALLOT_TRY(controller::read_declaration(site_file));

  const Instant now = wall_clock();
  ALLOT_TRY(trust::Authority::found(settings.state_dir, now));
  auto authority = trust::Authority::open(settings.state_dir);
  ALLOT_TRY(authority);
  trust::Charter charter = authority->charter();
  // By the clock, so that a folder from an old backup also outranks the one that it replaces.
  charter.epoch = std::max(charter.epoch + 1, static_cast<std::uint64_t>(now.time_since_epoch().count()));
  charter.certificate_life = options.certificate_life.value_or(charter.certificate_life);
  ALLOT_TRY(authority->amend(charter));
  ALLOT_TRY(authority->revoke(name));  // a node that has become the controller
  const auto key = trust::PrivateKey::generate();
  ALLOT_TRY(trust::HostFolder::create(settings.state_dir, std::move(*membership), key,
                                      authority->certify_controller(name, key.public_key(), now),
                                      authority->certificate()));
  return {};
}

Result<> join(const daemon::Settings& settings, const SetupOptions& options) {
  ALLOT_TRY(check_fit_for_new_member(settings.state_dir));
  if (is_controller(settings.state_dir))
    return fail("this is the controller's host, which runs jobs once the site file makes it a compute node");
  auto earlier = earlier_folder(settings.state_dir);
  ALLOT_TRY(earlier);
  trust::Membership membership =
      *earlier ? (*earlier)->membership() : trust::Membership{.name = wire::short_host_name()};
  if (settings.hardware.any()) membership.hardware = settings.hardware;
  if (!options.listen.empty()) {
    const auto address = address_to_listen_on(options.listen, net::kAgentPort);
    ALLOT_TRY(address);
    membership.address = *address;
  }
  if (!options.controller.empty()) {
    const auto address = net::Address::parse(options.controller, net::kControllerPort);
    ALLOT_TRY(address);
    membership.controller = address->text();
  }
  if (options.token.empty()) {
    if (!*earlier)
      return fail("this host has not joined yet; give the token that `allot token` prints on the controller");
    ALLOT_TRY(check_addresses(membership.controller, membership.address));
    return (*earlier)->update(std::move(membership));
  }

  auto token = trust::Token::parse(options.token);
  ALLOT_TRY(token);
  if (!options.controller.empty()) token->controller = membership.controller;
  ALLOT_TRY(check_addresses(token->controller, membership.address));
  const std::string name = options.name.empty() ? membership.name : options.name;
  if (!*earlier || trust::pin_of((*earlier)->authority()) != token->pin || name != membership.name) {
    ALLOT_TRY(check_no_runs(settings.state_dir));
    membership = {.name = name, .address = membership.address, .hardware = membership.hardware};
  }
  membership.epoch = 0;  // the token is the administrator's word on which controller is in charge
  const auto machine = daemon::machine_as(membership.hardware);
  ALLOT_TRY(machine);
  const auto exchange = Exchange::make();
  ALLOT_TRY(exchange);
  ALLOT_TRY(enrol(**exchange, settings.state_dir, *token, std::move(membership), *machine));
  return {};
}

}  // namespace allot::cluster
