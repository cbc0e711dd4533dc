#include "daemon/daemon.h"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include <atomic>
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

  [[nodiscard]] bool refused() const { return refused_; }
  void finish(const wire::Reply& reply) override {
    refused_ = std::holds_alternative<Refusal>(reply);
    door_.stop();
  }
  void send_part(const wire::Reply& /*reply*/, std::function<void()> then) override { then(); }

 private:
  Door& door_;
  std::atomic<bool> refused_ = false;
};

agent::Settings agent_settings(const Settings& settings, std::vector<std::string> nodes) {
  return {.spool_dir = settings.state_dir + "/spool",
          .supervisor_program = settings.supervisor_program,
          .socket = settings.socket,
          .nodes = std::move(nodes),
          .real_hardware = settings.has_real_hardware()};
}

wire::DaemonFacts facts_of(const Settings& settings, const agent::Agent& agent) {
  return {.version = std::string{version()},
          .host = wire::short_host_name(),
          .pid = static_cast<std::uint32_t>(::getpid()),
          .started = wall_clock(),
          .state_dir = settings.state_dir,
          .socket = settings.socket,
          .containment = agent.containment(),
          .binds_cpus = settings.has_real_hardware()};
}

enum class Exit : std::uint8_t { told_to_stop, lifeline_cut };

// The socket stays behind when the daemon stops: it tells the commands inside jobs that it is worth waiting.
Result<Fd> listen(const Settings& settings) {
  auto listener = claim_socket(settings.socket);
  if (!listener || settings.link.empty()) return listener;
  if (const auto linked = link_socket(settings.socket, settings.link); !linked) {
    spdlog::warn("the socket gets no link in the runtime folder: {}", linked.error().message);
  }
  return listener;
}

Result<Exit> serve(Settings& settings, store::Store& store, const Site& site,
                   const std::function<void()>& on_ready) {
  auto listener = listen(settings);
  ALLOT_TRY(listener);
  Door door;
  const auto opened = controller::Controller::open(store, site, [&] { door.stop(); });
  ALLOT_TRY(opened);
  controller::Controller& controller = **opened;
  ALLOT_TRY(store.remember(settings.hardware));
  const auto agent = agent::Agent::start(agent_settings(settings, controller.node_names()), controller);
  ALLOT_TRY(agent);

  const auto closing = std::make_shared<StopOnAnswer>(door);
  const auto cancel_and_stop = [&] {
    controller.call({UserId{::geteuid()}}, wire::call::Shutdown{.cancel_jobs = true}, closing);
  };
  if (settings.only_cancel_jobs) cancel_and_stop();  // before the first turn, which would start some
  Exit exit = Exit::told_to_stop;
  const auto started = controller.start(**agent, facts_of(settings, **agent));
  if (started) {
    door.open(std::move(*listener), controller, **agent);
    if (settings.lifeline) {
      door.on_end_of(std::move(settings.lifeline), [&] {
        exit = Exit::lifeline_cut;
        cancel_and_stop();
      });
    }
    spdlog::info("allot {} serves on {}", version(), settings.socket);
    on_ready();
    door.run();
  }
  controller.stop();
  ALLOT_TRY(started);
  if (settings.only_cancel_jobs && closing->refused()) return fail("some jobs could not be cancelled");
  return exit;
}

Result<Exit> open_and_serve(Settings& settings, const std::function<void()>& on_ready) {
  const auto store = store::Store::open(settings.state_dir + '/' + wire::kStoreName);
  ALLOT_TRY(store);
  const auto site = choose_site(settings, **store);
  ALLOT_TRY(site);
  return serve(settings, **store, *site, on_ready);
}

}  // namespace

Result<> run(Settings settings, const std::function<void()>& on_ready) {
  agent::allow_many_descriptors();  // before the door reckons its limits from that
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
