// A task's standard streams. All of this runs with the user's identity, in the step's working folder.
#pragma once

#include <array>
#include <map>

#include "supervisor/launch/plan.h"

namespace allot::supervisor {

// The files that a step's routes name, each opened once.
class StepFiles {
 public:
  explicit StepFiles(bool append) : append_(append) {}

  enum class Folders : std::uint8_t { create, must_exist };
  // These do nothing for a route that is not to a file.
  [[nodiscard]] Result<> open_output(const session::Route& route, Folders folders);
  [[nodiscard]] Result<> open_input(const session::Route& route);

  // -1 if it is not open.
  [[nodiscard]] int output(const session::Route& route) const;
  [[nodiscard]] int input(const session::Route& route) const;

 private:
  bool append_;
  std::map<std::string, Fd> outputs_;
  std::map<std::string, Fd> inputs_;
};

// Gives this process the task's streams, and a process group of its own. Returns the other ends of those that
// are relayed. Requires: its streams are /dev/null so far.
[[nodiscard]] Result<std::array<Fd, 3>> connect_streams(const session::StartTasks& start,
                                                        const session::Task& task, const StepFiles& files);

}  // namespace allot::supervisor
