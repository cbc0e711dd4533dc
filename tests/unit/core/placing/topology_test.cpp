// Jobs get the fewest switches, and wait for them if they ask to.
#include <random>

#include "core/fit/gathering.h"
#include "test_cluster.h"

namespace allot::test {
namespace {

using namespace std::chrono_literals;
using enum JobState;
using Names = std::vector<std::string>;

// Leaves a to d have three nodes each. a and c are beneath one switch, and b and d beneath another.
struct Tree : testing::Test {
  static Site site() {
    Site site = nodes(12, 4);
    site.file = "/etc/site.toml";
    site.switches = {{"a", {"n1", "n2", "n3"}},     {"b", {"n4", "n5", "n6"}}, {"c", {"n7", "n8", "n9"}},
                     {"d", {"n10", "n11", "n12"}},  {"left", {}, {"a", "c"}},  {"right", {}, {"b", "d"}},
                     {"top", {}, {"left", "right"}}};
    return site;
  }
  static Ask whole(std::uint32_t count) { return job().nodes(count).cpus(4).minutes(600); }
  static Ask within(Ask ask, std::uint32_t switches, std::optional<Seconds> wait = std::nullopt) {
    ask.request.resources.switches = switches;
    ask.request.switch_wait = wait;
    return ask;
  }
  JobId occupy(const Names& names) {
    Ask ask = whole(static_cast<std::uint32_t>(names.size()));
    ask.request.resources.required_nodes = names;
    return cluster.submit(ask);
  }
  Names nodes_for(const Ask& ask) { return cluster.nodes_of(cluster.submit(ask)); }

  TestCluster cluster{site()};
};

TEST_F(Tree, AJobTakesTheFullestLeafThatHoldsIt) {
  occupy({"n1", "n2", "n7"});
  EXPECT_EQ(nodes_for(whole(2)), (Names{"n8", "n9"}));
  EXPECT_EQ(nodes_for(job().tasks(9)), (Names{"n4", "n5", "n6"}));
}

TEST_F(Tree, ALargerJobStaysBeneathTheLowestSwitch) {
  EXPECT_EQ(nodes_for(whole(6)), (Names{"n1", "n2", "n3", "n7", "n8", "n9"}));
}

TEST_F(Tree, ANamedNodeDrawsTheOthersToItsSwitch) {
  EXPECT_EQ(nodes_for(whole(2).with([](auto& r) { r.resources.required_nodes = {"n11"}; })),
            (Names{"n10", "n11"}));
}

TEST_F(Tree, AJobWaitsForItsSwitchesOnlyIfItAsks) {
  const JobId blocker = occupy({"n1", "n4", "n7", "n10"});
  const JobId choosy = cluster.submit(within(whole(3), 1));
  EXPECT_EQ(cluster.reason(choosy), Cause::resources);
  EXPECT_EQ(cluster.forecast(choosy)->start, cluster.now() + 5min);
  EXPECT_EQ(cluster.state(cluster.submit(whole(3))), running);
  cluster.pass(1min);
  cluster.finish(blocker);
  EXPECT_EQ(cluster.nodes_of(choosy).size(), 3U);
  EXPECT_EQ(core::Topology{site()}.leaf_of(*cluster.core().nodes().find(cluster.nodes_of(choosy).front())),
            core::Topology{site()}.leaf_of(*cluster.core().nodes().find(cluster.nodes_of(choosy).back())));
}

TEST_F(Tree, TheWaitCountsFromWhenTheJobIsEligibleAndEndsOnTime) {
  occupy({"n1", "n4", "n7", "n10"});
  const Instant begin = cluster.now() + 1h;
  const JobId patient = cluster.submit(within(whole(3), 1, 2h).with([&](auto& r) { r.begin = begin; }));
  const JobId hasty = cluster.submit(within(whole(3), 1, 90s).with([&](auto& r) { r.begin = begin; }));
  cluster.pass(1h + 30s);
  cluster.restart();
  cluster.pass(3h);
  EXPECT_EQ(cluster.record(hasty).run->start, begin + 90s);
  EXPECT_EQ(cluster.record(patient).run->start, begin + 2h);
}

TEST_F(Tree, ARangeGivesUpNodesOnlyForSwitchesThatWereAskedFor) {
  const Ask range = whole(2).with([](auto& r) { r.resources.max_nodes = 5; });
  EXPECT_EQ(nodes_for(within(range, 1)).size(), 3U);
  EXPECT_EQ(nodes_for(range).size(), 5U);
}

TEST_F(Tree, ALimitOnTheJobComesBeforeItsSwitches) {
  Site mixed = site();
  mixed.nodes.resize(5);
  mixed.partitions.front().nodes.resize(5);
  mixed.switches = {{"a", {"n1"}}, {"b", {"n2"}}, {"c", {"n3", "n4", "n5"}}};
  for (const std::size_t big : {2, 3, 4}) mixed.nodes[big].cores_per_socket = 16;
  mixed.qos = {{.name = "normal", .limits = {.per_job = {{{Resource::Kind::cpu}, 8}}}}};
  TestCluster limited{mixed};
  const JobId id = limited.submit(job().nodes(2).with([](auto& r) { r.resources.exclusive = true; }));
  EXPECT_EQ(limited.nodes_of(id), (Names{"n1", "n2"}));
}

TEST_F(Tree, WithoutSwitchesNobodyWaitsForThem) {
  TestCluster flat{nodes(4, 4)};
  EXPECT_EQ(flat.state(flat.submit(within(whole(4), 1))), running);
  EXPECT_EQ(flat.refused(within(whole(4), 0)).rejections.front().cause, Cause::malformed);
}

// Ten nodes with some CPUs free, on a few trees of random shape.
class RandomTree {
 public:
  explicit RandomTree(unsigned seed) : random_(seed) {
    site.switches.resize(2 + below(6));
    parent_.assign(site.switches.size() + 1, kNone);
    for (std::size_t each = 0; each < site.switches.size(); ++each) {
      site.switches[each].name = std::to_string(each);
      if (each == 0 || below(5) == 0) continue;
      parent_[each] = below(each);
      site.switches[parent_[each]].switches.push_back(site.switches[each].name);
    }
    for (const Node& node : site.nodes) {
      leaf_.push_back(below(site.switches.size() + 1));
      if (leaf_.back() < site.switches.size()) site.switches[leaf_.back()].nodes.push_back(node.name);
      free_cpus.push_back(static_cast<std::int64_t>(below(5)));
    }
  }

  std::size_t below(std::size_t count) { return random_() % count; }

  // Worked out with no help from the code that is tested.
  [[nodiscard]] core::Reach reach_of(const core::Layout& layout) const {
    std::set<std::size_t> leaves;
    for (const core::Slot& slot : layout) leaves.insert(leaf_[number(slot.node)]);
    const auto count = static_cast<std::uint32_t>(leaves.size());
    for (std::size_t top = *leaves.begin();; top = parent_[top]) {
      if (std::all_of(leaves.begin(), leaves.end(), [&](std::size_t leaf) { return steps(leaf, top); }))
        return {count, count == 1 ? 0 : level_of(top)};
    }
  }

  Site site = nodes(10, 4);
  std::vector<std::int64_t> free_cpus;

 private:
  static constexpr std::size_t kNone = 99;

  [[nodiscard]] std::optional<std::uint32_t> steps(std::size_t from, std::size_t to) const {
    std::uint32_t count = 0;
    for (; from != to && from != kNone; from = parent_[from]) ++count;
    return from == to ? std::optional{count} : std::nullopt;
  }
  [[nodiscard]] std::uint32_t level_of(std::size_t top) const {
    std::uint32_t level = 0;
    for (std::size_t each = 0; each < parent_.size(); ++each)
      level = std::max(level, steps(each, top).value_or(0));
    return level;
  }

  std::mt19937 random_;
  std::vector<std::size_t> parent_;  // the last is for the nodes on no switch
  std::vector<std::size_t> leaf_;
};

// The reach of the first layout, of the gathered one, and of the best on any set of leaves.
std::optional<std::array<core::Reach, 3>> reaches(const RandomTree& tree, const ResourceRequest& request) {
  using namespace core;
  const Topology topology{tree.site};
  const Demand demand{request, {}};
  std::vector<Candidate> all;
  all.reserve(tree.site.nodes.size());
  for (const Node& node : tree.site.nodes) {
    all.push_back({static_cast<NodeIndex>(all.size()), &node, request.required_nodes == Names{node.name}});
  }
  const FreeOn free_on = [&](const Candidate& each) { return Amounts{tree.free_cpus[number(each.index)]}; };
  const auto fit = [&](const std::vector<Candidate>& among) { return lay_out(demand, among, free_on); };
  const auto scattered = fit(all);
  if (!scattered) return std::nullopt;
  Reach best = tree.reach_of(*scattered);
  for (unsigned leaves = 1; leaves < 2U << tree.site.switches.size(); ++leaves) {
    std::vector<Candidate> among = all;
    std::erase_if(among,
                  [&](auto& each) { return (leaves >> number(topology.leaf_of(each.index)) & 1) == 0; });
    if (const auto layout = fit(among)) best = std::min(best, tree.reach_of(*layout));
  }
  const Gathering gathering{topology, demand, all, free_on, fit};
  EXPECT_FALSE(best.leaves > 1 && gather(gathering, *scattered, best.leaves - 1));
  return std::array{tree.reach_of(*scattered), tree.reach_of(gather(gathering, *scattered, {}).value()),
                    best};
}

TEST(Gathering, IsAsGoodAsTryingEverySetOfLeaves) {
  int improved = 0;
  for (unsigned seed = 1; seed <= 300; ++seed) {
    RandomTree tree{seed};
    const auto count = static_cast<std::uint32_t>(2 + tree.below(5));
    const auto tasks = static_cast<std::uint32_t>(count + tree.below(12));
    const Names named = tree.below(3) == 0 ? Names{tree.site.nodes[tree.below(10)].name} : Names{};
    const ResourceRequest by_nodes{.min_nodes = count, .max_nodes = count, .required_nodes = named};
    for (const auto& request : {by_nodes, ResourceRequest{.tasks = tasks, .required_nodes = named}}) {
      const auto found = reaches(tree, request);
      if (!found) continue;
      const auto [scattered, gathered, best] = *found;
      EXPECT_EQ(gathered, best) << "seed " << seed;
      improved += gathered < scattered ? 1 : 0;
    }
    const auto by_both = reaches(tree, {.min_nodes = count, .max_nodes = count, .tasks = tasks});
    EXPECT_TRUE(!by_both || (*by_both)[1] <= (*by_both)[0]) << "seed " << seed;
  }
  EXPECT_GT(improved, 100);
}

}  // namespace
}  // namespace allot::test
