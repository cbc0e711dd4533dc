// `scontrol update NodeName=`, and with it `reboot` and `cancel_reboot`.
#pragma once

#include "cli/scontrol/words.h"

namespace allot::cli::scontrol {

[[nodiscard]] int update_nodes(const Style& style, const std::string& hostlist, Settings settings);

}  // namespace allot::cli::scontrol
