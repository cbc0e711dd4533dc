#include <gtest/gtest.h>

#include "cluster/hub/vouching.h"
#include "net/address.h"
#include "net/protocol.h"
#include "site/node_entry.h"
#include "site/site_file.h"

namespace allot::cluster {
namespace {

namespace c = wire::call;

constexpr UserId kAlice{1000};
constexpr UserId kAdministrator{1001};
constexpr JobId kHere{7};
constexpr JobId kElsewhere{8};

std::optional<Belief> belief(const std::string& host, UserId caller, const wire::Call& call,
                             bool has_job = false) {
  const Site site{.nodes = {{.name = "n1"},
                            {.name = "login", .role = NodeRole::login},
                            {.name = "admin", .trusted = true}},
                  .administrators = {kAdministrator}};
  const auto judged = judge(site, host, caller, call,
                            {[&] { return has_job; }, [&](JobId id) { return has_job && id == kHere; }});
  return judged ? std::optional{*judged} : std::nullopt;
}

TEST(Vouching, DependsOnTheHost) {
  EXPECT_EQ(belief("admin", UserId::root, c::Submit{}), Belief::whole);
  EXPECT_EQ(belief("login", kAlice, c::Submit{}), Belief::user_only);
  EXPECT_EQ(belief("n1", kAlice, c::Submit{}, true), Belief::user_only);
  EXPECT_FALSE(belief("n1", kAlice, c::Submit{}));
  EXPECT_FALSE(belief("n1", kAlice, c::QueryPayload{}));
  EXPECT_FALSE(belief("removed", kAlice, c::Submit{}, true));
  EXPECT_EQ(belief("n1", kAlice, c::QueryQueue{}), Belief::anonymous);
}

TEST(Vouching, AnAdministratorsJobGivesItsNodeNoRightsBeyondThatJob) {
  const auto changing = [](std::vector<JobSelector> jobs, JobChange change) {
    return c::ChangeJobs{{std::move(jobs)}, std::move(change)};
  };
  for (const UserId caller : {UserId::root, kAdministrator}) {
    for (const wire::Call& call : std::vector<wire::Call>{c::CreateStep{.job = kHere}, c::Introduce{{kHere}},
                                                          changing({{kHere}}, change::Cancel{})})
      EXPECT_EQ(belief("n1", caller, call, true), Belief::user_only) << call.index();
    for (const wire::Call& call : std::vector<wire::Call>{
             c::Submit{}, c::CreateStep{.job = kElsewhere}, c::Introduce{{kElsewhere}},
             changing({}, change::Cancel{}), changing({{kHere}, {kElsewhere}}, change::Cancel{}),
             changing({{kHere}}, change::Update{}), c::QueryPayload{kHere}, c::ChangeNodes{}, c::Amend{},
             c::Reconfigure{}, c::Shutdown{}, c::MakeToken{}, c::Revoke{}})
      EXPECT_FALSE(belief("n1", caller, call, true)) << call.index();
    EXPECT_EQ(belief("login", caller, c::QueryHistory{}), Belief::anonymous);
  }
}

TEST(Versions, TheNewestThatBothHaveIsSpoken) {
  EXPECT_EQ(net::common_version({2, 3}, {1, 2}).value(), 2U);
  EXPECT_EQ(net::common_version({1, 2}, {2, 3}).value(), 2U);
  EXPECT_TRUE(net::common_version({3, 4}, {1, 2}).error().message.ends_with("upgrade it"));
  EXPECT_TRUE(net::common_version({1, 2}, {3, 4}).error().message.ends_with("upgrade that first"));
}

TEST(Address, IsReadAsPeopleWriteIt) {
  for (const auto& [given, meant] : {std::pair{"head", "head:6817"},
                                     {" 10.0.0.1:7 ", "10.0.0.1:7"},
                                     {"fd00::1", "[fd00::1]:6817"},
                                     {"[fd00::1]", "[fd00::1]:6817"},
                                     {"[fd00::1]:7", "[fd00::1]:7"}})
    EXPECT_EQ(net::Address::parse(given, 6817)->text(), meant);
  for (const char* wrong : {"", ":7", "head:", "head:0", "head:65536", "0.0.0.0", "[::]:7", "unix:/run/x",
                            "a b", "[", "[]", "http://head"})
    EXPECT_FALSE(net::Address::parse(wrong, 6817)) << wrong;
}

TEST(NodeEntry, IsReadBackAsTheSameHardwareAndNoMore) {
  const Node joined{.name = "g1",
                    .sockets = 2,
                    .cores_per_socket = 8,
                    .threads_per_core = 2,
                    .memory_mib = 64123,
                    .tmp_disk_mib = 1 << 20,
                    .features = {"claimed"},
                    .gpus = {"t4", "a100", "t4"},
                    .gpu_devices = {"/dev/nvidia0", "/dev/nvidia1", "/dev/nvidia2"},
                    .trusted = true};
  const Node read = site::read_site("[partitions.main]\nnodes = \"all\"\n" + *site::entry_for(joined))
                        .site.value()
                        .nodes.front();
  EXPECT_EQ((std::vector<std::uint64_t>{read.sockets, read.cpus(), read.memory_mib, read.tmp_disk_mib}),
            (std::vector<std::uint64_t>{2, 32, 64123, 1 << 20}));
  EXPECT_EQ(read.gpus, (std::vector<std::string>{"a100", "t4", "t4"}));
  EXPECT_EQ(read.gpu_devices, (std::vector<std::string>{"/dev/nvidia1", "/dev/nvidia0", "/dev/nvidia2"}));
  EXPECT_TRUE(!read.trusted && read.features.empty());
  EXPECT_FALSE(site::entry_for({.name = "g1", .gpus = {"t4\" = 1 }\ntrusted = true #"}}));
  EXPECT_FALSE(site::entry_for({.name = "n[1-9]"}));
}

}  // namespace
}  // namespace allot::cluster
