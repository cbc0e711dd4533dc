#include "cluster/porch.h"

#include <sys/socket.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "controller/replies.h"
#include "wire/session.h"

namespace allot::cluster {

void Porch::call(Identity caller, wire::Call call, std::shared_ptr<wire::ReplySink> answer) {
  if (std::holds_alternative<wire::call::QueryHost>(call)) {
    return exchange_.post([this, answer = std::move(answer)] {
      wire::HostState state = duties_.describe();
      agent_.describe_host(state);
      answer->finish(std::move(state));
    });
  }
  const auto* shutdown = std::get_if<wire::call::Shutdown>(&call);
  if (shutdown == nullptr || !duties_.stop)
    return duties_.controller.call(std::move(caller), std::move(call), std::move(answer));

  if (caller.user != UserId::root && caller.user != UserId{::geteuid()})
    return answer->finish(controller::refusal({Cause::access_denied}));
  if (shutdown->cancel_jobs) {
    return answer->finish(controller::refusal({.cause = Cause::malformed,
                                               .subject = "an agent cannot cancel jobs; `scancel -w " +
                                                          own_name_ + "` cancels those on this node"}));
  }
  answer->finish(wire::Done{});
  duties_.stop();
}

void Porch::take_over(Identity caller, wire::Call call, Fd connection) {
  auto* attach = std::get_if<wire::call::Attach>(&call);
  if (attach == nullptr) {
    exchange_.post([this, user = caller.user, tunnel = std::get<wire::call::Tunnel>(std::move(call)),
                    leg = std::make_shared<Fd>(std::move(connection))] {
      tunnels_.open(user, tunnel, std::move(*leg));
    });
  } else if (attach->introduced && attach->node == own_name_) {
    agent_.attach(std::move(caller), std::move(*attach), std::move(connection));
  } else {
    const auto frame = wire::to_frame(wire::session::FromSupervisor{wire::session::Elsewhere{}});
    host::send_passing(connection.get(), frame, {}, MSG_DONTWAIT);
  }
}

void serve(Exchange& exchange, daemon::Door& door, Fd listener, Porch& porch,
           const host::Callback& on_ready) {
  door.open(std::move(listener), porch, std::bind_front(&Porch::take_over, &porch));
  exchange.start();
  on_ready();
  ::sd_notify(0, "READY=1");
  door.run();
  exchange.stop();
}

}  // namespace allot::cluster
