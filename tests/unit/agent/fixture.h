// The agent with the real supervisor, and the test as its controller. That allows time limits and grace
// periods far shorter than any that a user can ask for.
#pragma once

#include <gtest/gtest.h>
#include <sys/socket.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <deque>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <thread>

#include "agent/agent.h"
#include "host/files.h"
#include "wire/connection.h"
#include "wire/session.h"

namespace allot::agent {

namespace session = wire::session;
using namespace std::chrono_literals;

inline constexpr Seconds kPatience{60};
inline constexpr RunId kRun{JobId{1}};

class Inbox final : public wire::ReportSink {
 public:
  void send(Report report) override {
    const std::lock_guard lock{mutex_};
    reports_.push_back(std::move(report));
    arrived_.notify_all();
  }

  // Skips reports of other kinds.
  template <class Body>
  Body await() {
    std::unique_lock lock{mutex_};
    while (arrived_.wait_for(lock, kPatience, [&] { return !reports_.empty(); })) {
      const Report report = std::move(reports_.front());
      reports_.pop_front();
      if (const auto* body = std::get_if<Body>(&report.body)) return *body;
    }
    throw std::runtime_error{"the report did not come"};
  }

 private:
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<Report> reports_;
};

class AgentTest : public testing::Test {
 public:
  AgentTest() {
    folder = ::mkdtemp(folder.data());
    request.work_dir = folder;
    request.files.output = "out";
    ::setenv("LD_LIBRARY_PATH", ALLOT_STAND_INS, 1);
    ::setenv("STAND_IN_GPUS", (folder + "/gpus").c_str(), 1);  // see tests/stand_ins/nvml.cpp
    start_agent();
  }

  ~AgentTest() override {
    if (launched_ && !ended_) {
      if (!agent) start_agent();
      order(order::Control{.stop = StopReason::cancelled, .kill_at_once = true});
      await_end();
    }
    agent.reset();
    std::filesystem::remove_all(folder);
  }

  report::Hello start_agent() {
    agent = Agent::start({folder + "/spool", ALLOT_SUPERVISOR, "/no/socket", {"n1"}}, inbox).value();
    return inbox.await<report::Hello>();
  }

  void order(decltype(Order::body) body) const { agent->send({{"n1", kRun, std::move(body)}}); }

  void launch(const std::string& script, order::Control control = {}, Seconds kill_wait = 1000s) {
    const auto submission = std::make_shared<Submission>(Submission{kRun.job, self, wall_clock(), request});
    const Job job{
        .id = kRun.job, .submission = submission, .run = allot::Run{wall_clock() - 1h, "main", placement}};
    const Payload payload{"#!/bin/bash\n" + script, {}, context};
    order(order::Launch{job, control, "test", kill_wait, std::make_shared<Payload>(payload), site_variables,
                        gpu_devices, upkeep});
    launched_ = true;
  }

  report::RunEnded await_end() {
    ended_ = true;
    return inbox.await<report::RunEnded>();
  }

  [[nodiscard]] std::string output() const { return host::read_small(folder + "/out"); }

  // All at once, for a reader that may come at any time.
  void write(const std::string& name, const std::string& text) const {
    std::ofstream{folder + "/new"} << text;
    std::filesystem::rename(folder + "/new", folder + '/' + name);
  }

  static void await(const std::function<bool()>& condition) {
    for (const auto deadline = wall_clock() + kPatience; !condition(); std::this_thread::sleep_for(5ms)) {
      if (wall_clock() > deadline) throw std::runtime_error{"waited in vain"};
    }
  }

  void await_output(const char* text) const {
    await([&] { return output().find(text) != std::string::npos; });
  }

  [[nodiscard]] wire::Connection attach(UserId user) const {
    std::array<int, 2> ends{};
    ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
    agent->attach({user}, {kRun, "n1"}, Fd{ends[0]});
    return wire::Connection{Fd{ends[1]}};
  }

  template <class Message>
  static Message next(wire::Connection& connection) {
    return std::get<Message>(connection.receive<session::FromSupervisor>(kPatience).value());
  }

  wire::Connection start_step(const std::string& script, std::uint32_t tasks = 1) const {
    auto srun = attach(self.user);
    next<session::Attached>(srun);
    const session::Task task{.output = {session::Route::Kind::relay},
                             .error = {session::Route::Kind::file, "out"}};
    const session::StartTasks start{StepId{0}, {"sh", "-c", script}, {tasks, task}, context,
                                    folder,    request.files.append};
    EXPECT_TRUE(srun.send(session::ToSupervisor{start}));
    return srun;
  }

  void grant_step() { order(order::GrantStep{{.run = kRun, .placement = placement}}); }

  const Identity self{UserId{::geteuid()}, GroupId{::getegid()}};
  Placement placement{{"n1", 1, IndexSet::range(0, 0), 500}};
  ProcessContext context{{"PATH=/usr/bin:/bin"}};
  std::string folder = "/tmp/allot-agent-test.XXXXXX";
  JobRequest request;
  std::vector<std::string> site_variables;
  std::vector<std::string> gpu_devices;
  NodeUpkeep upkeep;
  Inbox inbox;
  std::unique_ptr<Agent> agent;

 private:
  bool launched_ = false;
  bool ended_ = false;
};

}  // namespace allot::agent
