#include "host/logins.h"

#include "wire/instantiate.h"

ALLOT_WIRE_MESSAGE(allot::host::LoginRequest);
ALLOT_WIRE_MESSAGE(allot::host::LoginAnswer);
