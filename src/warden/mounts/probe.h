// Finds out whether a mounted file system still answers. For one thread.
//
// A call on a file system whose server is gone may never return, and no signal may end it. So each is made by
// a process of its own, which holds nothing of ours: a thread stuck so would keep the daemon from ending.
#pragma once

#include <sys/types.h>

#include <memory>
#include <string>
#include <vector>

#include "host/io/event_loop.h"

namespace allot::warden {

// One statfs(), which a network file system passes to its server.
class Question {
 public:
  using Answered = std::function<void(int error_code)>;

  // Takes over the process that start() gave. `answered` is called once, from the loop.
  Question(host::EventLoop& loop, pid_t asker, Answered answered);
  Question(const Question&) = delete;
  Question& operator=(const Question&) = delete;
  ~Question() { withdraw(); }

  [[nodiscard]] static Result<pid_t> start(const std::string& path);

  // Calls back at once if the answer is there. Requires: is_open().
  void look();
  // Kills the process, and calls back no more. While this object lives it is still waited for.
  void withdraw();
  [[nodiscard]] bool is_open() const { return asker_ > 0; }

 private:
  pid_t asker_;
  Answered answered_;
  Millis pause_{4};
  host::Timer timer_;
};

// Asks at intervals, but never while its last question is open.
class Probe {
 public:
  // Where the open question of a probe that ends is kept, until its process can be reaped.
  using Strays = std::vector<std::unique_ptr<Question>>;

  // `changed` is called from the loop when trouble() has, and must not destroy the probe.
  Probe(host::EventLoop& loop, Strays& strays, std::string path, Seconds timeout, host::Callback changed);
  Probe(const Probe&) = delete;
  Probe& operator=(const Probe&) = delete;
  ~Probe();

  // What is wrong and what to do, as for mount_of().
  [[nodiscard]] const std::optional<std::string>& trouble() const { return trouble_; }

 private:
  void ask();
  void hear(int error_code);
  void conclude(std::optional<std::string> trouble);

  host::EventLoop& loop_;
  Strays& strays_;
  std::string path_;
  Seconds timeout_;
  host::Callback changed_;
  std::unique_ptr<Question> question_;
  bool failed_last_time_ = false;
  std::optional<std::string> trouble_;
  host::Timer timer_;  // for the answer, or else for the next question
};

}  // namespace allot::warden
