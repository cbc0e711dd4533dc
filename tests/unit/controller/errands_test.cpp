// The site's commands, run for real.
#include "controller/turn/errands.h"

#include <gtest/gtest.h>

#include <cstdlib>

#include "controller/mailbox.h"

namespace allot::controller {
namespace {

using namespace std::chrono_literals;

class ErrandsTest : public testing::Test {
 protected:
  void run(ErrandKind kind, const std::string& script, const std::string& node = "n1", Seconds limit = 60s) {
    errands.run({kind, {node}, {"/bin/sh", "-c", script, "sh", node}, limit});
  }
  core::ErrandResult next() { return results.take(1, wall_clock() + 60s)->at(0); }

  Mailbox<core::ErrandResult> results;
  Errands errands{"/the/socket", [this](core::ErrandResult result) { results.post(std::move(result)); }};
};

TEST_F(ErrandsTest, TheResultIsTheExitStatus) {
  run(ErrandKind::fence, "test \"$1\" = 'n1; true'", "n1; true");
  EXPECT_TRUE(next().succeeded);
  run(ErrandKind::power_on, "exit 3");
  const core::ErrandResult result = next();
  EXPECT_FALSE(result.succeeded);
  EXPECT_EQ(result.kind, ErrandKind::power_on);
  EXPECT_EQ(result.nodes, std::vector<std::string>{"n1"});
  errands.run({ErrandKind::fence, {"n1"}, {"/no/such/program", "n1"}, 60s});
  EXPECT_FALSE(next().succeeded);
}

TEST_F(ErrandsTest, TheEnvironmentIsNotTheDaemons) {
  ::setenv("ALLOT_TEST_SECRET", "1", 1);
  run(ErrandKind::fence, "test -z \"$ALLOT_TEST_SECRET\" && test \"$ALLOT_SOCKET\" = /the/socket");
  EXPECT_TRUE(next().succeeded);
}

TEST_F(ErrandsTest, OneThatTakesTooLongHasFailed) {
  run(ErrandKind::fence, "exec sleep 600", "n1", 1s);
  EXPECT_FALSE(next().succeeded);
}

TEST_F(ErrandsTest, PowerCommandsWaitTheirTurnAndAFenceDoesNot) {
  for (int count = 0; count < 7; ++count) run(ErrandKind::power_off, "exec sleep 600");
  run(ErrandKind::power_off, "exec sleep 600", "eighth", 1s);
  run(ErrandKind::power_on, "true", "ninth");
  EXPECT_EQ(next().nodes.at(0), "eighth");
  EXPECT_EQ(next().nodes.at(0), "ninth");
  run(ErrandKind::power_off, "exec sleep 600");
  run(ErrandKind::fence, "true", "fenced");
  EXPECT_EQ(next().nodes.at(0), "fenced");
}

}  // namespace
}  // namespace allot::controller
