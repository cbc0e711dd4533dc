// Runs the site's health check and reboot command for one node. For one thread.
#pragma once

#include "host/process/chore.h"
#include "wire/links.h"

namespace allot::agent {

class Caretaker {
 public:
  // `environment` is that of the commands.
  Caretaker(host::EventLoop& loop, wire::ReportSink& controller, std::string node,
            std::vector<std::string> environment);

  // Repeats what is known of the node's health, and checks it again at once.
  void brief(NodeUpkeep upkeep);
  // Does nothing while the command is still running.
  void reboot();

 private:
  void check();
  void checked(std::optional<std::string> complaint);

  host::EventLoop& loop_;
  wire::ReportSink& controller_;
  std::string node_;
  std::vector<std::string> environment_;
  NodeUpkeep upkeep_;
  std::optional<report::Health> health_;  // by the present check
  std::optional<host::RunningChore> checking_;
  std::optional<host::RunningChore> rebooting_;
  host::Timer check_timer_;
};

}  // namespace allot::agent
