// The event loop, and what the nodes say.
#include "cli/srun/relay/running_step.h"

#include <fmt/core.h>
#include <poll.h>

#include <algorithm>
#include <cerrno>

#include "base/overloaded.h"
#include "base/text/strings.h"

namespace allot::cli::srun {
namespace {

namespace session = wire::session;

constexpr Millis kReportDelay{200};
constexpr Millis kForegroundCheck{250};
constexpr std::size_t kInputChunkBytes = 64 << 10;

// Positions in the list for poll(). The nodes follow.
enum Slot : std::uint8_t { signal_slot, output_slot, input_slot, first_node_slot };

}  // namespace

RunningStep::RunningStep(const submit::Options& options, const StepFacts& facts, std::vector<NodeLink> links,
                         InputSource input, OutputRelay output, SignalQueue& signals, mpi::World world)
    : options_(options),
      step_name_(fmt::format("StepId={}.{}", number(facts.job.id), number(facts.step.id))),
      links_(std::move(links)),
      input_(std::move(input)),
      output_(std::move(output)),
      signals_(signals),
      board_(facts.layout) {
  if (!world.nodes.empty()) hub_.emplace(std::move(world));
}

StepOutcome RunningStep::follow() {
  if (options_.step.pty) {
    terminal_.emplace();
    on_signal(SIGWINCH);  // the size may have changed while the tasks were being started
  }
  for (NodeLink& link : links_) read_from(link);  // what came along with the greeting
  while (!is_over()) wait_for_events();
  terminal_.reset();
  ExitStatus exit = abandoned_ ? ExitStatus{.signal = SIGINT} : mpi_failure_.value_or(board_.exit());
  if (exit.ok() && output_.failed()) exit.code = 1;
  return {exit, board_.out_of_memory(), aborted_by_user_};
}

bool RunningStep::is_over() const {
  const bool connected = std::any_of(links_.begin(), links_.end(),
                                     [](const NodeLink& link) { return link.connection.has_value(); });
  return abandoned_ || (!connected && output_.blocked_fd() < 0);
}

// A slow reader must not keep MPI's exchanges waiting, nor the news that a rank has died. So a node that
// takes part in those is asked to pause its output, and is still listened to.
bool RunningStep::can_read(const NodeLink& link) const {
  return link.connection && !(link.offers_mpi ? output_.overflows() : output_.is_full());
}

void RunningStep::wait_for_events() {
  tend_mpi_links();
  const bool wants_input = !input_.at_end() && room_for_input() > 0;
  const bool in_background = wants_input && input_.in_background();
  std::vector<pollfd> wanted{{signals_.fd(), POLLIN, 0},
                             {output_.blocked_fd(), POLLOUT, 0},
                             {wants_input && !in_background ? input_.fd() : -1, POLLIN, 0}};
  for (const NodeLink& link : links_) {
    wanted.push_back({can_read(link) ? link.connection->fd() : -1, POLLIN, 0});
  }
  Timer deadline = in_background ? Timer{steady_now() + kForegroundCheck} : std::nullopt;
  for (const Timer& timer : {report_at_, wait_ends_at_, kill_at_, give_up_output_at_, name_deserter_at_}) {
    if (timer && (!deadline || *timer < *deadline)) deadline = timer;
  }
  ::poll(wanted.data(), wanted.size(), poll_timeout(deadline));

  if (wanted[signal_slot].revents != 0) {
    while (const auto signal = signals_.take()) on_signal(static_cast<int>(signal->ssi_signo));
  }
  if (wanted[input_slot].revents != 0) relay_input();
  for (std::size_t i = 0; i < links_.size(); ++i) {
    if (wanted[first_node_slot + i].revents != 0) read_from(links_[i]);
  }
  on_timers();
}

// The slowest node sets the pace.
std::size_t RunningStep::room_for_input() const {
  std::optional<std::uint64_t> most_in_flight;
  for (const NodeLink& link : links_) {
    if (link.connection && link.takes_input)
      most_in_flight = std::max(most_in_flight.value_or(0), link.input_in_flight);
  }
  return session::kInputWindowBytes - most_in_flight.value_or(session::kInputWindowBytes);
}

void RunningStep::relay_input() {
  const std::string bytes = input_.read(std::min(room_for_input(), kInputChunkBytes));
  for (NodeLink& link : links_) {
    if (!link.takes_input) continue;
    if (!bytes.empty()) link.send(session::Input{bytes});
    if (input_.at_end()) link.send(session::CloseInput{});
    link.input_in_flight += bytes.size();
  }
}

void RunningStep::read_from(NodeLink& link) {
  const auto read = link.connection->read_more(Millis{0});
  while (link.connection) {
    const auto message = link.connection->buffered<session::FromSupervisor>();
    if (!message) return on_node_failure(link, message.error().message);
    if (!*message) break;
    on_message(link, **message);
  }
  if (link.connection && !read && read.error().system_code != ETIMEDOUT) {
    on_node_failure(link, "the connection to the step was lost");
  }
}

void RunningStep::on_message(NodeLink& link, const session::FromSupervisor& message) {
  std::visit(Overloaded{
                 [&](const session::Output& output) { output_.take(output); },
                 [&](const session::InputTaken& taken) {
                   link.input_in_flight -= std::min(taken.bytes, link.input_in_flight);
                 },
                 [&](const session::TaskExited& end) { on_task_end(link, end); },
                 [&](const session::MpiOffered&) { link.offers_mpi = hub_.has_value(); },
                 [&](const session::FromHelper& mpi) { on_mpi_bytes(link, mpi.bytes); },
                 [&](const session::HelperTook& took) {
                   link.mpi_in_flight -= std::min(took.bytes, link.mpi_in_flight);
                 },
                 [&](const session::Notice& notice) { output_.notice(link.ranks.front(), notice.line); },
                 [&](const session::Revoked&) { announce_abort(); },
                 [&](const session::StepFinished& finished) { on_node_end(link, finished.ending); },
                 [&](const session::Failed& failed) { on_node_failure(link, failed.message); },
                 [](const auto&) {},
             },
             message);
}

void RunningStep::on_task_end(const NodeLink& link, const session::TaskExited& end) {
  const int signal = end.exit.signal;
  const bool as_expected = (aborted_by_user_ && (signal == SIGINT || signal == SIGKILL)) ||
                           (pipe_closed_at_ && signal == SIGPIPE) ||
                           (mpi_failure_ && signal == SIGKILL && !end.out_of_memory);
  board_.record(end, as_expected);
  if (board_.has_reports() && !report_at_) report_at_ = steady_now() + kReportDelay;
  on_rank_end(link, end);
  if (terminating_) return;
  if (options_.step.wait && !wait_ends_at_) wait_ends_at_ = steady_now() + *options_.step.wait;
  if (options_.step.kill_on_bad_exit && (!end.exit.ok() || end.out_of_memory)) {
    report_ends();
    terminate(true);
  }
}

void RunningStep::on_node_end(NodeLink& link, Ending ending) {
  link.connection.reset();
  if (hub_) on_mpi_node_end(link, ending);
  if (!terminating_ && (ending == Ending::stopped || ending == Ending::time_limit)) announce_abort();
  for (const std::uint32_t rank : link.ranks) {
    output_.finish(rank);
    board_.record({.rank = rank, .exit = {.code = 1}}, true);  // counts only for a task that never started
  }
  if (board_.all_ended()) report_ends();
}

// The other tasks would wait for these for ever.
void RunningStep::on_node_failure(NodeLink& link, std::string_view why) {
  output_.say(fmt::format("srun: error: {}: {}", link.node, printable(why)));
  on_node_end(link, Ending::lost);
  terminating_ = true;
  send_to_all(session::StopTasks{});
}

void RunningStep::report_ends() {
  report_at_.reset();
  for (const std::string& line : board_.take_reports()) output_.say("srun: error: " + line);
}

void RunningStep::send_to_all(const session::ToSupervisor& message) {
  for (NodeLink& link : links_) link.send(message);
}

void RunningStep::inform(std::string_view message) {
  if (!options_.quiet) output_.say(fmt::format("srun: {}", message));
}

}  // namespace allot::cli::srun
