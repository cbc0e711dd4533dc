#include "agent/gpus.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "base/among.h"
#include "base/text/strings.h"
#include "host/nvml.h"

namespace allot::agent {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

}  // namespace

// The word with the number is the model if it begins with a letter ("A100"), and else needs its series ("RTX
// 4090"). What follows tells of memory and sockets, but for a few words that make another model.
std::string gpu_model(std::string_view product_name) {
  std::string text = to_lower(product_name);
  std::replace_if(text.begin(), text.end(), [](char c) { return !is_digit(c) && (c < 'a' || c > 'z'); }, ' ');
  std::string model;
  bool numbered = false;
  for (const std::string_view word : split(text, ' ')) {
    if (is_among(word, {"nvidia", "geforce", "tesla", "quadro"})) continue;
    if (numbered && !is_among(word, {"ti", "super", "ada"})) break;
    const bool has_number = std::any_of(word.begin(), word.end(), is_digit);
    if (has_number && !is_digit(word.front())) model.clear();
    numbered = numbered || has_number;
    model += word;
  }
  return model;
}

void add_detected_gpus(Node& node) {
  const auto found = host::Nvml{}.open();
  if (!found) return spdlog::warn("no GPUs are offered, since NVML fails: {}", found.error().message);
  for (const host::NvidiaGpu& gpu : *found) {
    node.gpus.push_back(gpu_model(gpu.name));
    if (!gpu.device.empty()) node.gpu_devices.push_back(gpu.device);
  }
  if (node.gpu_devices.size() != node.gpus.size()) node.gpu_devices.clear();
}

}  // namespace allot::agent
