// [file_systems.NAME].
#include "model/hosts/rules.h"
#include "sample.h"

namespace allot::site::test {
namespace {

using Names = std::vector<std::string>;

// What follows begins on line 17.
const std::string kStart = kSmall + R"([partitions.late]
nodes = "n[3-4]"
[[nodes]]
names = "login"
role = "login"
cores = 2
memory = "2 GB"
[file_systems.data]
)";

FileSystem read(const std::string& lines) {
  return host_rules_of(site_of(kStart + "path = '/data/'\n" + lines)).file_systems.at(0);
}

TEST(FileSystems, OneNeedsOnlyItsPath) {
  EXPECT_EQ(read(""), (FileSystem{.name = "data",
                                  .path = "/data",
                                  .nodes = {"login", "n1", "n2", "n3", "n4"},
                                  .on_all_compute_nodes = true,
                                  .mount_point = "/data",
                                  .probe_timeout = Minutes{2}}));
}

TEST(FileSystems, RolesPartitionsNodesAndServersAddUp) {
  EXPECT_EQ(read("nodes = 'ALL'").nodes, read("").nodes);
  EXPECT_EQ(read("roles = 'Login, transfer'").nodes, Names{"login"});
  EXPECT_EQ(read("roles = ['login']\npartitions = 'late'\nnodes = 'n[1,3]'").nodes,
            (Names{"login", "n1", "n3", "n4"}));
  EXPECT_EQ(read("nodes = 'n2'\nservers = 'login'").nodes, (Names{"login", "n2"}));
  EXPECT_TRUE(read("roles = 'compute'").on_all_compute_nodes);
  EXPECT_FALSE(read("partitions = 'late'").on_all_compute_nodes);
}

TEST(FileSystems, UsersAreToldWhatTheSiteSaysOfOne) {
  const FileSystem data =
      read("type = 'Lustre'\ndescription = 'fast'\nbackup = false\npurged_after = '30d'\nnodes = 'n[1-3]'");
  EXPECT_EQ(data.type, "lustre");
  EXPECT_EQ(path_and_traits(data), "/data (fast; no backup; purged after 30 days)");
  EXPECT_EQ(where_mounted(data), "file system data, which is mounted only on n[1-3]");
  EXPECT_EQ(path_and_traits(read("backup = true\npurged_after = 'unlimited'")), "/data");
  EXPECT_EQ(read("probe_timeout = 'unlimited'").probe_timeout, std::nullopt);
}

TEST(FileSystems, EachMistakeGivesOneFindingWithItsLine) {
  const std::map<std::string, std::string> expected{
      {"", "f:16:1: error: path is missing in file_systems.data"},
      {"path = 'data'", "f:17:8: error: path: \"data\" is not an absolute path"},
      {"path = '//'", "every node has a / of its own"},
      {"path = '/a/../b'", "the path has .. in it"},
      {"path = '/a'\n[file_systems.b]\npath = '/a/'", "f:19:8: error: \"/a\" is also the path of data"},
      {"path = '/ab'\nmount_point = '/a'", "f:18:15: error: \"/ab\" is not within \"/a\""},
      {"path = '/a'\nroles = 'logn'", "f:18:9: error: roles:"},
      {"path = '/a'\npartitions = 'lat'", "the closest is \"late\""},
      {"path = '/a'\nnodes = 'n[4-6]'", "there are no nodes \"n[5-6]\""},
      {"path = '/a'\nservers = 'nas'", "there is no node \"nas\""},
      {"path = '/a'\nroles = 'transfer'", "warning: no node has data"},
      {"path = '/a'\nprobe_timeout = '0'", "for never, write \"unlimited\""},
      {"path = '/a'\npurged_after = 30", "lacks a unit"},
      {"path = '/a'\nbackups = false", "the closest is backup"},
      {"path = '/a'\ndescription = '" + std::string(201, 'x') + "'", "over 200 bytes"},
  };
  for (const auto& [lines, finding] : expected) {
    const std::string said = findings_of(kStart + lines);
    EXPECT_TRUE(std::ranges::count(said, '\n') == 1 && said.find(finding) != std::string::npos)
        << lines << '\n'
        << said;
  }
}

}  // namespace
}  // namespace allot::site::test
