// What the store and the core agree on after the store has lost its latest changes, as by `allot restore`.
#pragma once

namespace allot {

// As a NodeStatus::boot_id: until the node's next Hello, its runs may have ended without the store knowing.
inline constexpr const char* kBootAfterSetback = "unknown since the store was set back";

// As an Outcome::failure.
inline constexpr const char* kEndUnknown =
    "how it ended is not known, since the cluster's store was set back";

// As the subject of Cause::held_by_user: nobody asked for the hold, and the job may have run already.
inline constexpr const char* kHeldBySetback = "set back";

}  // namespace allot
