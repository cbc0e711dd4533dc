#include "daemon/daemon.h"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include <filesystem>

#include "base/version.h"
#include "controller/controller.h"
#include "daemon/door.h"
#include "daemon/folders.h"
#include "daemon/own_site.h"
#include "wire/places.h"

namespace allot::daemon {
namespace {

// Whether or not every job could be killed, nobody is left to use the cluster.
class StopOnAnswer final : public wire::ReplySink {
 public:
  explicit StopOnAnswer(Door& door) : door_(door) {}

  void finish(const wire::Reply& /*reply*/) override { door_.stop(); }
  void send_part(const wire::Reply& /*reply*/, std::function<void()> then) override { then(); }

 private:
  Door& door_;
};

agent::Settings agent_settings(const Settings& settings, const Site& site) {
  return {.spool_dir = settings.state_dir + "/spool",
          .supervisor_program = settings.supervisor_program,
          .socket = settings.socket,
          .nodes = site.partitions.front().nodes,
          .real_hardware = !settings.hardware.any()};
}

wire::DaemonFacts facts_of(const Settings& settings, const agent::Agent& agent) {
  return {.version = std::string{version()},
          .host = wire::short_host_name(),
          .pid = static_cast<std::uint32_t>(::getpid()),
          .started = wall_clock(),
          .state_dir = settings.state_dir,
          .socket = settings.socket,
          .containment = agent.containment(),
          .binds_cpus = !settings.hardware.any()};
}

enum class Exit : std::uint8_t { told_to_stop, lifeline_cut };

Result<Exit> serve(Settings& settings, store::Store& store, const Site& site,
                   const std::function<void()>& on_ready) {
  // The socket stays behind when the daemon stops: it tells the commands inside jobs that it is worth
  // waiting.
  auto listener = claim_socket(settings.socket);
  ALLOT_TRY(listener);
  Door door;
  const auto opened = controller::Controller::open(store, site, [&] { door.stop(); });
  ALLOT_TRY(opened);
  controller::Controller& controller = **opened;
  ALLOT_TRY(store.remember(settings.hardware));
  const auto agent = agent::Agent::start(agent_settings(settings, site), controller);
  ALLOT_TRY(agent);

  Exit exit = Exit::told_to_stop;
  const auto started = controller.start(**agent, facts_of(settings, **agent));
  if (started) {
    door.open(std::move(*listener), controller, **agent);
    if (settings.lifeline) {
      door.on_end_of(std::move(settings.lifeline), [&] {
        exit = Exit::lifeline_cut;
        controller.call({UserId{::geteuid()}}, wire::call::Shutdown{.cancel_jobs = true},
                        std::make_shared<StopOnAnswer>(door));
      });
    }
    spdlog::info("allot {} serves on {}", version(), settings.socket);
    on_ready();
    door.run();
  }
  controller.stop();
  ALLOT_TRY(started);
  return exit;
}

Result<Exit> open_and_serve(Settings& settings, const std::function<void()>& on_ready) {
  const auto store = store::Store::open(settings.state_dir + "/allot.db");
  ALLOT_TRY(store);
  const auto machine = agent::detect_hardware();
  ALLOT_TRY(machine);
  const auto hardware = hardware_to_claim(**store, settings.hardware);
  ALLOT_TRY(hardware);
  settings.hardware = *hardware;
  return serve(settings, **store, own_site(*machine, *hardware), on_ready);
}

}  // namespace

Result<> run(Settings settings, const std::function<void()>& on_ready) {
  const auto lock = claim_state_folder(settings.state_dir);
  ALLOT_TRY(lock);
  const auto exit = open_and_serve(settings, on_ready);
  ALLOT_TRY(exit);
  spdlog::info("stopped");
  std::error_code error;
  if (*exit == Exit::lifeline_cut) std::filesystem::remove_all(settings.state_dir, error);
  if (error) spdlog::error("cannot remove {}: {}", settings.state_dir, error.message());
  return {};
}

}  // namespace allot::daemon
