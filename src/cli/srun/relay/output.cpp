#include "cli/srun/relay/output.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstring>

#include "base/text/strings.h"

namespace allot::cli::srun {
namespace {

constexpr std::size_t kOwnOutput = 0;
constexpr std::size_t kOwnError = 1;
constexpr std::size_t kMaxQueuedBytes = 1 << 20;
constexpr std::size_t kOverflowBytes = 64 << 20;

// Always for appending, since a batch script or another step may be writing to the same file.
Fd open_making_folders(const std::string& path, bool append) {
  const int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY | (append ? 0 : O_TRUNC);
  if (Fd file{::open(path.c_str(), flags, 0666)}; file || errno != ENOENT) return file;
  for (std::size_t slash = 0; (slash = path.find('/', slash + 1)) != std::string::npos;) {
    if (::mkdir(path.substr(0, slash).c_str(), 0777) != 0 && errno != EEXIST) return {};
  }
  return Fd{::open(path.c_str(), flags, 0666)};
}

bool is_writable_now(int fd) {
  pollfd wanted{fd, POLLOUT, 0};
  return ::poll(&wanted, 1, 0) > 0;
}

// A pipe that polls as writable takes PIPE_BUF bytes at once, and keeps other writers out of them. Making the
// descriptor non-blocking would change it for every process that shares it.
std::string_view next_write(std::string_view bytes) {
  if (bytes.size() <= PIPE_BUF) return bytes;
  const std::size_t newline = bytes.rfind('\n', PIPE_BUF - 1);
  return bytes.substr(0, newline == std::string_view::npos ? PIPE_BUF : newline + 1);
}

std::string with_line_end(std::string_view line, const OutputStyle& style) {
  if (line.ends_with('\n')) line.remove_suffix(1);
  return std::string(line) + (style.raw_terminal ? "\r\n" : "\n");
}

}  // namespace

Result<OutputRelay> OutputRelay::open(const std::vector<TaskStreams>& streams, OutputStyle style, int out,
                                      int err) {
  OutputRelay relay;
  relay.style_ = style;
  relay.label_width_ = std::to_string(streams.size() - 1).size();
  relay.add_sink(out, "stdout");
  relay.add_sink(err, "stderr");
  for (const TaskStreams& task : streams) {
    for (const Stream* stream : {&task.output, &task.error}) {
      Source& source = relay.sources_.emplace_back();
      if (stream->route.kind != wire::session::Route::Kind::relay) continue;
      const auto sink = relay.sink_for(stream->local_file, stream == &task.output ? "stdout" : "stderr");
      ALLOT_TRY(sink);
      source.sink = *sink;
    }
  }
  return relay;
}

Result<std::size_t> OutputRelay::sink_for(const std::string& file, std::string_view stream_name) {
  if (file.empty()) return stream_name == "stdout" ? kOwnOutput : kOwnError;
  // Opening these anew would empty the file behind them, which is often the job's own output.
  if (file == "/dev/stdout") return kOwnOutput;
  if (file == "/dev/stderr") return kOwnError;
  if (const auto known = sink_by_file_.find(file); known != sink_by_file_.end()) return known->second;
  Fd opened = open_making_folders(file, style_.append);
  if (!opened) return fail_errno(fmt::format("Could not open {} file {}", stream_name, printable(file)));
  const int fd = opened.get();
  return sink_by_file_[file] = add_sink(fd, file, std::move(opened));
}

std::size_t OutputRelay::add_sink(int fd, std::string name, Fd owned) {
  struct stat status{};
  const bool is_file = ::fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
  sinks_.push_back({fd, std::move(name), std::move(owned), !is_file});
  return sinks_.size() - 1;
}

void OutputRelay::take(const wire::session::Output& output) {
  const std::size_t index =
      std::size_t{output.rank} * 2 + (output.stream == wire::session::Stream::error ? 1 : 0);
  if (index >= sources_.size() || !sources_[index].sink) return;
  std::string& held = sources_[index].held;
  const std::string_view bytes = output.bytes;
  // A progress bar ends its lines with a carriage return.
  std::size_t whole = bytes.find_last_of(style_.label ? "\n" : "\n\r") + 1;
  const std::size_t unfinished = whole == 0 ? held.size() + bytes.size() : bytes.size() - whole;
  if (style_.unbuffered || unfinished >= kMaxLineBytes) whole = bytes.size();
  if (whole > 0) pass_on(index, std::exchange(held, {}).append(bytes.substr(0, whole)));
  held += bytes.substr(whole);
}

void OutputRelay::finish(std::uint32_t rank) {
  for (const std::size_t index : {std::size_t{rank} * 2, std::size_t{rank} * 2 + 1}) {
    Source& source = sources_[index];
    if (!source.sink) continue;
    pass_on(index, std::exchange(source.held, {}));
    if (sinks_[*source.sink].unfinished_by == index) end_line(*source.sink);
  }
}

void OutputRelay::pass_on(std::size_t source, std::string_view bytes) {
  const std::size_t sink = *sources_[source].sink;
  if (!style_.label) return enqueue(sink, bytes);
  std::optional<std::size_t>& unfinished_by = sinks_[sink].unfinished_by;
  const std::string label = fmt::format("{:{}}: ", source / 2, label_width_);
  while (!bytes.empty()) {
    if (unfinished_by != source) {
      end_line(sink);
      enqueue(sink, label);
    }
    const std::string_view line = bytes.substr(0, std::min(bytes.find('\n'), bytes.size() - 1) + 1);
    enqueue(sink, line);
    unfinished_by = line.ends_with('\n') ? std::nullopt : std::optional(source);
    bytes.remove_prefix(line.size());
  }
}

void OutputRelay::end_line(std::size_t sink) {
  if (std::exchange(sinks_[sink].unfinished_by, std::nullopt)) enqueue(sink, "\n");
}

void OutputRelay::notice(std::uint32_t rank, std::string_view line) {
  enqueue_line(sources_[std::size_t{rank} * 2 + 1].sink.value_or(kOwnError), line);
}

void OutputRelay::say(std::string_view line) { enqueue_line(kOwnError, line); }

void OutputRelay::say_first(std::string_view line) {
  const int fd = sinks_[kOwnError].fd;
  const bool jumps_queue = !queue_.empty() && queue_.front().sink != kOwnError && is_writable_now(fd);
  if (!jumps_queue || !write_all(fd, with_line_end(line, style_))) say(line);
}

void OutputRelay::enqueue_line(std::size_t sink, std::string_view line) {
  end_line(sink);
  enqueue(sink, with_line_end(line, style_));
}

void OutputRelay::enqueue(std::size_t sink, std::string_view bytes) {
  if (bytes.empty()) return;
  if (queue_.empty() || queue_.back().sink != sink || queue_.back().written > 0) queue_.push_back({sink});
  queue_.back().bytes += bytes;
  queued_bytes_ += bytes.size();
}

int OutputRelay::blocked_fd() const { return queue_.empty() ? -1 : sinks_[queue_.front().sink].fd; }

bool OutputRelay::is_full() const { return queued_bytes_ >= kMaxQueuedBytes; }

bool OutputRelay::overflows() const { return queued_bytes_ >= kOverflowBytes; }

bool OutputRelay::write_some() {
  bool progress = false;
  while (!queue_.empty() && write_front()) progress = true;
  return progress;
}

bool OutputRelay::write_front() {
  Chunk& chunk = queue_.front();
  Sink& sink = sinks_[chunk.sink];
  std::string_view bytes = std::string_view(chunk.bytes).substr(chunk.written);
  std::size_t done = bytes.size();
  if (sink.state == Sink::State::reader_gone) bytes_refused_ += done;
  if (sink.state == Sink::State::open) {
    if (sink.may_block && !is_writable_now(sink.fd)) return false;
    if (sink.may_block) bytes = next_write(bytes);
    const ssize_t count = ::write(sink.fd, bytes.data(), bytes.size());
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return false;
    done = count < 0 ? 0 : static_cast<std::size_t>(count);
    if (count < 0) sink.state = errno == EPIPE ? Sink::State::reader_gone : Sink::State::given_up;
    if (sink.state == Sink::State::given_up) {
      const char* cause = std::strerror(errno);
      failed_ = true;
      say(fmt::format("srun: error: could not write to {}: {}", printable(sink.name), cause));
      return true;
    }
  }
  chunk.written += done;
  queued_bytes_ -= done;
  if (chunk.written == chunk.bytes.size()) queue_.pop_front();
  return true;
}

void OutputRelay::abandon_blocked() {
  if (!queue_.empty()) sinks_[queue_.front().sink].state = Sink::State::given_up;
}

}  // namespace allot::cli::srun
