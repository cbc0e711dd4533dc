// What can be counted against a limit or billed: Slurm's "trackable resources".
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace allot {

struct Resource {
  enum class Kind : std::uint8_t { cpu, memory, node, billing, gpu, licence };  // memory counts in MiB
  Kind kind = Kind::cpu;
  std::string name;  // a licence's, or a GPU's model; empty for GPUs of any model

  friend auto operator<=>(const Resource&, const Resource&) = default;
  static void fields(auto& s, auto& f) { f(1, s.kind)(2, s.name); }
};

struct Quantity {
  Resource resource;
  std::uint64_t count = 0;

  friend bool operator==(const Quantity&, const Quantity&) = default;
  static void fields(auto& s, auto& f) { f(1, s.resource)(2, s.count); }
};

// Each resource is there at most once. As a limit, one that is absent is unlimited.
using Quantities = std::vector<Quantity>;

// What one CPU, MiB, node, GPU or licence adds to a job's billing.
struct Weight {
  Resource resource;
  double each = 0;

  static void fields(auto& s, auto& f) { f(1, s.resource)(2, s.each); }
};

[[nodiscard]] std::optional<std::uint64_t> count_of(const Quantities& list, const Resource& resource);
// Replaces the resource's count, or with none removes it. Keeps the list in order of resource.
void set_count(Quantities& list, const Resource& resource, std::optional<std::uint64_t> count);
void add_count(Quantities& list, const Resource& resource, std::uint64_t count);

// "cpu", "mem", "node", "billing", "gres/gpu", "gres/gpu:a100" or "license/matlab".
[[nodiscard]] std::string tres_name(const Resource& resource);
// The same, in any letter case but for the model or the licence.
[[nodiscard]] std::optional<Resource> parse_tres_name(std::string_view text);

// -L: "matlab:2,ansys" or "matlab*2".
[[nodiscard]] Result<Quantities> parse_licences(std::string_view text);

}  // namespace allot
