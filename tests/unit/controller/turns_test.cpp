// The turns without their thread, so that something can happen between a commit and the acting on it.
#include "controller/turn/turns.h"

#include <gtest/gtest.h>

#include <filesystem>

#include "wire/reply_taker.h"

namespace allot::controller {
namespace {

class TurnsTest : public testing::Test, public Outlets {
 protected:
  void SetUp() override {
    ASSERT_NE(::mkdtemp(folder.data()), nullptr);
    store = store::Store::open(folder + "/allot.db").value();
    const Site site{.name = "test",
                    .nodes = {{.name = "n1", .memory_mib = 1000}},
                    .partitions = {{"main", {"n1"}, {}, 1000}}};
    turns.emplace(DurableCore::open(*store, site, now).value(), *this, statistics);
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  void publish(ViewUpdate /*update*/) override {}
  void send(std::vector<Order> orders) override {
    for (const Order& order : orders) launches += std::holds_alternative<order::Launch>(order.body) ? 1 : 0;
  }
  void run(core::Errand /*errand*/) override {}
  void mail(std::vector<Letter> /*letters*/) override {}
  void shut_down() override {}

  const Instant now = wall_clock();
  std::string folder = testing::TempDir() + "allot-turns-XXXXXX";
  std::unique_ptr<store::Store> store;
  Statistics statistics{now};
  std::optional<Turns> turns;
  int launches = 0;
};

TEST_F(TurnsTest, ALaunchWaitsForTheNextHelloIfItsLinkWasLostDuringTheCommit) {
  const Input hello = Report{"n1", report::Hello{"boot"}};
  const Input silent = Report{"n1", report::Silent{}};
  const auto answer = std::make_shared<wire::ReplyTaker>([](const wire::Reply& /*reply*/) {});
  const wire::call::Submit submit{1, {.name = "job", .work_dir = "/"}, {"#!/bin/sh\n"}};
  turns->decide(now, {hello, OpenCall{{{UserId{1000}}, answer}, submit}});
  turns->expect(silent);
  turns->act();
  EXPECT_EQ(launches, 0);
  turns->decide(now, {silent, hello});
  turns->act();
  EXPECT_EQ(launches, 1);
}

}  // namespace
}  // namespace allot::controller
