// --constraint and --prefer, as Slurm's manual gives them.
//
//   a&b  a,b  a|b  (a|b)&c   each node passes the test, which is read from left to right
//   [a|b]                    all nodes pass the same one of the alternatives
//   a*2  [a*2&(b&c)*1]       so many nodes pass each test, and none counts twice
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace allot::core {

// A feature, or several tests in a row. With neither, every node passes.
struct FeatureTest {
  std::string feature;
  std::vector<FeatureTest> parts;
  bool after_or = false;   // how it is joined to the parts before it
  bool bracketed = false;  // these two are used only while parsing, and in Constraint::counted
  std::uint32_t count = 0;

  [[nodiscard]] bool passes(const std::vector<std::string>& features) const;
};

struct Constraint {
  FeatureTest each_node;
  std::vector<FeatureTest> alternatives;
  std::vector<FeatureTest> counted;
  std::vector<std::string> features;  // all that it names

  [[nodiscard]] std::uint64_t counted_nodes() const;
};

[[nodiscard]] Result<Constraint> parse_constraint(std::string_view text);

// What meets both.
[[nodiscard]] Constraint both(Constraint first, const Constraint& second);

}  // namespace allot::core
