#include "supervisor/relay.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <cerrno>

namespace allot::supervisor {
namespace {

constexpr std::size_t kChunkBytes = 64 << 10;
constexpr std::size_t kBacklogBytes = 256 << 10;
// More than a pipe can hold. Beyond it, the writer is some process that was handed the pipe and outlives the
// step.
constexpr std::size_t kLeftoverBytes = 4 << 20;

Fd without_blocking(Fd fd) {
  ::fcntl(fd.get(), F_SETFL, O_NONBLOCK);
  return fd;
}

// A terminal has no end that could be closed, only a key that says so.
void end_terminal_input(int fd) {
  termios mode{};
  if (::tcgetattr(fd, &mode) == 0) std::ignore = ::write(fd, &mode.c_cc[VEOF], 1);
}

}  // namespace

void Relay::add_task(std::uint32_t rank, std::array<Fd, 3> streams) {
  for (const auto stream : {session::Stream::output, session::Stream::error}) {
    Fd& end = streams[stream == session::Stream::output ? STDOUT_FILENO : STDERR_FILENO];
    if (!end) continue;
    const Source source{rank, stream};
    const auto on_ready = [this, source] {
      read_output(source);
      resume();
    };
    const auto added = outputs_.try_emplace(source, loop_, without_blocking(std::move(end)), on_ready).first;
    if (listening_) added->second.watch.await(EPOLLIN);
  }
  if (Fd& end = streams[STDIN_FILENO]) {
    inputs_.emplace_back(loop_, without_blocking(std::move(end)), [this] { feed_tasks(); });
  }
}

void Relay::all_tasks_added() {
  all_added_ = true;
  feed_tasks();
}

bool Relay::add_input(std::string_view bytes) {
  if (input_.size() + bytes.size() > 2 * session::kInputWindowBytes) return false;
  input_ += bytes;
  feed_tasks();
  return true;
}

void Relay::close_input() {
  input_closed_ = true;
  feed_tasks();
}

void Relay::resize(session::Resize size) {
  const auto terminal = outputs_.find({0, session::Stream::output});
  const winsize window{size.rows, size.columns, 0, 0};
  if (terminal != outputs_.end()) ::ioctl(terminal->second.fd.get(), TIOCSWINSZ, &window);
}

void Relay::notice(std::string line) { send(session::Notice{std::move(line)}); }

// srun's word on the exit should follow the task's own last words.
void Relay::task_exited(const session::TaskExited& exited) {
  for (const auto stream : {session::Stream::output, session::Stream::error}) {
    if (!congested()) read_output({exited.rank, stream});
  }
  send(exited);
}

void Relay::step_over(Ending ending) {
  ending_ = ending;
  inputs_.clear();
  resume();
}

void Relay::resume() {
  if (ending_) drain();
  listen(!congested() && !ending_);
}

bool Relay::congested() const {
  return srun_.unsent_bytes() >= kBacklogBytes || (paused_ && !srun_.closed());
}

void Relay::listen(bool listening) {
  if (std::exchange(listening_, listening) == listening) return;
  for (auto& [source, pipe] : outputs_) pipe.watch.await(listening ? std::uint32_t{EPOLLIN} : 0);
}

bool Relay::read_output(Source source) {
  const auto pipe = outputs_.find(source);
  if (pipe == outputs_.end()) return false;
  std::array<char, kChunkBytes> chunk;
  const ssize_t count = ::read(pipe->second.fd.get(), chunk.data(), chunk.size());
  if (count > 0) {
    send(session::Output{source.first, source.second, {chunk.data(), chunk.data() + count}});
    if (ending_) pipe->second.bytes += static_cast<std::size_t>(count);
    return pipe->second.bytes < kLeftoverBytes;
  }
  if (count == 0 || errno != EAGAIN) outputs_.erase(pipe);  // a terminal ends with EIO
  return false;
}

void Relay::drain() {
  while (!outputs_.empty() && !congested()) {
    if (const Source source = outputs_.begin()->first; !read_output(source)) outputs_.erase(source);
  }
  if (outputs_.empty() && !std::exchange(finished_, true)) send(session::StepFinished{*ending_});
}

bool Relay::write_input(Pipe& pipe) {
  if (pipe.bytes < input_.size()) {
    const ssize_t count = ::write(pipe.fd.get(), input_.data() + pipe.bytes, input_.size() - pipe.bytes);
    if (count < 0 && errno != EAGAIN) return false;
    if (count > 0) pipe.bytes += static_cast<std::size_t>(count);
  }
  const bool has_all = pipe.bytes == input_.size();
  pipe.watch.await(has_all ? 0 : std::uint32_t{EPOLLOUT});
  if (has_all && input_closed_) end_terminal_input(pipe.fd.get());
  return !(has_all && input_closed_);
}

// Input that no task can take is never acknowledged, so srun stops reading it.
void Relay::feed_tasks() {
  if (!all_added_) return;
  inputs_.remove_if([this](Pipe& pipe) { return !write_input(pipe); });
  std::size_t taken = inputs_.empty() ? 0 : input_.size();
  for (const Pipe& pipe : inputs_) taken = std::min(taken, pipe.bytes);
  if (taken == 0) return;
  input_.erase(0, taken);
  for (Pipe& pipe : inputs_) pipe.bytes -= taken;
  send(session::InputTaken{taken});
}

}  // namespace allot::supervisor
