// The site's switches as one tree. A root that the site does not declare joins its trees, and a leaf of the
// same kind has the nodes that are on no switch.
#pragma once

#include <optional>
#include <vector>

#include "core/fit/layout.h"
#include "model/site/site.h"

namespace allot::core {

// How far apart some nodes are. Less is better.
struct Reach {
  std::uint32_t leaves = 0;  // the switches that they are plugged into
  std::uint32_t level = 0;   // of the lowest switch that joins those; 0 if there is only one

  friend auto operator<=>(const Reach&, const Reach&) = default;
};

class Topology {
 public:
  enum class Vertex : std::uint32_t {};

  // Requires: the switches form trees, as those of a site file do.
  explicit Topology(const Site& site);

  [[nodiscard]] bool has_switches() const { return !vertices_.empty(); }

  // The rest require has_switches().
  [[nodiscard]] Vertex leaf_of(NodeIndex node) const { return leaves_[number(node)]; }
  [[nodiscard]] std::optional<Vertex> parent_of(Vertex vertex) const { return at(vertex).parent; }
  // The most switches that lie beneath it on the way to a node.
  [[nodiscard]] std::uint32_t level_of(Vertex vertex) const { return at(vertex).level; }
  [[nodiscard]] Reach reach_of(const Layout& layout) const;

 private:
  struct Links {
    std::optional<Vertex> parent;
    std::uint32_t level = 0;
  };

  [[nodiscard]] const Links& at(Vertex vertex) const { return vertices_[number(vertex)]; }

  std::vector<Links> vertices_;
  std::vector<Vertex> leaves_;  // by node
};

}  // namespace allot::core
