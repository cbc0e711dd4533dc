#include "cli/srun/relay/input.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/text/strings.h"

namespace allot::cli::srun {

Result<InputSource> InputSource::open(const std::vector<TaskStreams>& streams) {
  InputSource source;
  const auto reader = std::find_if(streams.begin(), streams.end(), [](const TaskStreams& task) {
    return task.input.route.kind == wire::session::Route::Kind::relay;
  });
  if (reader == streams.end()) return source;
  const std::string& file = reader->input.local_file;
  if (!file.empty()) {
    source.owned_.reset(::open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
    if (!source.owned_) return fail_errno("Could not open stdin file " + printable(file));
  }
  source.fd_ = file.empty() ? STDIN_FILENO : source.owned_.get();
  return source;
}

bool InputSource::in_background() const {
  const pid_t foreground = ::tcgetpgrp(fd_);
  return foreground > 0 && foreground != ::getpgrp();
}

std::string InputSource::read(std::size_t most_bytes) {
  if (in_background()) return {};
  std::string bytes(most_bytes, '\0');
  const ssize_t count = ::read(fd_, bytes.data(), bytes.size());
  if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR && !in_background())) fd_ = -1;
  bytes.resize(count < 0 ? 0 : static_cast<std::size_t>(count));
  return bytes;
}

Result<wire::session::Resize> terminal_size() {
  winsize size{};
  if (::ioctl(STDIN_FILENO, TIOCGWINSZ, &size) != 0) return fail_errno("ioctl(TIOCGWINSZ)");
  return wire::session::Resize{size.ws_row, size.ws_col};
}

RawTerminal::RawTerminal() : is_terminal_(::tcgetattr(STDIN_FILENO, &before_) == 0) { renew(); }

RawTerminal::~RawTerminal() {
  if (is_terminal_) ::tcsetattr(STDIN_FILENO, TCSANOW, &before_);
}

void RawTerminal::renew() const {
  termios raw = before_;
  ::cfmakeraw(&raw);
  if (is_terminal_) ::tcsetattr(STDIN_FILENO, TCSANOW, &raw);
}

}  // namespace allot::cli::srun
