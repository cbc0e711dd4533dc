#include "base/version.h"

namespace allot {

std::string_view version() { return ALLOT_VERSION; }

}  // namespace allot
