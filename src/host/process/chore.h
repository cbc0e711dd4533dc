// One of the site's commands, run on this host with the rights of this process.
#pragma once

#include <sys/types.h>

#include "host/io/event_loop.h"
#include "model/site/upkeep.h"

namespace allot::host {

struct Chore {
  std::string name;  // for messages: "prolog"
  SiteCommand command;
  std::vector<std::string> environment;  // all that it gets
  Seconds timeout{0};
  bool outlives_us = false;  // otherwise its first process is killed when the thread that started it ends
  // These two are not stored.
  std::string input;
  std::size_t kept_bytes = 4096;  // of the end of its output

  static void fields(auto& s, auto& f) {
    f(1, s.name)(2, s.command)(3, s.environment)(4, s.timeout)(5, s.outlives_us);
  }
};

// What every chore's environment has. With it, sinfo and scontrol are this cluster's.
[[nodiscard]] std::vector<std::string> chore_environment(const std::string& socket,
                                                         const std::string& commands_dir);
// The same on a node.
[[nodiscard]] std::vector<std::string> chore_environment(const std::string& node, const std::string& socket,
                                                         const std::string& commands_dir);

// It runs in / and in a session of its own. Nobody else may reap it while this object lives.
class RunningChore {
 public:
  // Gets nothing after a success, and otherwise one printable line with the end of the chore's output.
  using Done = std::function<void(std::optional<std::string> failure)>;

  // `done` is called once, from the loop, and may destroy this object. Requires: there is a command.
  RunningChore(EventLoop& loop, const Chore& chore, Done done);
  RunningChore(const RunningChore&) = delete;
  RunningChore& operator=(const RunningChore&) = delete;
  // Kills its process group, unless it has ended or is to outlive us.
  ~RunningChore();

  // Can still be true after `done`, if SIGKILL did not end it.
  [[nodiscard]] bool alive() const { return pid_ > 0; }
  [[nodiscard]] const std::string& end_of_output() const { return tail_; }

 private:
  [[nodiscard]] Result<> start(const Chore& chore);
  void read_output();
  void look();
  void time_out(Seconds timeout);
  void conclude(const std::string& what_went_wrong);

  EventLoop& loop_;
  std::string name_;
  bool outlives_us_;
  std::size_t kept_bytes_;
  Done done_;
  pid_t pid_ = 0;
  Fd output_;
  std::optional<Watch> output_watch_;
  std::string tail_;
  std::string overrun_;  // says so, once it has been killed for its time
  Millis pause_{1};
  Timer look_timer_;
  Timer limit_timer_;
};

}  // namespace allot::host
