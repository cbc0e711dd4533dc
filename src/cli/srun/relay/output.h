// The tasks' output on its way to srun's own streams and to the files that srun opened.
//
// Nothing here blocks on a slow reader, so that srun still answers signals; the caller stops taking more
// while is_full(). All destinations share one queue, which keeps stdout and stderr in order under 2>&1.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/fd.h"
#include "cli/srun/plan/streams.h"

namespace allot::cli::srun {

// A longer line may have another task's output in the middle.
inline constexpr std::size_t kMaxLineBytes = 64 << 10;

struct OutputStyle {
  bool label = false;
  bool unbuffered = false;  // pass on part of a line too
  bool append = false;
  bool raw_terminal = false;  // srun's own lines need a carriage return
};

class OutputRelay {
 public:
  // Opens the local files, making their folders. `out` and `err` are srun's own streams.
  [[nodiscard]] static Result<OutputRelay> open(const std::vector<TaskStreams>& streams, OutputStyle style,
                                                int out, int err);

  void take(const wire::session::Output& output);
  // The task will write no more: passes on what it left unfinished.
  void finish(std::uint32_t rank);
  // A line of the node's, for where this task's stderr goes, or for srun's own if that is not relayed.
  void notice(std::uint32_t rank, std::string_view line);
  // A line for srun's stderr.
  void say(std::string_view line);
  // The same, but ahead of what is queued if stderr can take it now.
  void say_first(std::string_view line);

  // What to poll for POLLOUT; -1 if nothing waits.
  [[nodiscard]] int blocked_fd() const;
  [[nodiscard]] bool is_full() const;
  // Far beyond full, with what was on its way when the caller asked the nodes to pause.
  [[nodiscard]] bool overflows() const;
  // Writes what can be written at once, and says whether that was anything.
  bool write_some();
  // Drops all that is or will be meant for blocked_fd().
  void abandon_blocked();

  // How much was dropped because a reader had closed its pipe.
  [[nodiscard]] std::uint64_t bytes_refused() const { return bytes_refused_; }
  // Whether anything was dropped for another reason, such as a full disk. It has said so.
  [[nodiscard]] bool failed() const { return failed_; }

 private:
  struct Sink {
    enum class State : std::uint8_t { open, reader_gone, given_up };
    int fd = -1;
    std::string name;
    Fd owned;
    bool may_block = true;
    State state = State::open;
    std::optional<std::size_t> unfinished_by;  // the source whose labelled line has no end yet
  };
  // One stream of one task.
  struct Source {
    std::optional<std::size_t> sink;
    std::string held;
  };
  struct Chunk {
    std::size_t sink = 0;
    std::string bytes;
    std::size_t written = 0;
  };

  [[nodiscard]] Result<std::size_t> sink_for(const std::string& file, std::string_view stream_name);
  std::size_t add_sink(int fd, std::string name, Fd owned = {});
  void pass_on(std::size_t source, std::string_view bytes);
  void end_line(std::size_t sink);
  void enqueue(std::size_t sink, std::string_view bytes);
  void enqueue_line(std::size_t sink, std::string_view line);
  [[nodiscard]] bool write_front();

  OutputStyle style_;
  std::size_t label_width_ = 1;
  std::vector<Sink> sinks_;
  std::map<std::string, std::size_t> sink_by_file_;
  std::vector<Source> sources_;  // each rank's stdout, then its stderr
  std::deque<Chunk> queue_;
  std::size_t queued_bytes_ = 0;
  std::uint64_t bytes_refused_ = 0;
  bool failed_ = false;
};

}  // namespace allot::cli::srun
