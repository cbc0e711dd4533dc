// The log of what a stranger can cause at will.
#pragma once

#include <string>

namespace allot::net {

// Beyond a few lines a second, only counts them. Any thread may call it.
void log_refusal(std::string_view line);

}  // namespace allot::net
