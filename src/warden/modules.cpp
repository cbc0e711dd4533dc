#include "warden/enforcer.h"

namespace allot::warden {

std::unique_ptr<Enforcer> enforce_modules(Post /*post*/) { return nullptr; }

}  // namespace allot::warden
