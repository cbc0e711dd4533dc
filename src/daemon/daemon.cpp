#include "daemon/daemon.h"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>

#include "base/os/starting.h"
#include "base/version.h"
#include "controller/controller.h"
#include "daemon/door.h"
#include "daemon/folders.h"
#include "daemon/own_site.h"
#include "wire/places.h"
#include "wire/reply_taker.h"

namespace allot::daemon {
namespace {

enum class Exit : std::uint8_t { told_to_stop, lifeline_cut };

Result<Exit> serve(Settings& settings, store::Store& store, const Site& site,
                   const std::function<void()>& on_ready) {
  auto listener = listen(settings);
  ALLOT_TRY(listener);
  Door door;
  const auto opened =
      controller::Controller::open(store, site, [&] { door.stop(); }, controller::read_rehearsal);
  ALLOT_TRY(opened);
  controller::Controller& controller = **opened;
  ALLOT_TRY(store.remember(settings.hardware));
  const auto agent = agent::Agent::start(agent_settings(settings, controller.node_names()), controller);
  ALLOT_TRY(agent);

  // Whether or not every job could be killed, nobody is left to use the cluster.
  const auto refused = std::make_shared<std::atomic<bool>>(false);
  const auto closing = std::make_shared<wire::ReplyTaker>([&door, refused](const wire::Reply& reply) {
    *refused = std::holds_alternative<Refusal>(reply);
    door.stop();
  });
  const auto cancel_and_stop = [&] {
    controller.call({UserId{::geteuid()}}, wire::call::Shutdown{.cancel_jobs = true}, closing);
  };
  if (settings.only_cancel_jobs) cancel_and_stop();  // before the first turn, which would start some
  Exit exit = Exit::told_to_stop;
  const auto started = controller.start(**agent, facts_of(settings, **agent));
  if (started) {
    door.open(std::move(*listener), controller, [&](Identity caller, wire::Call call, Fd connection) {
      if (auto* attach = std::get_if<wire::call::Attach>(&call))
        (*agent)->attach(std::move(caller), std::move(*attach), std::move(connection));
    });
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
  if (settings.only_cancel_jobs && *refused) return fail("some jobs could not be cancelled");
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
  allow_many_descriptors();  // before the door reckons its limits from that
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
