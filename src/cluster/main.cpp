// allot-hostd: a host's daemon in a cluster of many machines, or with --only its setting up.
#include <cstdlib>

#include "base/os/starting.h"
#include "base/text/strings.h"
#include "cluster/daemons.h"
#include "cluster/setup.h"
#include "daemon/folders.h"
#include "daemon/program.h"
#include "net/network.h"

namespace {

using namespace allot;

enum class Task : std::uint8_t { serve, init, join };

struct Orders {
  Task task = Task::serve;
  cluster::SetupOptions setup;
};

bool take_option(Orders& orders, std::string_view name, std::string_view value) {
  if (name == "--only" && (value == "init" || value == "join")) {
    orders.task = value == "init" ? Task::init : Task::join;
  } else if (name == "--name") {
    orders.setup.name = value;
  } else if (name == "--listen") {
    orders.setup.listen = value;
  } else if (name == "--controller") {
    orders.setup.controller = value;
  } else if (name == "--certificate-life-s" && parse_u32(value)) {
    orders.setup.certificate_life = Seconds{*parse_u32(value)};
  } else {
    return false;
  }
  return true;
}

Result<> run(const Orders& orders, daemon::Settings settings, const host::Callback& on_ready) {
  allow_many_descriptors();
  const auto lock = daemon::claim_state_folder(settings.state_dir);
  ALLOT_TRY(lock);
  if (orders.task == Task::init) return cluster::init(settings, orders.setup).map(on_ready);
  if (orders.task == Task::join) return cluster::join(settings, orders.setup).map(on_ready);
  auto self = trust::HostFolder::open(settings.state_dir);
  ALLOT_TRY(self);
  settings.hardware = self->membership().hardware;
  const auto serve =
      cluster::is_controller(settings.state_dir) ? cluster::run_controller : cluster::run_agent;
  return serve(settings, std::move(*self), on_ready);
}

}  // namespace

int main(int argc, char** argv) {
  net::prepare_process();
  Orders orders;
  // Not an argument, which every user could read.
  if (const char* token = std::getenv("ALLOT_JOIN_TOKEN")) orders.setup.token = token;
  return daemon::run_program(
      argc, argv, {std::bind_front(take_option, std::ref(orders)), std::bind_front(run, std::cref(orders))});
}
