#include "warden/enforcer.h"

namespace allot::warden {

std::unique_ptr<Enforcer> enforce_file_systems(Post /*post*/) { return nullptr; }

}  // namespace allot::warden
