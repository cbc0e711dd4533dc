// The GPUs of this machine, as a node presents them.
#pragma once

#include <string>
#include <string_view>

#include "model/site/cluster.h"

namespace allot::agent {

// What users type after "gpu:": "a100" for "NVIDIA A100-SXM4-80GB". Only lower-case letters and digits.
[[nodiscard]] std::string gpu_model(std::string_view product_name);

// Gives the node NVIDIA's GPUs, in the order of their PCI addresses. If NVML fails it logs why, and adds
// none.
void add_detected_gpus(Node& node);

}  // namespace allot::agent
