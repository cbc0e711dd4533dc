#include "cli/common/monitoring.h"

namespace allot::cli {
namespace {

// Released daemons have no cause for this, only these words: both this host's, and a controller behind it.
bool is_unknown_call(const CallFailure& failure) {
  const auto* refusal = std::get_if<Refusal>(&failure);
  return refusal != nullptr && refusal->rejections.front().subject.ends_with("comes from a newer allot");
}

}  // namespace

Answer<wire::Monitored> exchange_monitor(wire::monitor::Query query) {
  auto reply = ask<wire::Monitored>(
      wire::call::Monitor{std::make_shared<const wire::monitor::Query>(std::move(query))});
  if (reply || !is_unknown_call(reply.error())) return reply;
  return tl::make_unexpected(CallFailure{Error{
      "the controller or this host's daemon is of an older allot, which keeps no history or statistics; "
      "upgrade and restart it, as with `allot down` and `allot up`, during which jobs go on"}});
}

}  // namespace allot::cli
