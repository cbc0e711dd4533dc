#include "daemon/log.h"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

namespace allot::daemon {

void log_to_stderr() {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("allotd"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%e %l: %v");
}

void log_failure(const Error& error) { spdlog::error("{}", error.message); }

}  // namespace allot::daemon
