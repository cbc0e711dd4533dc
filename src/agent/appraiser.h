// Makes the part of a mail that comes from a job's logs, by a process that has only the owner's rights. For
// one thread.
#pragma once

#include <deque>
#include <list>

#include "host/process/chore.h"
#include "wire/links.h"

namespace allot::agent {

class Appraiser {
 public:
  // The `allot` in `commands_dir` does the work, and asks the cluster on `socket`.
  Appraiser(host::EventLoop& loop, wire::ReportSink& controller, const std::string& socket,
            const std::string& commands_dir);

  // Each is answered once, with no text if it fails or too many wait.
  void appraise(std::string node, RunId run, order::Appraise order);

 private:
  struct Task {
    std::string node;
    RunId run;
    order::Appraise order;
  };

  void begin_waiting();

  host::EventLoop& loop_;
  wire::ReportSink& controller_;
  std::string program_;
  std::vector<std::string> environment_;
  std::deque<Task> waiting_;
  std::list<std::optional<host::RunningChore>> running_;
};

}  // namespace allot::agent
