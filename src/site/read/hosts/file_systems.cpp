#include "site/read/hosts/parts.h"

namespace allot::site {

void read_file_systems(Section& /*top*/, HostRules& /*rules*/) {}

}  // namespace allot::site
