// What the store and the core agree on after the store has lost its latest changes, as by `allot restore`.
#pragma once

namespace allot {

// As a NodeStatus::boot_id: until the node's next Hello, its runs may have ended without the store knowing.
inline constexpr const char* kBootAfterSetback = "unknown since the store was set back";

}  // namespace allot
