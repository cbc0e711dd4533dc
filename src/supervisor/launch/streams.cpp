#include "supervisor/launch/streams.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

namespace allot::supervisor {
namespace {

using Kind = session::Route::Kind;

void make_folders_of(const std::string& path) {
  for (auto slash = path.find('/', 1); slash != path.npos; slash = path.find('/', slash + 1)) {
    if (::mkdir(path.substr(0, slash).c_str(), 0777) != 0 && errno != EEXIST) return;
  }
  errno = 0;
}

int find_in(const std::map<std::string, Fd>& files, const session::Route& route) {
  const auto file = route.kind == Kind::file ? files.find(route.path) : files.end();
  return file == files.end() ? -1 : file->second.get();
}

struct Ends {
  Fd task;
  Fd supervisor;
};

Result<Ends> make_pipe(int stream) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return fail_errno("cannot make a pipe for a task");
  if (stream == STDIN_FILENO) return Ends{Fd{ends[0]}, Fd{ends[1]}};
  return Ends{Fd{ends[1]}, Fd{ends[0]}};
}

Result<Ends> make_terminal() {
  constexpr int kFlags = O_RDWR | O_NOCTTY | O_CLOEXEC;
  Fd master{::posix_openpt(kFlags)};
  Fd slave{master && ::unlockpt(master.get()) == 0 ? ::ioctl(master.get(), TIOCGPTPEER, kFlags) : -1};
  if (!slave) return fail_errno("cannot open a terminal for the task");
  return Ends{std::move(slave), std::move(master)};
}

// Terminals can run out, and a pipe still carries all the output.
Result<Ends> make_unbuffered_output() {
  auto ends = make_terminal();
  termios mode{};
  if (!ends || ::tcgetattr(ends->task.get(), &mode) != 0) return make_pipe(STDOUT_FILENO);
  ::cfmakeraw(&mode);
  ::tcsetattr(ends->task.get(), TCSANOW, &mode);
  return ends;
}

Result<std::array<Fd, 3>> connect_terminal(session::Resize size) {
  auto ends = make_terminal();
  ALLOT_TRY(ends);
  const winsize window{size.rows, size.columns, 0, 0};
  ::ioctl(ends->supervisor.get(), TIOCSWINSZ, &window);
  if (::setsid() < 0 || ::ioctl(ends->task.get(), TIOCSCTTY, 0) != 0) {
    return fail_errno("cannot give the task its terminal");
  }
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::dup2(ends->task.get(), stream);
  Fd input{::fcntl(ends->supervisor.get(), F_DUPFD_CLOEXEC, 0)};
  return std::array{std::move(input), std::move(ends->supervisor), Fd{}};
}

}  // namespace

Result<> StepFiles::open_output(const session::Route& route, Folders folders) {
  if (route.kind != Kind::file || outputs_.contains(route.path)) return {};
  // Always O_APPEND, so that steps, nodes and the script can share a file without overwriting each other.
  const int flags = O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY | O_CLOEXEC | (append_ ? 0 : O_TRUNC);
  Fd file{::open(route.path.c_str(), flags, 0666)};
  if (!file && errno == ENOENT && folders == Folders::create) {
    make_folders_of(route.path);
    if (errno == 0) file.reset(::open(route.path.c_str(), flags, 0666));
  }
  if (!file) return fail_errno("cannot open the output file " + route.path);
  outputs_.emplace(route.path, std::move(file));
  return {};
}

Result<> StepFiles::open_input(const session::Route& route) {
  if (route.kind != Kind::file || inputs_.contains(route.path)) return {};
  Fd file{::open(route.path.c_str(), O_RDONLY | O_NOCTTY | O_CLOEXEC)};
  if (!file) return fail_errno("cannot open the input file " + route.path);
  inputs_.emplace(route.path, std::move(file));
  return {};
}

int StepFiles::output(const session::Route& route) const { return find_in(outputs_, route); }

int StepFiles::input(const session::Route& route) const { return find_in(inputs_, route); }

Result<std::array<Fd, 3>> connect_streams(const session::StartTasks& start, const session::Task& task,
                                          const StepFiles& files) {
  if (start.terminal && task.rank == 0) return connect_terminal(*start.terminal);
  ::setpgid(0, 0);
  std::array<Fd, 3> relayed;
  const std::array routes{&task.input, &task.output, &task.error};
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    const session::Route& route = *routes[stream];
    if (route.kind == Kind::file)
      ::dup2(stream == STDIN_FILENO ? files.input(route) : files.output(route), stream);
    if (route.kind != Kind::relay) continue;
    auto ends = start.unbuffered && stream == STDOUT_FILENO ? make_unbuffered_output() : make_pipe(stream);
    ALLOT_TRY(ends);
    ::dup2(ends->task.get(), stream);
    relayed[stream] = std::move(ends->supervisor);
  }
  return relayed;
}

}  // namespace allot::supervisor
