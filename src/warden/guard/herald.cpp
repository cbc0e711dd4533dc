#include "warden/guard/herald.h"

#include <fcntl.h>
#include <linux/major.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/os/fd.h"
#include "base/text/strings.h"

namespace allot::warden::guard {
namespace {

constexpr unsigned kLastConsole = 63;

// A serial line is left out: closing one waits until its output has been sent.
std::string path_of(dev_t terminal) {
  const std::string index = std::to_string(minor(terminal));
  if (major(terminal) == UNIX98_PTY_SLAVE_MAJOR) return "/dev/pts/" + index;
  return major(terminal) == TTY_MAJOR && minor(terminal) <= kLastConsole ? "/dev/tty" + index : "";
}

// The terminal may be in raw mode, and in the middle of a line.
std::string for_terminal(std::string_view lines) {
  std::string text = "\r\n";
  for (const std::string_view line : split(lines, '\n')) text += printable(line) + "\r\n";
  return text;
}

}  // namespace

bool write_to_terminal(dev_t terminal, UserId user, std::string_view lines) {
  const std::string path = path_of(terminal);
  struct stat facts{};
  const auto is_theirs = [&] {
    return S_ISCHR(facts.st_mode) && facts.st_rdev == terminal && facts.st_uid == number(user);
  };
  if (path.empty() || ::lstat(path.c_str(), &facts) != 0 || !is_theirs()) return false;
  const Fd file{::open(path.c_str(), O_WRONLY | O_NOCTTY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC)};
  // It may have gone to somebody else in between.
  if (!file || ::fstat(file.get(), &facts) != 0 || !is_theirs()) return false;
  const std::string text = for_terminal(lines);
  return ::write(file.get(), text.data(), text.size()) > 0;
}

void Herald::tell(UserId user, const Sightings& processes, const std::string& notice) {
  Told& told = told_[user];
  if (told.notice != notice) told = {notice};
  std::set<std::pair<dev_t, pid_t>> sessions;
  for (const Sighting& process : processes) {
    if (process.terminal != 0) sessions.emplace(process.terminal, process.session);
  }
  std::erase_if(sessions, [&](const auto& each) {
    return !told.sessions.contains(each) && !write_to_terminal(each.first, user, notice);
  });
  if (!sessions.empty()) reached_.insert(user);
  told.sessions = std::move(sessions);
}

}  // namespace allot::warden::guard
