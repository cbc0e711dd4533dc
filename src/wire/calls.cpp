#include "wire/calls.h"

#include "model/hosts/rules.h"
#include "model/watch/activity.h"
#include "wire/instantiate.h"
#include "wire/monitor.h"

ALLOT_WIRE_MESSAGE(allot::wire::Request);
ALLOT_WIRE_MESSAGE(allot::wire::Reply);
