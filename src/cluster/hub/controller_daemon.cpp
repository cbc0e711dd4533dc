#include <spdlog/spdlog.h>

#include <filesystem>

#include "base/version.h"
#include "cluster/daemons.h"
#include "cluster/hub/hub.h"
#include "cluster/porch.h"
#include "wire/places.h"

namespace allot::cluster {
namespace {

// As with `scontrol reconfigure`, a bad file leaves the old rules in force.
Result<Site> choose_site(const std::string& file, store::Store& store) {
  auto site = controller::read_declaration(file);
  if (site) return site;
  auto stored = store.site();
  ALLOT_TRY(stored);
  if (stored->declared.file.empty()) return site;
  spdlog::warn("keeping the rules that were last read from the site file:\n{}", site.error().message);
  stored->declared.file = file;
  return controller::as_run_here(std::move(stored->declared));
}

Result<> serve_site(const daemon::Settings& settings, trust::HostFolder& self, trust::Authority& authority,
                    store::Store& store, const Site& site, const host::Callback& on_ready) {
  const trust::Membership membership = self.membership();
  auto listener = daemon::listen(settings);
  ALLOT_TRY(listener);
  daemon::warn_if_exposed(site.file);
  daemon::Door door;
  const auto exchange = Exchange::make();
  ALLOT_TRY(exchange);
  const auto opened = controller::Controller::open(store, site, [&] { door.stop(); });
  ALLOT_TRY(opened);
  controller::Controller& controller = **opened;
  const auto agent = start_own_agent(settings, membership.name, controller);
  ALLOT_TRY(agent);
  Hub hub{**exchange, controller, authority, self, **agent};
  ALLOT_TRY(hub.listen());

  wire::HostState state{wire::HostState::Part::controller, daemon::facts_of(settings, **agent),
                        membership.controller};
  Porch porch{**exchange, **agent, hub.tunnels(), membership.name, {hub.desk(), [state] { return state; }}};
  auto started = controller.start(hub.links(), state.daemon);
  if (started) {
    spdlog::info("allot {} is the controller, on {} and {}", version(), settings.socket,
                 membership.controller.empty() ? "no network" : membership.controller);
    serve(**exchange, door, std::move(*listener), porch, on_ready);
  }
  controller.stop();
  return started;
}

}  // namespace

Result<> run_controller(const daemon::Settings& settings, trust::HostFolder self,
                        const host::Callback& on_ready) {
  auto authority = trust::Authority::open(settings.state_dir);
  ALLOT_TRY(authority);
  const auto store = store::Store::open(settings.state_dir + '/' + wire::kStoreName);
  ALLOT_TRY(store);
  auto site = choose_site(std::filesystem::path{settings.state_dir} / self.membership().site_file, **store);
  ALLOT_TRY(site);
  site->controller_node = self.membership().name;
  return serve_site(settings, self, *authority, **store, *site, on_ready);
}

}  // namespace allot::cluster
