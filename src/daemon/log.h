// The daemon's log, for code that is built without the logging library.
#pragma once

#include "base/result.h"

namespace allot::daemon {

void log_to_stderr();
void log_failure(const Error& error);

}  // namespace allot::daemon
