#include "wire/calls.h"

#include "model/hosts/rules.h"
#include "model/watch/activity.h"
#include "wire/instantiate.h"
#include "wire/monitor.h"

// Two bytes can stand for an item of a thousand.
template <>
inline constexpr std::size_t allot::codec::kMaxListedBytes<allot::wire::Request> = 128 << 20;

ALLOT_WIRE_MESSAGE(allot::wire::Request);
ALLOT_WIRE_MESSAGE(allot::wire::Reply);
