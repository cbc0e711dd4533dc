#include <gtest/gtest.h>

#include "agent/cgroup_root.h"
#include "agent/gpus.h"
#include "agent/hardware.h"
#include "host/cgroups/cgroup_mounts.h"

namespace allot::agent {
namespace {

using Shape = std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>;

// From the number of threads of each core of each socket.
Shape shape(const std::vector<std::vector<int>>& sockets) {
  std::vector<HardwareThread> threads;
  HardwareThread next;
  for (const auto& cores : sockets) {
    for (const int count : cores) {
      threads.insert(threads.end(), count, next);
      ++next.core;
    }
    ++next.socket;
  }
  const Node node = shape_of(threads);
  return {node.sockets, node.cores_per_socket, node.threads_per_core};
}

TEST(Hardware, HasAShapeThatCountsEveryThread) {
  EXPECT_EQ(shape({{2, 2, 2}, {2, 2, 2}}), Shape(2, 3, 2));
  EXPECT_EQ(shape({{2, 2, 1, 1}}), Shape(1, 6, 1));
  EXPECT_EQ(shape({{2, 2}, {2}}), Shape(1, 3, 2));
  EXPECT_EQ(shape({{1}}), Shape(1, 1, 1));
}

TEST(GpuModel, IsSpeltAsUsersTypeIt) {
  for (const auto& [product, model] : std::initializer_list<std::pair<const char*, const char*>>{
           {"NVIDIA A100-SXM4-80GB", "a100"},
           {"NVIDIA H100 80GB HBM3", "h100"},
           {"NVIDIA GH200 480GB", "gh200"},
           {"NVIDIA L40S", "l40s"},
           {"Tesla V100-PCIE-32GB", "v100"},
           {"NVIDIA RTX A6000", "a6000"},
           {"NVIDIA RTX 6000 Ada Generation", "rtx6000ada"},
           {"NVIDIA GeForce RTX 2080 Ti", "rtx2080ti"},
           {"NVIDIA GeForce RTX 4090 Laptop GPU", "rtx4090"},
           {"TITAN X (Pascal)", "titanxpascal"},
           {"", ""}}) {
    EXPECT_EQ(gpu_model(product), model);
  }
}

std::string located(std::string_view controller, std::string_view memberships, std::string_view mounts) {
  const auto own = host::locate_cgroup(controller, memberships, mounts);
  return own ? own->path : "nowhere";
}

TEST(OwnCgroup, IsFoundInEitherVersion) {
  const char* memberships = "4:cpu,memory:/a/b\n3:cpuset:/\n0::/user.slice/x:y.scope\n";
  const char* mounts =
      "39 36 0:35 / /cg/cpuset rw - cgroup cgroup rw,cpuset\n"
      "40 36 0:36 / /cg/memory rw shared:9 - cgroup cgroup rw,cpu,memory\n"
      "46 36 0:42 / /cg/unified rw - cgroup2 cgroup2 rw,memory_recursiveprot\n";
  EXPECT_EQ(located("memory", memberships, mounts), "/cg/memory/a/b");
  EXPECT_EQ(located("cpuset", memberships, mounts), "/cg/cpuset");
  EXPECT_EQ(located("", memberships, mounts), "/cg/unified/user.slice/x:y.scope");
  EXPECT_EQ(located("pids", memberships, mounts), "nowhere");
}

TEST(OwnCgroup, MustLieWithinWhatAContainerHasMounted) {
  const char* mounts = "40 36 0:36 /docker/1 /cg rw - cgroup cgroup rw,memory\n";
  EXPECT_EQ(located("memory", "4:memory:/docker/1\n", mounts), "/cg");
  EXPECT_EQ(located("memory", "4:memory:/docker/1/in\n", mounts), "/cg/in");
  EXPECT_EQ(located("memory", "4:memory:/docker/12\n", mounts), "nowhere");
  EXPECT_EQ(located("", "0::/../out\n", "46 36 0:42 / /cg rw - cgroup2 none rw\n"), "nowhere");
}

}  // namespace
}  // namespace allot::agent
