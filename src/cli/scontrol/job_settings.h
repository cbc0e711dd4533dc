// The settings of `scontrol update JobId=...`.
#pragma once

#include "cli/scontrol/words.h"

namespace allot::cli::scontrol {

// Writes the setting's value into `update`. False if there is no such key. An Error's message is the lines to
// print, each after "scontrol: error: ".
[[nodiscard]] Result<bool> apply_job_setting(const Setting& setting, Instant now, change::Update& update);

}  // namespace allot::cli::scontrol
