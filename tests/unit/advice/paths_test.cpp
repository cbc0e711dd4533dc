// What `check` and `why` say of paths and file systems.
#include "advice/paths/reach.h"
#include "advice/why/why.h"
#include "base/text/strings.h"
#include "file_systems.h"

namespace allot::test {
namespace {

using Names = std::vector<std::string>;

std::string found_in(std::string_view script) {
  Names paths;
  const Names environment{"HOME=/home/ada", "PROJECT=/wrong", "PROJECT=/project/g", "PATH=/bin:/project/bin"};
  for (const advice::Mention& each : advice::paths_mentioned(script, environment)) paths.push_back(each.path);
  return join(paths, " ");
}

advice::PathFindings judged(const Site& site, const Ask& ask, std::string_view script) {
  const auto follow = [](const std::string& path) {
    return path == "/home/link" ? Names{"/project/g"} : Names{};
  };
  TestCluster cluster{site};
  const JobId id = cluster.submit(ask);
  return advice::judge_paths(site, cluster.record(id).request(), advice::paths_mentioned(script, {}), follow);
}

std::string why_of(const TestCluster& cluster, JobId id) {
  const Snapshot snapshot = cluster.snapshot();
  const auto row = std::ranges::find(snapshot.jobs, id, [](const QueueRow& each) { return each.job.id; });
  const advice::Why why = advice::why(snapshot, *row, kAlice);
  return why.summary + ' ' + join(why.evidence, " ");
}

TEST(Mentions, AreFoundAsAShellWouldSeeThem) {
  const std::map<std::string, std::string> expected{
      {"cp /a '/b' \"/c\"/d;/e|/f >/g 2>>/h </i", "/a /b /c/d /e /f /g /h /i"},
      {"run --in=/a,/b -B /c:/mnt", "/a /b /c"},
      {"cat $PROJECT/a ${PROJECT}/b \"$PROJECT\" '$PROJECT/c' \\$PROJECT/d",
       "/project/g/a /project/g/b /project/g"},
      {"cat ~/a --b=~/b '~/c' ~bob/d x~/e", "/home/ada/a /home/ada/b"},
      {"D=$PROJECT/d\nF=\"$D/f\"; cat $F", "/project/g/d/f"},
      {"cd ${UNSET:-/a}/b ${PROJECT:-/c} ${1:-/d} ${PROJECT%/g}/e", "/a/b /project/g"},
      {"export DATA=/a\nexport PATH=$PATH:/b:$HOME/bin", "/a /b /home/ada/bin"},
      {"bash -c 'cp /a /b'; x=$(cat /c); y=`cat /d`", "/a /b /c /d"},
      {"data = open(\"/a/b\").read()", "/a/b"},
      {"echo it's done\ncat /a\r\n", "/a"},
      {"echo /a >/b; if true; then ls /c; fi", "/b /c"},
  };
  for (const auto& [script, paths] : expected) EXPECT_EQ(found_in(script), paths) << script;
}

TEST(Mentions, LeaveOutWhatTheNodeDoesNotOpen) {
  for (const char* script :
       {"#SBATCH -D /a\n  # cp /b .\nls # /c",
        "cat $UNKNOWN/a ${UNKNOWN}/b $1/c $(pwd)/d `pwd`/e \"$(pwd)/f\" a/b", "curl https://host/a",
        "SRC=/a\nrsync transfer:$SRC $HOST:/b .", "ssh transfer \\\n  cp /a /b", "echo /a; [ -d /b ]",
        "PROJECT=$(pwd)\ncat $PROJECT/a", "cat '", "cat ${", "cat $", "\\"}) {
    EXPECT_EQ(found_in(script), "") << script;
  }
}

TEST(Mentions, HaveTheirFirstLineAndAreBounded) {
  EXPECT_EQ(advice::paths_mentioned("#!/bin/sh\n\nls /a \\\n /b\nls /a", {}),
            (std::vector<advice::Mention>{{"/a", 3}, {"/b", 4}}));
  std::string script = "X=/x\n";
  for (int line = 0; line < 5000; ++line) script += "X=$X$X; ls /" + std::to_string(line) + '\n';
  EXPECT_EQ(advice::paths_mentioned(script, {}).size(), advice::kMostMentions);
}

TEST(Paths, ThatTheJobsNodesLackAreWarnedOf) {
  const auto found = judged(mixed_site(), job(), "ls /home/a /opt\nls /project/a\nls /fast/b\nls /home/link");
  const std::string project =
      " on file system project, which is mounted only on login. The job's nodes cannot see it; copy what it "
      "needs to /home first";
  EXPECT_EQ(found.warnings,
            (std::vector<Remark>{
                {"/project/a is" + project, 2},
                {"/fast/b is on file system fast, which is mounted only on n[1-2]. The job may be placed on "
                 "n[3-4], where it is missing; add that to its --exclude",
                 3},
                {"/home/link leads to /project/g, and so is" + project, 4}}));
  EXPECT_EQ(found.notes, Names{});
}

TEST(Paths, AreNotWarnedOfIfTheJobKeepsToNodesThatHaveThem) {
  for (const Ask& ask :
       {job_in("/fast"), job().with([](JobRequest& r) { r.resources.required_nodes = {"n2"}; }),
        job().with([](JobRequest& r) { r.resources.excluded_nodes = {"n3", "n4"}; })}) {
    EXPECT_EQ(judged(mixed_site(), ask, "ls /fast/b").warnings.size(), 0U);
  }
}

TEST(Paths, WithNoBackupAreNotedOnce) {
  FileSystem scratch = everywhere("scratch");
  scratch.lacks_backup = true;
  const Site site = site_with({scratch});
  EXPECT_EQ(judged(site, job_in("/scratch/a"), "ls /scratch/b").notes,
            Names{"The working folder /scratch/a is on file system scratch, which has no backup. Copy what "
                  "you want to keep."});
  EXPECT_TRUE(
      judged(site, job(), "\nrun >/scratch/b").notes.at(0).starts_with("In line 2, /scratch/b is on"));
  EXPECT_EQ(judged(site, job().with([](JobRequest& r) { r.files.input = "/scratch/in"; }), "").notes,
            Names{});
}

TEST(Why, CountsTheNodesThatLackAFileSystem) {
  TestCluster cluster{mixed_site()};
  cluster.submit(job_in("/fast").nodes(2).cpus(4));
  const std::string said = why_of(cluster, cluster.submit(job_in("/home", "/fast/out")));
  EXPECT_NE(said.find("2 lack a file system that it needs (n[3-4])"), std::string::npos) << said;
  EXPECT_NE(said.find("The output file /fast/out is on file system fast, which is mounted only on n[1-2]."),
            std::string::npos)
      << said;
}

TEST(Why, SaysThatAFileSystemHasMovedAway) {
  TestCluster cluster{mixed_site()};
  cluster.submit(job_in("/fast").nodes(2).cpus(4));
  const JobId id = cluster.submit(job_in("/fast/x"));
  cluster.reconfigure(site_with({mounted("fast", {"login"})}));
  const std::string said = why_of(cluster, id);
  EXPECT_NE(said.find("can no longer start: it needs /fast"), std::string::npos) << said;
  EXPECT_NE(said.find("/fast/x is on file system fast, which is mounted only on login."), std::string::npos)
      << said;
}

}  // namespace
}  // namespace allot::test
