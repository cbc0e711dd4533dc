// What the core makes of the login guards' reports.
#include "model/hosts/rules.h"
#include "test_cluster.h"

namespace allot::test {
namespace {

using namespace std::chrono_literals;

Site guarded(LoginGuard rule = {.block_after = 2}, const std::vector<std::string>& logins = {"a", "b"}) {
  Site site = nodes(1, 4);
  for (const std::string& name : logins)
    site.nodes.push_back({.name = name, .memory_mib = 1000, .role = NodeRole::login});
  site.support = "hpc@example.org";
  site.host_rules = std::make_shared<const HostRules>(HostRules{.guard = std::move(rule)});
  return site;
}

class Offences : public testing::Test {
 protected:
  Offence throttling(UserId user = kAlice) {
    cluster.pass(1min);
    return {.user = user, .time = cluster.now(), .serial = ++serial, .throttled = true};
  }
  void tell(const std::string& node, const Offence& offence) {
    cluster.hear({node, report::Offended{std::make_shared<const Offence>(offence)}});
  }
  std::optional<Cause> pardon(UserId caller = UserId::root) {
    return cluster.change({.nodes = {"a"}, .action = NodeAction::pardon, .user = kAlice}, caller);
  }
  // The last that the node was sent.
  GuardBrief brief(const std::string& node) {
    GuardBrief last;
    for (const Order& order : cluster.orders()) {
      const auto* brief = std::get_if<order::Brief>(&order.body);
      if (brief != nullptr && order.node == node) last = brief->rules ? brief->rules->guard : GuardBrief{};
    }
    return last;
  }
  const std::vector<Offence>& stored(const std::string& node) { return cluster.status(node).guard->offences; }

  TestCluster cluster{guarded()};
  std::uint64_t serial = 0;
};

TEST_F(Offences, RepeatsOnAnyLoginNodeBlockOnAllUntilAnAdministratorPardons) {
  tell("a", throttling());
  tell("a", throttling(kBob));
  EXPECT_TRUE(brief("a").blocks.empty());
  tell("b", throttling());
  cluster.restart();
  cluster.pass(24h * 400);
  for (const char* node : {"a", "b"}) {
    ASSERT_EQ(brief(node).blocks.size(), 1);
    EXPECT_EQ(brief(node).blocks[0].user, kAlice);
    EXPECT_TRUE(brief(node).blocks[0].notice.ends_with("lift the block: hpc@example.org"));
  }
  EXPECT_EQ(cluster.state(cluster.submit(job())), JobState::running);
  EXPECT_EQ(pardon(kAlice), Cause::access_denied);
  EXPECT_EQ(pardon(), std::nullopt);
  EXPECT_TRUE(brief("a").blocks.empty() && brief("b").blocks.empty() && stored("b").empty());
  EXPECT_EQ(stored("a").at(0).user, kBob);
}

TEST_F(Offences, OneSpellCountsOnceHoweverOftenItIsReported) {
  Offence spell = throttling();
  const Offence first = spell;
  tell("a", spell);
  spell.serial = ++serial;
  spell.end = cluster.now();
  tell("a", spell);
  cluster.restart();
  tell("a", first);
  ASSERT_EQ(stored("a").size(), 1);
  EXPECT_TRUE(stored("a")[0].end);
  EXPECT_EQ(brief("a").heard, serial);
  EXPECT_TRUE(brief("a").blocks.empty());
}

TEST_F(Offences, LateReportsDoNotUndoAPardon) {
  cluster.cut_off("b");
  const std::array late{throttling(), throttling()};
  pardon();
  cluster.reconnect("b");
  for (const Offence& each : late) tell("b", each);
  EXPECT_TRUE(stored("b").empty() && brief("b").blocks.empty());
  EXPECT_EQ(brief("b").heard, serial);
  tell("b", throttling());
  tell("b", throttling());
  EXPECT_EQ(brief("b").blocks.size(), 1);
}

TEST_F(Offences, WarningsReportsAndOldSpellsLeadToNoBlock) {
  tell("b", throttling());
  cluster.pass(24h * 31);
  for (int round = 0; round < 100; ++round) {
    Offence slight = throttling();
    slight.throttled = slight.report_only = round % 2 == 0;
    tell("a", slight);
    if (round == 0) tell("a", throttling());
  }
  EXPECT_TRUE(brief("a").blocks.empty());
  tell("a", throttling());  // the flood has not pushed out the one that counts
  EXPECT_EQ(brief("a").blocks.size(), 1);
}

TEST_F(Offences, ABlockOutlivesItsNodeAndAnAbsentNodeDoesNotBringOneBack) {
  tell("b", throttling());
  tell("b", throttling());
  cluster.reconfigure(guarded({}, {"a", "c"}));
  EXPECT_EQ(brief("c").blocks.size(), 1);
  cluster.reconfigure(guarded({.report_only = true}, {"a"}));
  EXPECT_TRUE(brief("a").blocks.empty());
  pardon();
  cluster.restart();
  cluster.reconfigure(guarded());
  EXPECT_TRUE(brief("a").blocks.empty() && brief("b").blocks.empty());
}

TEST_F(Offences, OnlyALoginNodeIsHeardAndOnlyAboutThoseWhomTheRuleBinds) {
  tell("n1", throttling());
  EXPECT_EQ(cluster.status("n1").guard, nullptr);
  tell("a", throttling(UserId::root));
  tell("a", throttling(UserId{999}));
  tell("a", {.user = kAlice, .time = Instant::max(), .serial = ++serial});
  EXPECT_TRUE(stored("a").empty());
}

TEST_F(Offences, RecordsAreBoundedAndPrintable) {
  for (std::uint32_t user = 2000; user < 2300; ++user) {
    Offence spell = throttling(UserId{user});
    spell.command = "\x1b[2J" + std::string(5000, 'x');
    spell.end = Instant::min();
    tell("a", spell);
  }
  ASSERT_EQ(stored("a").size(), 256);
  const Offence& last = stored("a").back();
  EXPECT_EQ(last.command, "?[2J" + std::string(Offence::kCommandBytes - 4, 'x'));
  EXPECT_EQ(last.end, last.time);
}

}  // namespace
}  // namespace allot::test
