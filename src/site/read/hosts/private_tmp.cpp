#include "site/read/hosts/parts.h"

namespace allot::site {

void read_private_tmp(Section& /*top*/, HostRules& /*rules*/) {}

}  // namespace allot::site
