#include "site/read/hosts/parts.h"

namespace allot::site {

void read_ssh(Section& /*top*/, HostRules& /*rules*/) {}

}  // namespace allot::site
