// allot-supervisor: looks after one run on one node, whether or not the daemon is there. The agent starts it;
// host/supervision.h says how.
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "base/overloaded.h"
#include "supervisor/agent_link.h"
#include "supervisor/client.h"

namespace allot::supervisor {
namespace {

Result<host::Assignment> read_assignment() {
  const Fd file{host::kAssignmentFd};
  const auto bytes = read_all(file.get(), wire::kMaxReplyBytes);
  ALLOT_TRY(bytes);
  wire::FrameReader reader{wire::kMaxReplyBytes};
  reader.feed(*bytes);
  auto assignment = reader.next<host::Assignment>();
  ALLOT_TRY(assignment);
  if (!*assignment) return fail("the assignment is incomplete");
  return std::move(**assignment);
}

// All signals are blocked. Those that matter are read from the descriptor that this gives.
Result<Fd> prepare_process() {
  sigset_t signals;
  ::sigfillset(&signals);
  ::sigprocmask(SIG_SETMASK, &signals, nullptr);
  std::signal(SIGCHLD, SIG_DFL);  // if the daemon ignores it, we would never see an exit status
  ::unsetenv("SLURM_TIME_FORMAT");
  // Children take their empty streams from this one.
  const Fd null_device{::open("/dev/null", O_RDWR | O_CLOEXEC)};
  if (::dup2(null_device.get(), STDIN_FILENO) < 0) return fail_errno("/dev/null");
  if (::chdir("/") != 0 || ::prctl(PR_SET_CHILD_SUBREAPER, 1) != 0)
    return fail_errno("cannot become a subreaper");

  ::sigemptyset(&signals);
  ::sigaddset(&signals, SIGCHLD);
  ::sigaddset(&signals, SIGTERM);
  Fd queue{::signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK)};
  if (!queue) return fail_errno("signalfd");
  return queue;
}

class Supervisor {
 public:
  Supervisor(host::EventLoop& loop, const host::Assignment& assignment, host::RunFolder folder, Fd signals)
      : loop_(loop),
        folder_(std::move(folder)),
        signals_(std::move(signals)),
        signal_watch_(loop, signals_.get(), EPOLLIN, [this] { take_signals(); }),
        agent_(loop, folder_, Fd{host::kListenerFd}, std::bind_front(&Supervisor::obey, this)),
        run_(loop, assignment, std::bind_front(&AgentLink::report, &agent_)) {}

  // Returns when the run is over and every srun has its output.
  void serve() {
    run_.begin(folder_);
    while (true) {
      run_.settle();
      clients_.remove_if([](Client& client) { return client.settle(); });
      if (run_.over() && clients_.empty()) return;
      loop_.turn();
    }
  }

 private:
  void take_signals() {
    for (signalfd_siginfo signal{}; ::read(signals_.get(), &signal, sizeof signal) > 0;) {
      if (signal.ssi_signo == SIGTERM) run_.evict();
    }
    run_.reap_children();
  }

  void obey(host::Instruction instruction, Fd connection) {
    const auto adopt = [&](host::Adopt& /*adopt*/) {
      if (can_spare(connection)) clients_.emplace_back(loop_, run_, std::move(connection));
    };
    std::visit(Overloaded{adopt, [&](order::Control& control) { run_.control(control); },
                          [&](order::GrantStep& grant) { run_.grant(std::move(grant.step)); },
                          [&](change::Signal& signal) { run_.signal(signal); }},
               instruction);
  }

  host::EventLoop& loop_;
  host::RunFolder folder_;
  Fd signals_;
  host::Watch signal_watch_;
  AgentLink agent_;
  RunningJob run_;
  std::list<Client> clients_;
};

Result<> supervise(const char* folder) {
  const auto assignment = read_assignment();
  ALLOT_TRY(assignment);
  auto signals = prepare_process();
  ALLOT_TRY(signals);
  auto loop = host::EventLoop::make();
  ALLOT_TRY(loop);
  Supervisor{*loop, *assignment, host::RunFolder{folder}, std::move(*signals)}.serve();
  return {};
}

}  // namespace
}  // namespace allot::supervisor

int main(int count, char** arguments) {
  if (count != 2 || ::fcntl(allot::host::kListenerFd, F_GETFD) < 0) {
    std::fputs("allot-supervisor: only allot's daemon starts this program\n", stderr);
    return 2;
  }
  const auto done = allot::supervisor::supervise(arguments[1]);
  if (!done) std::fprintf(stderr, "allot-supervisor: %s: %s\n", arguments[1], done.error().message.c_str());
  return done ? 0 : 1;
}
