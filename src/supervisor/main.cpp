// allot-supervisor: looks after one run on one node, whether or not the daemon is there. host/supervision.h
// says how it is started.
#include <fcntl.h>
#include <malloc.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "base/overloaded.h"
#include "model/hosts/rules.h"
#include "supervisor/agent_link.h"
#include "supervisor/client.h"
#include "supervisor/gpu/sampler.h"
#include "supervisor/logins/login_door.h"
#include "supervisor/nursery.h"
#include "supervisor/tethers.h"
#include "supervisor/track/children.h"

namespace allot::supervisor {
namespace {

Result<host::Assignment> read_assignment(const Fd& file) {
  const auto bytes = read_all(file.get(), wire::kMaxReplyBytes);
  ALLOT_TRY(bytes);
  wire::FrameReader reader{wire::kMaxReplyBytes};
  reader.feed(*bytes);
  auto assignment = reader.next<host::Assignment>();
  ALLOT_TRY(assignment);
  if (!*assignment) return fail("the assignment is incomplete");
  return std::move(**assignment);
}

// What every supervisor inherits. The agent has blocked all signals, and given /dev/null as the input.
Result<> prepare_nursery() {
  ::unsetenv("SLURM_TIME_FORMAT");
  return ::chdir("/") == 0 ? Result<>{} : fail_errno("/");
}

// The signals that matter are read from the descriptor that this gives.
Result<Fd> prepare_supervisor() {
  std::signal(SIGCHLD, SIG_DFL);  // the nursery ignores it, and we would never see an exit status
  if (::prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) return fail_errno("cannot become a subreaper");
  sigset_t signals;
  ::sigemptyset(&signals);
  ::sigaddset(&signals, SIGCHLD);
  ::sigaddset(&signals, SIGTERM);
  Fd queue{::signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK)};
  if (!queue) return fail_errno("signalfd");
  return queue;
}

class Supervisor {
 public:
  Supervisor(host::EventLoop& loop, const host::Assignment& assignment, Inheritance inheritance, Fd signals,
             Fd gpu_sampler)
      : loop_(loop),
        folder_(std::move(inheritance.folder)),
        signals_(std::move(signals)),
        signal_watch_(loop, signals_.get(), EPOLLIN, [this] { take_signals(); }),
        agent_(loop, folder_, std::move(inheritance.listener), std::bind_front(&Supervisor::obey, this)),
        run_(loop, assignment, std::move(gpu_sampler), std::bind_front(&AgentLink::report, &agent_)) {
    if (assignment.rules && assignment.rules->rules.ssh) admit_logins();
  }

  // Returns when the run is over, its end is saved, and every srun has its output.
  void serve() {
    run_.begin(folder_);
    while (true) {
      run_.settle();
      clients_.remove_if([](Client& client) { return client.settle(); });
      tethers_.settle(run_.over());
      if (run_.over() && clients_.empty() && tethers_.empty() && !agent_.has_unsaved()) return;
      loop_.turn();
    }
  }

  [[nodiscard]] bool went_well() const { return run_.went_well(); }

 private:
  void take_signals() {
    for (signalfd_siginfo signal{}; ::read(signals_.get(), &signal, sizeof signal) > 0;) {
      if (signal.ssi_signo == SIGTERM) run_.evict();
    }
    run_.reap_children();
  }

  void admit_logins() {
    if (!login_door_) login_door_.emplace(loop_, folder_, run_);
  }

  void obey(host::Instruction instruction, Fd connection) {
    const auto adopt = [&](host::Adopt& adopting) {
      if (!can_spare(connection)) return;
      if (adopting.tether) connection = tethers_.take_leg(*adopting.tether, std::move(connection));
      if (connection) clients_.emplace_back(loop_, run_, std::move(connection), held_by_clients_);
    };
    std::visit(Overloaded{adopt, [&](order::Control& control) { run_.control(control); },
                          [&](order::GrantStep& grant) { run_.grant(std::move(grant.step)); },
                          [&](change::Signal& signal) { run_.signal(signal); },
                          [&](host::AdmitLogins& /*admit*/) { admit_logins(); }},
               instruction);
  }

  host::EventLoop& loop_;
  host::RunFolder folder_;
  Fd signals_;
  host::Watch signal_watch_;
  AgentLink agent_;
  RunningJob run_;
  Tethers tethers_{loop_};
  std::size_t held_by_clients_ = 0;
  std::list<Client> clients_;
  std::optional<LoginDoor> login_door_;
};

// A job's first process is a copy of its supervisor, whose memory would count towards the job's peak.
bool has_grown() {
  constexpr std::size_t kMostHeapBytes = 1 << 20;
  return ::mallinfo2().arena > kMostHeapBytes;
}

// Whether the run went well, and so has left this process as it found it.
Result<bool> supervise(Inheritance inheritance) {
  const auto assignment = read_assignment(inheritance.assignment);
  ALLOT_TRY(assignment);
  inheritance.assignment.reset();
  ::prctl(PR_SET_CHILD_SUBREAPER, 0);  // a spare still is one
  Fd gpu_sampler = start_gpu_sampler(*assignment);
  auto signals = prepare_supervisor();
  ALLOT_TRY(signals);
  auto loop = host::EventLoop::make();
  ALLOT_TRY(loop);
  Supervisor supervisor{*loop, *assignment, std::move(inheritance), std::move(*signals),
                        std::move(gpu_sampler)};
  supervisor.serve();
  return supervisor.went_well();
}

Result<> run(char* argument) {
  ALLOT_TRY(prepare_nursery());
  Nursery nursery{argument};
  for (auto next = nursery.serve(Fd{host::kNurseryFd}); next; next = nursery.await_next_run()) {
    const auto went_well = supervise(std::move(*next));
    ALLOT_TRY(went_well);
    if (!*went_well || has_children() || has_grown()) break;
  }
  return {};
}

}  // namespace
}  // namespace allot::supervisor

int main(int count, char** arguments) {
  if (count != 2 || ::fcntl(allot::host::kNurseryFd, F_GETFD) < 0) {
    std::fputs("allot-supervisor: only allot's daemon starts this program\n", stderr);
    return 2;
  }
  const auto done = allot::supervisor::run(arguments[1]);
  if (!done) std::fprintf(stderr, "allot-supervisor: %s: %s\n", arguments[1], done.error().message.c_str());
  return done ? 0 : 1;
}
