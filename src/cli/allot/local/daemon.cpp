#include "cli/allot/local/daemon.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <filesystem>

#include "base/os/links.h"
#include "base/text/strings.h"
#include "cli/common/client.h"
#include "cli/common/process.h"
#include "wire/unix_socket.h"

namespace allot::cli {
namespace {

// Root's users must be able to pass through, to a socket inside.
Result<> make_folders(const std::filesystem::path& folder) {
  const mode_t umask_before = ::umask(::geteuid() == 0 ? 022 : 077);
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  ::umask(umask_before);
  if (error)
    return fail(fmt::format("cannot make the state folder {}: {}", folder.string(), error.message()));
  return {};
}

// In the child. Whoever reads our output must not be kept waiting by a daemon that holds on to it.
void detach(int log, std::initializer_list<int> kept) {
  ::setsid();
  ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  ::dup2(log, STDOUT_FILENO);
  ::dup2(log, STDERR_FILENO);
  ::close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
  for (const int fd : kept) ::fcntl(fd, F_SETFD, 0);
  for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
  if (::chdir("/") != 0) ::_exit(1);
}

Result<wire::Connection> connect_to(const std::string& socket) {
  if (socket.empty()) return connect_to_cluster();
  auto connected = wire::connect_unix(socket);
  ALLOT_TRY(connected);
  const auto owner = wire::peer_identity(connected->get());
  ALLOT_TRY(owner);
  if (::geteuid() != 0 && owner->user != UserId::root && owner->user != UserId{::geteuid()}) {
    return fail(fmt::format("{} belongs to another user (uid {})", socket, number(owner->user)));
  }
  return wire::Connection{std::move(*connected)};
}

Result<std::vector<std::string>> command_for(const char* program, const wire::Places& places,
                                             const Claim& claim) {
  const auto bin = bin_folder();
  ALLOT_TRY(bin);
  std::vector<std::string> command{std::filesystem::path(*bin).parent_path() / "libexec/allot" / program,
                                   "--state", places.state_dir, "--socket", places.socket};
  if (!places.link.empty()) command.insert(command.end(), {"--link", places.link});
  if (claim.nodes) command.insert(command.end(), {"--nodes", std::to_string(*claim.nodes)});
  if (claim.cpus) command.insert(command.end(), {"--cpus", std::to_string(*claim.cpus)});
  if (claim.memory_mib) command.insert(command.end(), {"--memory-mib", std::to_string(*claim.memory_mib)});
  if (!claim.site_file.empty()) command.insert(command.end(), {"--site", claim.site_file});
  return command;
}

// Readable once the process at the other end has ended. Empty if it is in a process namespace that we cannot
// see.
Fd watch_peer(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return {};
  return Fd{static_cast<int>(::syscall(SYS_pidfd_open, peer.pid, 0))};
}

Result<pid_t> start(std::vector<std::string> command, const std::string& state_dir, const Fd& lifeline) {
  const auto log = open_log(state_dir);
  ALLOT_TRY(log);
  auto ready = make_pipe();
  ALLOT_TRY(ready);
  command.insert(command.end(), {"--ready-fd", std::to_string(ready->write_end.get())});
  if (lifeline) command.insert(command.end(), {"--lifeline-fd", std::to_string(lifeline.get())});

  auto daemon = spawn(command, [&] { detach(log->get(), {ready->write_end.get(), lifeline.get()}); });
  ALLOT_TRY(daemon);
  ready->write_end.reset();
  const auto answer = read_all(ready->read_end.get(), 1 << 16);
  if (answer && *answer == "ready\n") return daemon;
  const ExitStatus exit = reap(*daemon);
  if (answer && !answer->empty()) return fail(std::string(trim(*answer)));
  return fail(fmt::format("the daemon ended with status {} before it was ready; its log is {}",
                          exit.shell_status(), log_path(state_dir)));
}

}  // namespace

Result<std::string> bin_folder() {
  auto folder = own_program_folder();
  if (!folder) return fail("cannot tell where allot is installed: " + folder.error().message);
  return folder;
}

Result<wire::Places> places_for(const std::string& state_dir) {
  if (state_dir.empty()) return wire::own_places();
  std::error_code error;
  auto folder = std::filesystem::absolute(state_dir, error);
  if (!error) folder = std::filesystem::weakly_canonical(folder, error);
  if (error) return fail(state_dir + ": " + error.message());
  if (!folder.has_filename()) folder = folder.parent_path();
  return wire::Places{folder, folder / wire::kSocketName};
}

std::string log_path(const std::string& state_dir) { return state_dir + "/allotd.log"; }

Result<Fd> open_log(const std::string& state_dir) {
  ALLOT_TRY(make_folders(state_dir));
  // The daemon would refuse it too, but only after its owner had chosen where the log goes.
  if (struct stat folder{}; ::stat(state_dir.c_str(), &folder) == 0 && folder.st_uid != ::geteuid())
    return fail(state_dir + " belongs to another user; choose a folder of your own with --state");
  const std::string path = log_path(state_dir);
  Fd log{::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600)};
  if (!log) return fail_errno(path);
  return log;
}

bool is_member(const std::string& state_dir) {
  return ::access((state_dir + '/' + wire::kHostFolder + "/membership").c_str(), F_OK) == 0;
}

Result<std::vector<std::string>> daemon_command(const wire::Places& places, const Claim& claim) {
  return command_for(is_member(places.state_dir) ? "allot-hostd" : "allotd", places, claim);
}

Result<> run_setup(const wire::Places& places, const Claim& claim, const std::vector<std::string>& options) {
  auto command = command_for("allot-hostd", places, claim);
  ALLOT_TRY(command);
  command->insert(command->end(), options.begin(), options.end());
  return start(std::move(*command), places.state_dir, {}).map([](pid_t child) { reap(child); });
}

Result<pid_t> start_daemon(const wire::Places& places, const Claim& claim, const Fd& lifeline) {
  auto command = daemon_command(places, claim);
  ALLOT_TRY(command);
  return start(std::move(*command), places.state_dir, lifeline);
}

Result<> cancel_jobs_left_at(const wire::Places& places) {
  auto command = daemon_command(places, {});
  ALLOT_TRY(command);
  command->insert(command->end(), {"--only", "cancel-jobs"});
  const auto daemon = start(std::move(*command), places.state_dir, {});
  ALLOT_TRY(daemon);
  if (reap(*daemon).ok()) return {};
  return fail("the jobs could not all be cancelled; see " + log_path(places.state_dir));
}

Result<std::optional<RunningDaemon>> RunningDaemon::find(const std::string& socket) {
  auto connection = connect_to(socket);
  const auto nobody_listens = [&] {
    const int code = connection ? 0 : connection.error().system_code;
    return code == ENOENT || code == ECONNREFUSED;
  };
  if (nobody_listens()) return std::optional<RunningDaemon>{};
  ALLOT_TRY(connection);
  // A daemon of one machine refuses this, and one from before there were others then closes the connection.
  auto host = RunningDaemon{std::move(*connection)}.ask<wire::HostState>(wire::call::QueryHost{});
  connection = connect_to(socket);
  if (nobody_listens()) return std::optional<RunningDaemon>{};  // it was dying
  ALLOT_TRY(connection);
  RunningDaemon daemon{std::move(*connection)};
  if (host) daemon.host_ = std::move(*host);
  if (!daemon.reaches_controller()) return std::optional{std::move(daemon)};
  auto state = daemon.ask<wire::ClusterState>(wire::call::QueryCluster{});
  if (!daemon.host_) ALLOT_TRY(state);
  if (state) daemon.state_ = std::move(*state);
  if (!state) daemon.host_->link_trouble = state.error().message;
  if (daemon.host_) daemon.state_.daemon = daemon.host_->daemon;
  return std::optional{std::move(daemon)};
}

Result<wire::Reply> RunningDaemon::exchange(wire::Call call, std::optional<Millis> patience) {
  // A daemon that refuses a caller may close before it has read the request, so its answer counts for more.
  const auto sent = connection_.send(wire::Request{.call = std::move(call)});
  auto reply = connection_.receive<wire::Reply>(patience);
  if (!reply) return fail("the daemon did not answer: " + (sent ? reply.error() : sent.error()).message);
  if (const auto* away = std::get_if<wire::ControllerAway>(&*reply))
    return fail("cannot reach " + printable(away->why));
  const auto* refusal = std::get_if<Refusal>(&*reply);
  if (refusal == nullptr) return reply;
  const Rejection& rejection = refusal->rejections.front();
  if (rejection.cause == Cause::access_denied) return fail("only the cluster's owner or root may do that");
  return fail("the cluster refused: " + printable(rejection.subject));
}

Result<> RunningDaemon::stop(bool cancel_jobs) {
  const Fd process = watch_peer(connection_.fd());
  ALLOT_TRY(ask<wire::Done>(wire::call::Shutdown{cancel_jobs}, std::nullopt));
  pollfd end{process ? process.get() : connection_.fd(), POLLIN, 0};
  while (::poll(&end, 1, -1) < 0 && errno == EINTR) {
  }
  return {};
}

}  // namespace allot::cli
