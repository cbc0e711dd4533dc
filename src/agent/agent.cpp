#include "agent/agent.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "agent/activity/meter.h"
#include "agent/cgroup_root.h"
#include "agent/hardware.h"
#include "agent/keeper.h"
#include "base/overloaded.h"

namespace allot::agent {
namespace {

Result<host::CgroupPlace> choose_containment(const host::Spool& spool, pid_t nursery, bool confine_cpus) {
  if (const char* forced = std::getenv("ALLOT_CONTAINMENT"); forced != nullptr && *forced != '\0') {
    if (std::string_view{forced} == "polling") return host::CgroupPlace{};
    return fail("ALLOT_CONTAINMENT can only be \"polling\"; unset it to use cgroups");
  }
  // The name is the same after a restart, and no other cluster on the machine has it.
  struct stat folder{};
  if (::stat(spool.path().c_str(), &folder) != 0) return fail_errno(spool.path());
  auto root =
      make_cgroup_root(nursery, fmt::format("allot.{:x}.{:x}", folder.st_dev, folder.st_ino), confine_cpus);
  if (root) return root;
  spdlog::info("jobs get no cgroups, and their memory is polled: {}", root.error().message);
  return host::CgroupPlace{};
}

Result<Ground> survey(Settings settings) {
  auto spool = host::Spool::open(settings.spool_dir);
  ALLOT_TRY(spool);
  Fd log{::open(spool->log().c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600)};
  if (!log) return fail_errno(spool->log());
  const char* cgroup = std::getenv("ALLOT_JOBS_CGROUP");
  Nursery nursery{settings.supervisor_program, spool->path(), std::move(log),
                  cgroup != nullptr ? cgroup : ""};
  ALLOT_TRY(nursery.start());
  std::vector<std::uint32_t> os_cpus;
  if (settings.real_hardware) {
    ALLOT_TRY(usable_threads());
    for (const HardwareThread& thread : *usable_threads()) os_cpus.push_back(thread.os_index);
  }
  auto root = choose_containment(*spool, nursery.pid(), settings.real_hardware);
  ALLOT_TRY(root);
  return Ground{std::move(settings), std::move(*spool), std::move(nursery), std::move(*root),
                std::move(os_cpus)};
}

class ThreadedAgent final : public Agent {
 public:
  ThreadedAgent(host::EventLoop loop, Fd doorbell, Ground ground, wire::ReportSink& controller)
      : containment_(ground.cgroup_root.kind),
        loop_(std::move(loop)),
        doorbell_(std::move(doorbell)),
        watch_(loop_, doorbell_.get(), EPOLLIN, [this] { read_mail(); }),
        keeper_(loop_, std::move(ground), controller),
        meter_([this] { return keeper_.may_use_gpus(); }) {}

  ~ThreadedAgent() override {
    if (!thread_.joinable()) return;
    post(Quit{});
    thread_.join();
  }

  Result<> begin() {
    ALLOT_TRY(keeper_.recover());
    thread_ = std::thread{[this] {
      sigset_t all;
      ::sigfillset(&all);
      ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
      while (!quitting_) loop_.turn();
    }};
    return {};
  }

  void send(std::vector<Order> orders) override { post(std::move(orders)); }

  void attach(Identity caller, wire::call::Attach request, Fd connection) override {
    post(Visitor{caller.user, {std::move(request.node), request.run}, std::move(connection)});
  }

  void attach_leg(UserId caller, wire::call::Attach request, std::uint64_t tether, Fd leg) override {
    post(Visitor{caller, {std::move(request.node), request.run}, std::move(leg), tether});
  }

  void describe(std::vector<wire::NodeState>& nodes) override {
    auto vitals = read_host_vitals();
    if (vitals) vitals->activity = meter_.latest();
    for (wire::NodeState& node : nodes) node.host = vitals;
  }

  [[nodiscard]] wire::Containment containment() const override { return containment_; }
  void describe_host(wire::HostState& state) const override { keeper_.describe(state); }

 private:
  struct Quit {};
  using Letter = std::variant<std::vector<Order>, Visitor, Quit>;

  void post(Letter letter) {
    {
      const std::lock_guard lock{mutex_};
      mail_.push_back(std::move(letter));
    }
    ::eventfd_write(doorbell_.get(), 1);
  }

  void read_mail() {
    eventfd_t rings = 0;
    ::eventfd_read(doorbell_.get(), &rings);
    std::vector<Letter> letters;
    {
      const std::lock_guard lock{mutex_};
      letters.swap(mail_);
    }
    const Overloaded read{[&](std::vector<Order>& orders) { keeper_.obey(std::move(orders)); },
                          [&](Visitor& visitor) { keeper_.admit(std::move(visitor)); },
                          [&](Quit& /*quit*/) { quitting_ = true; }};
    for (Letter& letter : letters) std::visit(read, letter);
  }

  const wire::Containment containment_;
  host::EventLoop loop_;
  Fd doorbell_;
  host::Watch watch_;
  Keeper keeper_;
  Meter meter_;
  bool quitting_ = false;
  std::mutex mutex_;  // guards mail_; all else belongs to the thread once it runs
  std::vector<Letter> mail_;
  std::thread thread_;
};

}  // namespace

Result<std::unique_ptr<Agent>> Agent::start(Settings settings, wire::ReportSink& controller) {
  auto loop = host::EventLoop::make();
  ALLOT_TRY(loop);
  Fd doorbell{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  if (!doorbell) return fail_errno("eventfd");
  auto ground = survey(std::move(settings));
  ALLOT_TRY(ground);
  auto agent =
      std::make_unique<ThreadedAgent>(std::move(*loop), std::move(doorbell), std::move(*ground), controller);
  ALLOT_TRY(agent->begin());
  return agent;
}

}  // namespace allot::agent
