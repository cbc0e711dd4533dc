#include "net/protocol.h"

#include "model/hosts/rules.h"
#include "model/watch/activity.h"
#include "wire/instantiate.h"

ALLOT_WIRE_MESSAGE(allot::net::Application);
ALLOT_WIRE_MESSAGE(allot::net::Admission);
ALLOT_WIRE_MESSAGE(allot::net::Up);
ALLOT_WIRE_MESSAGE(allot::net::Down);
ALLOT_WIRE_MESSAGE(allot::net::HostCall);
ALLOT_WIRE_MESSAGE(allot::net::Answer);

namespace allot::net {

Result<std::uint32_t> common_version(Versions controller, Versions agent) {
  const std::uint32_t common = std::min(controller.newest, agent.newest);
  if (common < controller.oldest)
    return fail("the agent's release of allot is too old for the controller; upgrade it");
  if (common < agent.oldest)
    return fail("the agent's release of allot is too new for the controller; upgrade that first");
  return common;
}

}  // namespace allot::net
