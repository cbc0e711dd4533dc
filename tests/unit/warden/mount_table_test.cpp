// Whether a table of mounts has a site's file system.
#include "warden/mounts/mount_table.h"

#include <gtest/gtest.h>

namespace allot::warden {
namespace {

constexpr std::string_view kTable = R"(20 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw
21 20 0:50 / /home rw,relatime shared:2 master:7 - nfs4 nas:/home rw,vers=4.2
22 20 0:51 / /lustre rw - lustre 10.0.0.1@o2ib:/big rw,flock
23 20 0:52 / /my\040data rw - fuse.sshfs  rw
25 24 0:54 / /hidden/inner rw - nfs nas:/inner rw
24 20 0:53 / /hidden rw - xfs /dev/sdb rw
26 24 0:55 / /hidden rw - tmpfs tmpfs rw
27 20 0:56 / /idle rw - autofs systemd-1 rw,fd=50,direct
28 20 0:57 / /used rw - autofs systemd-1 rw,fd=51,direct
29 28 0:58 / /used rw - nfs nas:/used rw
30 20 0:59 / /net rw - autofs -hosts rw,fd=6,indirect
31 30 0:60 / /net/nas rw - nfs nas:/ rw
a line that makes no sense -
32 20
)";

// The id of its mount, "later" for an automounter's, or what is wrong.
std::string verdict(const std::string& point, const std::string& type = "") {
  const auto mounts = parse_mounts(kTable);
  const auto mount = mount_of({.path = point + "/part", .mount_point = point, .type = type}, mounts);
  if (!mount) return mount.error().message;
  return *mount == nullptr ? "later" : std::to_string((*mount)->id);
}

TEST(MountTable, FindsAMountByItsPlaceAndItsType) {
  EXPECT_EQ(verdict("/home"), "21");
  EXPECT_EQ(verdict("/home", "nfs"), "21");
  EXPECT_EQ(verdict("/my data", "sshfs"), "23");
  EXPECT_EQ(verdict("/my data", "fuse"), "23");
  EXPECT_EQ(verdict("/lustre", "nfs"),
            "/lustre is lustre and not nfs; mount the right one, or correct its type");
}

TEST(MountTable, AFolderIsNoMount) {
  EXPECT_EQ(verdict("/homes"), "/homes is not mounted; mount it, or correct the site file");
  EXPECT_EQ(
      verdict("/lustre/work"),
      "/lustre/work is not mounted; mount it, or if it is only a folder, set mount_point = \"/lustre\"");
}

TEST(MountTable, OneThatIsCoveredDoesNotCount) {
  EXPECT_EQ(verdict("/hidden"), "26");
  EXPECT_TRUE(verdict("/hidden/inner").starts_with("/hidden/inner is not mounted"));
}

TEST(MountTable, AnAutomountIsNotLostWhileItIsUnmounted) {
  EXPECT_EQ(verdict("/idle", "nfs"), "later");
  EXPECT_EQ(verdict("/net/other/data", "nfs"), "later");
  EXPECT_EQ(verdict("/used", "nfs"), "29");
  EXPECT_EQ(verdict("/used", "autofs"), "29");
  EXPECT_EQ(verdict("/net/nas/data", "nfs"), "31");
  EXPECT_TRUE(verdict("/used", "lustre").starts_with("/used is nfs and not lustre"));
}

}  // namespace
}  // namespace allot::warden
