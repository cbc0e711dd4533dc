#include "site/read/hosts/parts.h"

namespace allot::site {

void read_network(Section& /*top*/, HostRules& /*rules*/) {}

}  // namespace allot::site
