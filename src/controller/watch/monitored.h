// The reply to a call::Monitor.
#pragma once

#include "wire/calls.h"
#include "wire/monitor.h"

namespace allot::controller {

template <class Body>
[[nodiscard]] wire::Reply monitored(Body body) {
  return wire::Monitored{
      std::make_shared<const wire::monitor::Answer>(wire::monitor::Answer{std::move(body)})};
}

}  // namespace allot::controller
