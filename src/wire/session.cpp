#include "wire/session.h"

#include "wire/instantiate.h"

ALLOT_WIRE_MESSAGE(allot::wire::session::ToSupervisor);
ALLOT_WIRE_MESSAGE(allot::wire::session::FromSupervisor);
