#include "site/read/hosts/parts.h"

namespace allot::site {

void read_modules(Section& /*top*/, HostRules& /*rules*/) {}

}  // namespace allot::site
