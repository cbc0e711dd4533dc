// A step's MPI server on this node: the program allot-mpi, which runs as the user among the step's processes.
//
// It is started only when a task first calls on it, so until then this holds the sockets. When the step's
// other processes are gone it is dismissed, and removes its files. If it was killed, a second process removes
// them.
#pragma once

#include <map>

#include "host/cgroups/cgroup.h"
#include "supervisor/helpers/helper_link.h"
#include "supervisor/helpers/mpi_offer.h"
#include "supervisor/track/children.h"

namespace allot::supervisor {

class StepMpi {
 public:
  struct Step {
    const host::Assignment& assignment;
    std::function<Result<host::Birth>()> fork;  // into the step
    std::function<void(std::string why)> fail;
  };

  // `srun` must outlive this.
  StepMpi(host::EventLoop& loop, host::Channel& srun, Step step, MpiOffer offer);

  void add_pmi_socket(std::uint32_t rank, Fd socket);
  void all_tasks_added();

  // False if srun has overrun its window.
  [[nodiscard]] bool feed(std::string_view bytes);
  // To be called when srun has taken some of what was sent.
  void resume();
  // Passes on all that the server has written.
  void catch_up();

  // 0 if it has none.
  [[nodiscard]] pid_t process() const { return process_; }
  void reaped(const Reaped& process);
  // To be called, once the step has no other process, until it says that nothing is left.
  [[nodiscard]] bool wind_up();

 private:
  enum class Phase : std::uint8_t { offered, serving, dismissed, killed, sweeping, over };

  struct PmiSocket {
    Fd fd;
    std::optional<host::Watch> watch;
  };

  void on_pmi_socket(std::uint32_t rank);
  void start_server();
  // `kept` are inherited under their numbers, but for the first, which becomes the standard input.
  [[nodiscard]] Result<> spawn(std::vector<std::string> arguments, const std::vector<int>& kept);
  // Whether there may be more.
  bool pass_on();
  void limit_time();

  host::EventLoop& loop_;
  host::Channel& srun_;
  Step step_;
  MpiOffer offer_;
  std::optional<host::Watch> listener_watch_;
  std::map<std::uint32_t, PmiSocket> pmi_sockets_;
  std::optional<HelperLink> link_;
  Phase phase_ = Phase::offered;
  pid_t process_ = 0;
  host::Timer patience_;
};

}  // namespace allot::supervisor
