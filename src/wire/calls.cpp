#include "wire/calls.h"

#include "model/hosts/rules.h"
#include "wire/instantiate.h"

ALLOT_WIRE_MESSAGE(allot::wire::Request);
ALLOT_WIRE_MESSAGE(allot::wire::Reply);
