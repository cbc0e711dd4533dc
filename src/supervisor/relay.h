// Carries a step's streams between its tasks and srun. It outlives the step until srun has all the output.
//
// Once srun has left, output is still read, and dropped, so that tasks can finish what they do on SIGTERM.
#pragma once

#include <array>
#include <list>
#include <map>

#include "host/io/channel.h"
#include "wire/session.h"

namespace allot::supervisor {

namespace session = wire::session;

class Relay {
 public:
  Relay(host::EventLoop& loop, host::Channel& srun) : loop_(loop), srun_(srun) {}

  // `streams` are by their numbers in the task, and empty where they are not relayed.
  void add_task(std::uint32_t rank, std::array<Fd, 3> streams);
  // Input is kept until then, so that every task gets all of it.
  void all_tasks_added();

  // False if srun has overrun its window.
  [[nodiscard]] bool add_input(std::string_view bytes);
  void close_input();
  void resize(session::Resize size);

  void pause_output(bool paused) { paused_ = paused; }
  [[nodiscard]] host::Channel& srun() const { return srun_; }

  void notice(std::string line);
  void task_exited(const session::TaskExited& exited);
  // No process of the step is left.
  void step_over(Ending ending);

  // To be called when srun has taken some output, or left.
  void resume();
  [[nodiscard]] bool finished() const { return finished_; }

 private:
  struct Pipe {
    Pipe(host::EventLoop& loop, Fd end, host::Callback on_ready)
        : fd(std::move(end)), watch(loop, fd.get(), 0, std::move(on_ready)) {}

    Fd fd;
    host::Watch watch;
    std::size_t bytes =
        0;  // of input: how much of input_ it has had. Of output: read since the step was over
  };
  using Source = std::pair<std::uint32_t, session::Stream>;

  [[nodiscard]] bool congested() const;
  void listen(bool listening);
  // Whether there may be more to read at once.
  bool read_output(Source source);
  void drain();
  // Whether the task can still take more.
  bool write_input(Pipe& pipe);
  void feed_tasks();
  void send(const session::FromSupervisor& message) { srun_.send(message); }

  host::EventLoop& loop_;
  host::Channel& srun_;
  std::map<Source, Pipe> outputs_;
  std::list<Pipe> inputs_;
  std::string input_;  // what some task has yet to take
  bool input_closed_ = false;
  bool all_added_ = false;
  bool listening_ = true;
  bool paused_ = false;
  std::optional<Ending> ending_;
  bool finished_ = false;
};

}  // namespace allot::supervisor
