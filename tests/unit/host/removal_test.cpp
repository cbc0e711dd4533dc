#include "host/tmp/removal.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "base/os/fd.h"

namespace allot::host {
namespace {

// Mounts need root, and so are in tests/cluster/test_private_tmp.py.
class Removal : public testing::Test {
 public:
  Removal() : parent(::open(::mkdtemp(path.data()), O_RDONLY | O_DIRECTORY)) {}
  ~Removal() override { EXPECT_EQ(::rmdir(path.c_str()), 0); }

  static Fd make_folder(const Fd& in, const std::string& name) {
    EXPECT_EQ(::mkdirat(in.get(), name.c_str(), 0700), 0);
    return Fd{::openat(in.get(), name.c_str(), O_RDONLY | O_DIRECTORY)};
  }
  static void make_file(const Fd& in, const std::string& name) {
    EXPECT_TRUE(Fd{::openat(in.get(), name.c_str(), O_WRONLY | O_CREAT, 0)});
  }

  std::string path = "/dev/shm/allot-removal.XXXXXX";  // a disk can take milliseconds for each folder
  Fd parent;
};

TEST_F(Removal, TakesATreeThatIsDeeperThanAPathIsLong) {
  Fd folder = make_folder(parent, "top");
  for (int level = 0; level < 5000; ++level) folder = make_folder(folder, "down");
  folder.reset();
  EXPECT_TRUE(remove_tree(parent.get(), "top"));
}

TEST_F(Removal, TakesMoreEntriesThanOneListingHolds) {
  const Fd top = make_folder(parent, "top");
  for (int index = 0; index < 2000; ++index) make_file(make_folder(top, std::to_string(index)), "file");
  EXPECT_TRUE(remove_tree(parent.get(), "top"));
}

TEST_F(Removal, TakesALinkAndNotWhatItLeadsTo) {
  make_file(make_folder(parent, "other"), "file");
  ASSERT_EQ(::symlinkat("../other", make_folder(parent, "top").get(), "inner"), 0);
  ASSERT_EQ(::symlinkat("other", parent.get(), "outer"), 0);
  EXPECT_TRUE(remove_tree(parent.get(), "top"));
  EXPECT_TRUE(remove_tree(parent.get(), "outer"));
  EXPECT_EQ(::faccessat(parent.get(), "other/file", F_OK, 0), 0);
  EXPECT_TRUE(remove_tree(parent.get(), "other"));
}

TEST_F(Removal, OfWhatIsMissingSucceeds) { EXPECT_TRUE(remove_tree(parent.get(), "missing")); }

}  // namespace
}  // namespace allot::host
