// What a reader may know of the login guard's records.
#pragma once

#include "model/site/site.h"

namespace allot::controller {

// Unless the reader is an administrator, leaves only what is about them.
void hide_others_offences(NodeStatus& status, UserId reader, const Site& site);

}  // namespace allot::controller
