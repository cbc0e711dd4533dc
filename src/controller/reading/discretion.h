// What a reader may know of the login guard's records, and of the site's commands.
#pragma once

#include "model/site/site.h"

namespace allot::controller {

// Unless the reader is an administrator, leaves only what is about them.
void hide_others_offences(NodeStatus& status, UserId reader, const Site& site);

// Likewise leaves only the program of each command. A fence command's arguments often hold a password.
void hide_arguments(Site& site, UserId reader);

}  // namespace allot::controller
