// Each of the hosts' rules has a reader, which is given the top of the file.
#pragma once

#include "model/hosts/rules.h"
#include "site/read/parts.h"

namespace allot::site {

void read_private_tmp(Section& top, HostRules& rules);
void read_ssh(Section& top, HostRules& rules);
void read_guard(Section& top, HostRules& rules);
void read_network(Section& top, HostRules& rules);
void read_file_systems(Section& top, HostRules& rules);
void read_modules(Section& top, HostRules& rules);

// With no ".", ".." or doubled "/" in it, and none at its end.
[[nodiscard]] Parsed<std::string> absolute_path(std::string_view text);

}  // namespace allot::site
