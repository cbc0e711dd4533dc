// RunningStep as the hub of its MPI servers, and what it does when a rank deserts the others.
#include <fmt/core.h>

#include <cstring>

#include "base/text/strings.h"
#include "cli/srun/relay/running_step.h"

namespace allot::cli::srun {
namespace {

namespace session = wire::session;
using Kind = mpi::Deserter::Kind;

// Less than a socket holds, so that a node that is out of reach does not make send() wait.
constexpr std::size_t kMpiWindowBytes = 128 << 10;
static_assert(kMpiWindowBytes <= session::kHelperWindowBytes);
// A rank may abort because a peer has died, and be heard of first.
constexpr Millis kWaitForCause{250};

std::string fate_of(const mpi::Deserter& deserter, const std::optional<session::TaskExited>& end) {
  if (deserter.kind == Kind::aborted)
    return fmt::format("called MPI_Abort with code {}", deserter.abort_code);
  const char* call = deserter.kind == Kind::before_init ? "MPI_Init" : "MPI_Finalize";
  if (end->out_of_memory) return fmt::format("ran out of memory before {}", call);
  if (end->exit.signal == 0) return fmt::format("exited with code {} before {}", end->exit.code, call);
  return fmt::format("died of signal {} ({}) before {}", end->exit.signal, ::strsignal(end->exit.signal),
                     call);
}

// Never a success, since the other ranks are cut short.
ExitStatus status_of(const mpi::Deserter& deserter, const std::optional<session::TaskExited>& end) {
  const ExitStatus exit =
      deserter.kind == Kind::aborted ? ExitStatus{.code = deserter.abort_code & 0xff} : end->exit;
  return exit.ok() ? ExitStatus{.code = 1} : exit;
}

}  // namespace

void RunningStep::on_mpi_bytes(NodeLink& link, std::string_view bytes) {
  if (!hub_ || terminating_) return;
  if (const auto heard = hub_->hear(index_of(link), bytes); !heard) {
    output_.say(fmt::format("srun: error: {}: MPI: {}", link.node, printable(heard.error().message)));
    mpi_failure_ = {.code = 1};
    return terminate(false);
  }
  mind_deserter();
}

// A node whose supervisor predates MPI support would run each of its ranks as a world of one.
void RunningStep::on_rank_end(const NodeLink& link, const session::TaskExited& end) {
  if (!hub_ || terminating_ || end.told_to_end) return;
  if (!link.offers_mpi && options_.step.mpi != submit::Mpi::unspecified && end.rank == link.ranks.front()) {
    output_.say(fmt::format(
        "srun: error: {}: --mpi had no effect; a job that began before an upgrade lacks it", link.node));
  }
  hub_->roll_call().ended(end.rank);
  mind_deserter();
}

void RunningStep::on_mpi_node_end(const NodeLink& link, Ending ending) {
  hub_->node_ended(index_of(link));
  if (terminating_ || !hub_->roll_call().uses_mpi()) return;
  if (ending == Ending::lost) {
    output_.say(fmt::format("srun: error: MPI lost {} on {}", tasks_phrase(link.ranks, "rank"), link.node));
    mpi_failure_ = {.code = 1};
  }
  // It may have been stopped alone. To nodes that are being stopped too, this is no news.
  if (ending == Ending::stopped && !std::exchange(told_nodes_to_stop_, true))
    send_to_all(session::StopTasks{true});
}

void RunningStep::mind_deserter() {
  const auto& deserter = hub_->roll_call().deserter();
  if (!deserter) return;
  if (board_.end_of(deserter->rank)) return name_deserter();
  if (!name_deserter_at_) name_deserter_at_ = steady_now() + kWaitForCause;
}

void RunningStep::name_deserter() {
  if (terminating_ || std::exchange(deserter_named_, true)) return;
  const auto& deserter = hub_->roll_call().deserter();
  const auto& end = board_.end_of(deserter->rank);
  report_ends();
  output_.say_first(fmt::format("srun: error: MPI rank {} on {} {}", deserter->rank,
                                board_.node_of(deserter->rank), fate_of(*deserter, end)));
  // The other shells of `srun -n4 --pty bash` end at once. Its user can interrupt the program, and keep the
  // shell.
  if (options_.step.pty && deserter->kind == Kind::before_init && end->exit.ok()) return;
  mpi_failure_ = status_of(*deserter, end);
  terminate(false);
}

void RunningStep::tend_mpi_links() {
  for (NodeLink& link : links_) {
    if (!link.connection || !link.offers_mpi) continue;
    if (std::exchange(link.paused, output_.is_full()) != output_.is_full())
      link.send(session::PauseOutput{link.paused});
    std::string bytes = hub_->take_for(index_of(link), kMpiWindowBytes - link.mpi_in_flight);
    link.mpi_in_flight += bytes.size();
    if (!bytes.empty()) link.send(session::ToHelper{std::move(bytes)});
  }
}

}  // namespace allot::cli::srun
