// The live figures of a node that sinfo and `scontrol show node` both show. Each is absent while the node is
// silent or off, and until it has been measured.
#pragma once

#include "cli/listing/node_facts.h"

namespace allot::cli::measures {

using Measure = std::optional<std::uint64_t>;

[[nodiscard]] Measure load_hundredths(const NodeView& view);
[[nodiscard]] Measure free_memory_mib(const NodeView& view);
[[nodiscard]] Measure available_memory_mib(const NodeView& view);
[[nodiscard]] Measure cpu_percent(const NodeView& view);
[[nodiscard]] Measure gpu_percent(const NodeView& view);
[[nodiscard]] Measure received_bytes_per_s(const NodeView& view);
[[nodiscard]] Measure sent_bytes_per_s(const NodeView& view);

// "N/A" if it is absent.
[[nodiscard]] std::string text_of(Measure measure);

}  // namespace allot::cli::measures
