// Follows a step whose tasks have been started: relays their streams and srun's signals, and reports how
// they end. Its one thread waits in poll(), so nothing that it calls may block for long.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/allocation/interruptible.h"
#include "cli/srun/relay/input.h"
#include "cli/srun/relay/node_link.h"
#include "cli/srun/relay/output.h"
#include "cli/srun/relay/task_board.h"
#include "mpi/hub.h"

namespace allot::cli::srun {

struct StepOutcome {
  ExitStatus exit;
  bool out_of_memory = false;
  bool aborted_by_user = false;  // with Ctrl-C
};

class RunningStep {
 public:
  // `world` has no nodes for a step without PMI or PMIx.
  RunningStep(const submit::Options& options, const StepFacts& facts, std::vector<NodeLink> links,
              InputSource input, OutputRelay output, SignalQueue& signals, mpi::World world);

  // Returns when the step has finished on every node and its output is written, or at a third Ctrl-C.
  [[nodiscard]] StepOutcome follow();

 private:
  using Timer = std::optional<SteadyTime>;

  // running_step.cpp
  [[nodiscard]] bool is_over() const;
  void wait_for_events();
  [[nodiscard]] bool can_read(const NodeLink& link) const;
  [[nodiscard]] std::size_t room_for_input() const;
  void relay_input();
  void read_from(NodeLink& link);
  void on_message(NodeLink& link, const wire::session::FromSupervisor& message);
  void on_task_end(const NodeLink& link, const wire::session::TaskExited& end);
  void on_node_end(NodeLink& link, Ending ending);
  void on_node_failure(NodeLink& link, std::string_view why);
  void report_ends();
  void send_to_all(const wire::session::ToSupervisor& message);
  void inform(std::string_view message);

  // mpi.cpp
  void on_mpi_bytes(NodeLink& link, std::string_view bytes);
  void on_rank_end(const NodeLink& link, const wire::session::TaskExited& end);
  void on_mpi_node_end(const NodeLink& link, Ending ending);
  void mind_deserter();
  void name_deserter();
  void tend_mpi_links();
  [[nodiscard]] std::size_t index_of(const NodeLink& link) const { return &link - links_.data(); }

  // stopping.cpp
  void on_signal(int signal);
  void on_interrupt();
  void on_timers();
  void mind_closed_pipe();
  void terminate(bool gently);
  void force_termination();
  void announce_abort();
  void tell_now(std::string_view message);

  const submit::Options& options_;
  std::string step_name_;  // "StepId=7.0"
  std::vector<NodeLink> links_;
  InputSource input_;
  OutputRelay output_;
  SignalQueue& signals_;
  TaskBoard board_;
  std::optional<RawTerminal> terminal_;
  std::optional<mpi::Hub> hub_;
  std::optional<ExitStatus> mpi_failure_;  // srun's own, in place of that of the ranks that it kills

  Timer report_at_;          // tasks that fail together get one line
  Timer wait_ends_at_;       // -W
  Timer kill_at_;            // after Ctrl-C has been passed on
  Timer give_up_output_at_;  // once forced, a reader that takes nothing must not keep srun alive
  Timer name_deserter_at_;
  Timer last_interrupt_;
  Timer pipe_closed_at_;
  std::uint64_t bytes_refused_ = 0;
  bool terminating_ = false;
  bool abort_announced_ = false;
  bool aborted_by_user_ = false;
  bool abandoned_ = false;
  bool deserter_named_ = false;
  bool told_nodes_to_stop_ = false;
};

}  // namespace allot::cli::srun
