// Jobs are admitted and placed by the file systems that their folder and their files lie on.
#include "file_systems.h"

#include "model/hosts/job_paths.h"

namespace allot::test {
namespace {

using Names = std::vector<std::string>;

Names needs_of(const Ask& ask, const Site& site = mixed_site()) {
  return file_systems_needed(host_rules_of(site), ask.request);
}

Ask linked(Ask ask, PathUse use, Names targets) {
  set_link_targets(ask.request, use, std::move(targets));
  return ask;
}

std::vector<Cause> causes_of(const Refusal& refusal) {
  std::vector<Cause> causes;
  causes.reserve(refusal.rejections.size());
  for (const Rejection& each : refusal.rejections) causes.push_back(each.cause);
  return causes;
}

TEST(FileSystems, APathIsOnTheDeepestThatHasAllItsParts) {
  const Site site = site_with({mounted("data", {"login"}), mounted("data/hot", {"n1"})});
  const std::map<std::string, std::string> expected{{"/data", "data"},
                                                    {"/data/", "data"},
                                                    {"//data/./x", "data"},
                                                    {"/data/hotel", "data"},
                                                    {"/data/hot/x", "data/hot"},
                                                    {"/data/hot/../x", "data"},
                                                    {"/database", ""},
                                                    {"/../tmp/../data", "data"},
                                                    {"data", ""},
                                                    {"/", ""},
                                                    {"", ""}};
  for (const auto& [path, name] : expected) {
    const FileSystem* found = file_system_of(host_rules_of(site), path);
    EXPECT_EQ(found != nullptr ? found->name : "", name) << path;
  }
}

TEST(FileSystems, AJobNeedsThoseThatItsPathsPassThrough) {
  EXPECT_EQ(needs_of(job_in("/home/ada")), Names{}) << "every node has it";
  EXPECT_EQ(needs_of(job_in("/opt", "/projects/x")), Names{});
  EXPECT_EQ(needs_of(job_in("/home/ada", "../../project/x")), Names{"project"});
  EXPECT_EQ(needs_of(job_in("/project/x/../../home")), Names{"project"});
  EXPECT_EQ(needs_of(job_in("/project/..")), Names{"project"});
  EXPECT_EQ(needs_of(job_in("/project", "/fast/%u/%j.out")), (Names{"fast", "project"}));
  EXPECT_EQ(needs_of(job().with([](JobRequest& r) { r.files.input = "fast/in"; })), Names{"fast"});
  EXPECT_EQ(needs_of(job().with([](JobRequest& r) { r.files.error = "/fast/e"; })), Names{"fast"});
  EXPECT_EQ(needs_of(linked(job_in("/home/ada", "x/o"), PathUse::output, {"/fast/o"})), Names{"fast"});
}

TEST(FileSystems, APatternThatMayLeadToAnotherIsNotJudged) {
  const Site site = site_with({mounted("data", {"login"}), everywhere("data/n1")});
  EXPECT_EQ(needs_of(job_in("/", "/data/%N/out"), site), Names{});
  EXPECT_EQ(needs_of(job_in("/", "/data/%N.out"), site), Names{"data"});
  EXPECT_EQ(needs_of(job_in("/", "/data/x%N/out"), site), Names{"data"});
  EXPECT_EQ(needs_of(job_in("/", "/data%j/out"), site), Names{});
}

TEST(FileSystems, OnlyWhatIsOpenedOnTheNodesCounts) {
  Ask srun = job_in("/home/ada", "/project/out").with([](JobRequest& r) { r.kind = JobKind::attended; });
  EXPECT_EQ(needs_of(srun), Names{});
  EXPECT_EQ(needs_of(linked(srun, PathUse::output, {"/project/out.%t"})), Names{"project"});
  EXPECT_EQ(needs_of(job_in("/project").with([](JobRequest& r) { r.kind = JobKind::detached; })), Names{});
}

TEST(FileSystems, AJobThatNoNodeCouldRunIsRefusedWithTheReason) {
  TestCluster cluster{mixed_site()};
  const Refusal refusal = cluster.refused(job_in("/home/ada", "/project/%j.out"));
  ASSERT_EQ(causes_of(refusal), std::vector{Cause::path_not_mounted});
  EXPECT_EQ(refusal.rejections[0].subject,
            "the output file /project/%j.out is on file system project, which is mounted only on login; no "
            "node of partition main has it");
  EXPECT_EQ(refusal.choices, Names{"/home"});
  EXPECT_TRUE(refusal.alternatives.empty());
  EXPECT_FALSE(refusal.nearest);
}

TEST(FileSystems, ARefusalOffersThePartitionThatHasIt) {
  TestCluster cluster{mixed_site()};
  const Refusal refusal = cluster.refused(job_in("/fast").in("late"));
  EXPECT_EQ(refusal.alternatives, std::vector<Alternative>{{.partition = "main"}});
  const JobId either =
      cluster.submit(job_in("/fast").with([](JobRequest& r) { r.partitions = {"late", "main"}; }));
  EXPECT_EQ(cluster.record(either).request().partitions, Names{"main"});
}

TEST(FileSystems, AreBlamedOnlyWhereTheyMatter) {
  TestCluster cluster{mixed_site()};
  const Refusal wide = cluster.refused(job_in("/fast").nodes(3));
  ASSERT_EQ(causes_of(wide), (std::vector{Cause::path_not_mounted, Cause::node_count}));
  EXPECT_TRUE(wide.rejections[0].subject.ends_with("that leaves the job 2 of the 4 nodes of partition main"));
  EXPECT_EQ(wide.nearest->resources.min_nodes, 2U);
  EXPECT_EQ(causes_of(cluster.refused(job_in("/fast").cpus(9))), std::vector{Cause::cpus_per_task});
  EXPECT_EQ(causes_of(cluster.refused(job_in("/project").cpus(9))),
            (std::vector{Cause::path_not_mounted, Cause::cpus_per_task}));
  const Refusal listed =
      cluster.refused(job_in("/fast").with([](JobRequest& r) { r.resources.required_nodes = {"n3"}; }));
  ASSERT_EQ(causes_of(listed), std::vector{Cause::path_not_mounted});
  EXPECT_TRUE(listed.rejections[0].subject.ends_with("--nodelist names n3, which lacks it"));
}

TEST(FileSystems, TwoThatShareNoNodeAreBothNamed) {
  TestCluster cluster{site_with({mounted("left", {"n1"}), mounted("right", {"n2"})})};
  EXPECT_EQ(causes_of(cluster.refused(job_in("/left", "/right/out"))),
            (std::vector{Cause::path_not_mounted, Cause::path_not_mounted}));
}

TEST(FileSystems, AJobWaitsForANodeThatHasItsOwnAndHoldsUpNoOther) {
  TestCluster cluster{site_with({mounted("fast", {"n3"})})};
  const JobId first = cluster.submit(job_in("/fast").cpus(4));
  const JobId second = cluster.submit(job_in("/fast").cpus(4));
  const JobId otherwise_alike = cluster.submit(job_in("/home").cpus(4));
  EXPECT_EQ(cluster.nodes_of(first), Names{"n3"});
  EXPECT_EQ(cluster.reason(second), Cause::resources);
  EXPECT_EQ(cluster.nodes_of(otherwise_alike), Names{"n1"});
  cluster.restart();
  cluster.finish(first);
  EXPECT_EQ(cluster.nodes_of(second), Names{"n3"});
}

TEST(FileSystems, WhatACommandClaimsToNeedIsIgnored) {
  const auto claim = [](JobRequest& r) { r.resources.file_systems = {"project"}; };
  for (const Site& site : {mixed_site(), site_with({})}) {
    TestCluster cluster{site};
    EXPECT_EQ(cluster.record(cluster.submit(job().with(claim))).request().resources.file_systems, Names{});
  }
}

TEST(FileSystems, LinkTargetsAreBounded) {
  TestCluster cluster{mixed_site()};
  const auto cause_with = [&](const Names& targets) {
    return cluster.refused(job().with([&](JobRequest& r) { r.link_targets = targets; })).rejections[0].cause;
  };
  EXPECT_EQ(cause_with(Names(kLinkTargetsPerJob + 1, "/x")), Cause::over_limit);
  EXPECT_EQ(cause_with({std::string(5000, '/')}), Cause::over_limit);
  EXPECT_EQ(cause_with({std::string("/\0", 2)}), Cause::malformed);
  const Ask chain = linked(job(), PathUse::error, {"/1", "/2", "/3", "/4", "/5", "/project"});
  EXPECT_EQ(chain.request.link_targets, (Names{"2>/1", "2>/2", "2>/3", "2>/project"}));
}

TEST(FileSystems, AnUpdateIsJudgedAndDropsOnlyTheLinksOfWhatItChanges) {
  TestCluster cluster{mixed_site()};
  Ask ask = linked(job_in("/home/ada/fast", "/home/out"), PathUse::folder, {"/fast/ada"});
  const JobId id = cluster.submit(ask.with([](JobRequest& r) { r.hold = true; }));
  const auto needs = [&] { return cluster.record(id).request().resources.file_systems; };
  EXPECT_EQ(cluster.change({id}, change::Update{.output = "/project/out"}), Cause::path_not_mounted);
  EXPECT_EQ(cluster.change({id}, change::Update{.partitions = {"late"}}), Cause::path_not_mounted);
  EXPECT_EQ(cluster.change({id}, change::Update{.output = "/home/other"}), std::nullopt);
  EXPECT_EQ(needs(), Names{"fast"});
  EXPECT_EQ(cluster.change({id}, change::Update{.work_dir = "/home/ada"}), std::nullopt);
  EXPECT_EQ(needs(), Names{});
}

TEST(FileSystems, AWaitingJobFollowsThemAsTheyAreAddedMovedAndRemoved) {
  TestCluster cluster{site_with({})};
  const JobId filler = cluster.submit(job().nodes(4).cpus(4));
  const JobId array = cluster.submit(job_in("/data/x").cpus(4).array(1, 3));
  cluster.reconfigure(site_with({mounted("data", {"login"})}));
  cluster.finish(filler);
  EXPECT_EQ(cluster.reason(array), Cause::path_not_mounted);
  cluster.restart();
  EXPECT_EQ(cluster.reason(array), Cause::path_not_mounted);
  cluster.reconfigure(site_with({mounted("data", {"n4"})}));
  EXPECT_EQ(cluster.nodes_of(cluster.task(array, 1)), Names{"n4"});
  EXPECT_EQ(cluster.state(cluster.task(array, 2)), JobState::pending);
  cluster.reconfigure(site_with({}));
  EXPECT_EQ(cluster.state(cluster.task(array, 3)), JobState::running);
}

TEST(FileSystems, ARequeuedJobGoesByThoseDeclaredSince) {
  TestCluster cluster{site_with({})};
  const JobId running = cluster.submit(job_in("/data"));
  const JobId ended = cluster.submit(job_in("/data"));
  cluster.finish(ended);
  cluster.reconfigure(site_with({mounted("data", {"n4"})}));
  EXPECT_EQ(cluster.nodes_of(running), Names{"n1"});
  for (const JobId id : {running, ended}) EXPECT_EQ(cluster.change({id}, change::Requeue{}), std::nullopt);
  cluster.pass(Minutes{3});
  for (const JobId id : {running, ended}) EXPECT_EQ(cluster.nodes_of(id), Names{"n4"});
}

}  // namespace
}  // namespace allot::test
