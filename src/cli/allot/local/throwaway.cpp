// `allot up -- COMMAND`: a cluster that lasts as long as one command.
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "cli/allot/local/daemon.h"
#include "cli/common/console.h"
#include "cli/common/process.h"
#include "cli/common/search_path.h"

namespace allot::cli {
namespace {

// The daemon clears up when its lifeline closes, which the kernel sees to however this process ends.
class ThrowawayCluster {
 public:
  ThrowawayCluster() = default;
  ThrowawayCluster(const ThrowawayCluster&) = delete;
  ThrowawayCluster& operator=(const ThrowawayCluster&) = delete;
  ~ThrowawayCluster();

  [[nodiscard]] Result<> start(const Claim& claim);
  [[nodiscard]] const std::string& socket() const { return places_.socket; }
  [[nodiscard]] pid_t daemon() const { return daemon_; }

 private:
  [[nodiscard]] Result<> make_folder();
  [[nodiscard]] Result<> start_on_lifeline(const Claim& claim);
  void cut_lifeline();

  wire::Places places_;
  Fd lifeline_;
  pid_t daemon_ = 0;
};

Result<> ThrowawayCluster::start(const Claim& claim) {
  ALLOT_TRY(make_folder());
  return start_on_lifeline(claim);
}

Result<> ThrowawayCluster::make_folder() {
  const char* chosen = std::getenv("TMPDIR");
  const std::string parent = chosen != nullptr && *chosen == '/' ? chosen : "/tmp";
  std::string folder = parent + "/allot-XXXXXX";
  if (::mkdtemp(folder.data()) == nullptr) return fail_errno("cannot make a folder in " + parent);
  places_ = {folder, folder + '/' + wire::kSocketName};
  if (::geteuid() == 0 && ::chmod(folder.c_str(), 0711) != 0) return fail_errno(folder);
  return {};
}

Result<> ThrowawayCluster::start_on_lifeline(const Claim& claim) {
  auto pipe = make_pipe();
  ALLOT_TRY(pipe);
  const auto daemon = start_daemon(places_, claim, pipe->read_end);
  ALLOT_TRY(daemon);
  lifeline_ = std::move(pipe->write_end);
  daemon_ = *daemon;
  return {};
}

void ThrowawayCluster::cut_lifeline() {
  lifeline_.reset();
  ::kill(daemon_, SIGCONT);
  reap(daemon_);
}

ThrowawayCluster::~ThrowawayCluster() {
  if (places_.state_dir.empty()) return;
  std::error_code error;
  if (lifeline_) {
    cut_lifeline();
    // The folder is still there if the command killed or replaced the daemon. Only a daemon can end the jobs.
    if (std::filesystem::exists(places_.state_dir, error)) {
      if (auto other = RunningDaemon::find(places_.socket); other && *other)
        std::ignore = (*other)->stop(true);
      if (start_on_lifeline({})) cut_lifeline();
    }
  }
  std::filesystem::remove_all(places_.state_dir, error);
  if (error) print_error("cannot remove " + places_.state_dir + ": " + error.message());
}

// Otherwise the command's srun would ask the new cluster for a step of a job that it has never heard of.
void forget_enclosing_job() {
  if (std::getenv("SLURM_JOB_ID") == nullptr && std::getenv("SLURM_JOBID") == nullptr) return;
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name = std::string_view(*entry).substr(0, std::string_view(*entry).find('='));
    const bool of_job = name.starts_with("SLURM_") || name.starts_with("SLURMD_");
    if (of_job && name != "SLURM_TIME_FORMAT") names.emplace_back(name);
  }
  for (const std::string& name : names) ::unsetenv(name.c_str());
}

void point_environment_at(const ThrowawayCluster& cluster, const std::string& bin) {
  put_first_on_path(bin);
  ::setenv(wire::kSocketVariable, cluster.socket().c_str(), 1);
  ::setenv("ALLOT_DAEMON_PID", std::to_string(cluster.daemon()).c_str(), 1);
}

// The command shares our process group, so it has had what the terminal sent; but a hang-up may come to us
// alone.
ExitStatus follow(pid_t command, SignalQueue& signals) {
  while (true) {
    const signalfd_siginfo signal = signals.await();
    const auto number = static_cast<int>(signal.ssi_signo);
    if (number != SIGCHLD) {
      if (sent_by_process(signal) || number == SIGHUP) ::kill(command, number);
    } else if (int status = 0; ::waitpid(command, &status, WNOHANG) == command) {
      return exit_status_of(status);
    }
  }
}

}  // namespace

Result<int> up_for_command(const std::vector<std::string>& command, const Claim& claim) {
  const auto bin = bin_folder();
  ALLOT_TRY(bin);
  forget_enclosing_job();
  SignalQueue signals{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
  ThrowawayCluster cluster;
  ALLOT_TRY(cluster.start(claim));
  if (const auto early = signals.take()) return 128 + static_cast<int>(early->ssi_signo);

  point_environment_at(cluster, *bin);
  const auto child = spawn(command, [] { ::prctl(PR_SET_PDEATHSIG, SIGKILL); });
  if (child) return follow(*child, signals).shell_status();
  print_error(child.error().message);
  return child.error().system_code == ENOENT ? 127 : 126;
}

}  // namespace allot::cli
