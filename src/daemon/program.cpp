#include "daemon/program.h"

#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "base/os/exhaustion.h"
#include "base/text/strings.h"
#include "daemon/log.h"

namespace allot::daemon {
namespace {

constexpr int kKeptFreeBytes = 512 << 10;

struct Arguments {
  Settings settings;
  Fd ready;  // gets "ready\n", or why the daemon could not start
};

Result<> adopt(Fd& owner, std::uint32_t descriptor) {
  owner.reset(static_cast<int>(descriptor));
  if (::fcntl(owner.get(), F_SETFD, FD_CLOEXEC) != 0)
    return fail_errno("descriptor " + std::to_string(descriptor));
  return {};
}

Result<> read_option(std::string_view name, std::string_view value, Arguments& arguments) {
  Settings& settings = arguments.settings;
  const std::uint32_t count = parse_u32(value).value_or(0);
  if (name == "--state" && value.starts_with('/')) {
    settings.state_dir = value;
  } else if (name == "--socket" && value.starts_with('/')) {
    settings.socket = value;
  } else if (name == "--link" && value.starts_with('/')) {
    settings.link = value;
  } else if (name == "--site" && value.starts_with('/')) {
    settings.site_file = value;
  } else if (name == "--only" && value == "cancel-jobs") {
    settings.only_cancel_jobs = true;
  } else if (name == "--nodes" && count > 0) {
    settings.hardware.nodes = count;
  } else if (name == "--cpus" && count > 0) {
    settings.hardware.cpus = count;
  } else if (name == "--memory-mib" && parse_u64(value) > 0) {
    settings.hardware.memory_mib = parse_u64(value);
  } else if (name == "--ready-fd" && count > 0) {
    return adopt(arguments.ready, count);
  } else if (name == "--lifeline-fd" && count > 0) {
    return adopt(settings.lifeline, count);
  } else {
    return fail("bad option " + printable(name) + "; start the daemon with `allot up --foreground`");
  }
  return {};
}

Result<> read_arguments(int argc, char** argv, const Program& program, Arguments& arguments) {
  for (int index = 1; index < argc; index += 2) {
    const std::string_view value = index + 1 < argc ? argv[index + 1] : "";
    if (!program.take_option || !program.take_option(argv[index], value))
      ALLOT_TRY(read_option(argv[index], value, arguments));
  }
  Settings& settings = arguments.settings;
  if (settings.state_dir.empty() || settings.socket.empty()) return fail("start the daemon with `allot up`");
  std::error_code error;
  settings.supervisor_program =
      std::filesystem::read_symlink("/proc/self/exe", error).parent_path() / "allot-supervisor";
  if (::access(settings.supervisor_program.c_str(), X_OK) != 0)
    return fail_errno(settings.supervisor_program);
  return {};
}

void prepare_process() {
  explain_exhaustion("allotd");
  log_to_stderr();
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);  // a child's id stays ours until we have waited for it
  // A file that reaches the size limit is then a failed commit, like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  // Left to itself, glibc raises both after one large answer, and each thread then keeps what it has freed.
  ::mallopt(M_MMAP_THRESHOLD, kKeptFreeBytes);
  ::mallopt(M_TRIM_THRESHOLD, kKeptFreeBytes);
}

}  // namespace

int run_program(int argc, char** argv, const Program& program) {
  prepare_process();
  Arguments arguments;
  const auto tell = [&](std::string_view line) {
    if (arguments.ready) std::ignore = write_all(arguments.ready.get(), line);
    arguments.ready.reset();
  };
  auto outcome = read_arguments(argc, argv, program, arguments);
  if (outcome) outcome = program.run(std::move(arguments.settings), [&] { tell("ready\n"); });
  if (outcome) return 0;
  log_failure(outcome.error());
  tell(outcome.error().message + '\n');
  return 1;
}

}  // namespace allot::daemon
