// What `allot check` says of a script under the hosts' rules. Each does nothing if the site lacks its rule.
//
// `admitted` is the script's request with the site's defaults filled in.
#pragma once

#include "cli/allot/answers/checked.h"

namespace allot::cli::answers {

void check_modules(Checked& checked, const ReadScript& script, const JobRequest& admitted, const Site& site);
void check_network(Checked& checked, const ReadScript& script, const JobRequest& admitted, const Site& site);
void check_paths(Checked& checked, const ReadScript& script, const JobRequest& admitted, const Site& site);
void check_ssh(Checked& checked, const ReadScript& script, const JobRequest& admitted, const Site& site);

}  // namespace allot::cli::answers
