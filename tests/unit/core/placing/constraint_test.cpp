// --constraint, --prefer and the other ways to choose nodes.
#include "core/fit/constraint.h"

#include <random>

#include "test_cluster.h"

namespace allot::test {
namespace {

using Names = std::vector<std::string>;

bool passes(const std::string& text, const Names& features) {
  return core::parse_constraint(text).value().each_node.passes(features);
}

TEST(Constraint, IsReadFromLeftToRight) {
  EXPECT_FALSE(passes("a|b&c", {"a"}));
  EXPECT_TRUE(passes("a|(b&c)", {"a"}));
  EXPECT_TRUE(passes("a&b|c", {"c"}));
  EXPECT_FALSE(passes("a,b", {"b"}));
  EXPECT_TRUE(passes(" a & b ", {"a", "b"}));
  EXPECT_TRUE(passes("", {}));
}

TEST(Constraint, WhatMakesNoSenseIsRefused) {
  for (const char* text : {"a&", "|a", "(a", "a)", "()", "[a|b", "a*0", "a*x", "a*2|b", "[a|b]&[c|d]",
                           "[a|b]*2", "([a|b])", "[a*1|b]", "[[a|b]]", "a*99999999999"}) {
    EXPECT_FALSE(core::parse_constraint(text)) << text;
  }
  EXPECT_TRUE(core::parse_constraint(std::string(16, '(') + "a" + std::string(16, ')')));
  EXPECT_FALSE(core::parse_constraint(std::string(500, '(') + "a" + std::string(500, ')')));
}

// Each expression is grown with its truth table: a bit for each of the 8 sets of the features a, b and c.
TEST(Constraint, AgreesWithATruthTable) {
  std::mt19937 random{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp): a seed reproduces a failure
  std::vector<std::pair<std::string, unsigned>> known{{"a", 0xaaU}, {"b", 0xccU}, {"c", 0xf0U}};
  while (known.size() < 300) {
    const auto [left, left_table] = known[random() % known.size()];
    const auto [right, right_table] = known[random() % std::min<std::size_t>(known.size(), 40)];
    const bool either = random() % 2 == 0;
    std::string text = left;
    text.append(either ? "|(" : "&(").append(right).append(")");
    const unsigned table = either ? left_table | right_table : left_table & right_table;
    for (unsigned set = 0; set < 8; ++set) {
      const Names features{(set & 1U) != 0 ? "a" : "x", (set & 2U) != 0 ? "b" : "x",
                           (set & 4U) != 0 ? "c" : "x"};
      ASSERT_EQ(passes(text, features), (table >> set & 1U) != 0) << text;
    }
    known.emplace_back(text, table);
  }
}

struct Choosing : testing::Test {
  static Site site() {
    Site site = nodes(4, 2);
    const std::vector<Names> features{{"old", "left"}, {"new", "left"}, {"old", "right"}, {"new", "right"}};
    for (std::size_t index = 0; index < features.size(); ++index)
      site.nodes[index].features = features[index];
    return site;
  }
  Names where(const Ask& ask) { return cluster.nodes_of(cluster.submit(ask)); }

  TestCluster cluster{site()};
};

TEST_F(Choosing, CountsTakeDistinctNodes) {
  EXPECT_EQ(where(job().nodes(3).constraint("[new*2&left*1]")), (Names{"n1", "n2", "n4"}));
  EXPECT_EQ(where(job().nodes(2).constraint("[left*1&(old&left)*1]")), (Names{"n1", "n2"}));
  EXPECT_EQ(cluster.refused(job().nodes(4).constraint("[new*2&left*2]")).rejections[0].cause,
            Cause::no_such_nodes);
}

TEST_F(Choosing, APreferenceNeverMakesAJobWait) {
  const Ask ask = job().cpus(2).constraint("right").with([](auto& r) { r.resources.prefer = "new"; });
  EXPECT_EQ(where(ask), Names{"n4"});
  EXPECT_EQ(where(ask), Names{"n3"});
  EXPECT_EQ(cluster.state(cluster.submit(ask)), JobState::pending);
}

TEST_F(Choosing, NamedAndExcludedNodesHoldWithAConstraint) {
  EXPECT_EQ(where(job().nodes(2).constraint("[left|right]").with([](auto& r) {
              r.resources.required_nodes = {"n4"};
            })),
            (Names{"n3", "n4"}));
  EXPECT_EQ(where(job().constraint("old").with([](auto& r) { r.resources.excluded_nodes = {"n1"}; })),
            Names{"n3"});
  EXPECT_EQ(
      cluster.refused(job().constraint("old").with([](auto& r) { r.resources.required_nodes = {"n2"}; }))
          .rejections[0]
          .outlook,
      Outlook::never);
}

}  // namespace
}  // namespace allot::test
