#include "warden/enforcer.h"

namespace allot::warden {

std::unique_ptr<Enforcer> enforce_network(Post /*post*/) { return nullptr; }

}  // namespace allot::warden
