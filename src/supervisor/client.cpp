#include "supervisor/client.h"

#include <fmt/core.h>

#include "base/overloaded.h"
#include "model/limits.h"
#include "supervisor/helpers/file_writer.h"

namespace allot::supervisor {
namespace {

constexpr std::size_t kMostHeldBytes = 4 * wire::kMaxRequestBytes;

}  // namespace

Client::Client(host::EventLoop& loop, RunningJob& run, Fd connection, std::size_t& held_by_all)
    : loop_(loop),
      run_(run),
      held_by_all_(held_by_all),
      channel_(loop, std::move(connection), [this] { hear(); }),
      relay_(loop, channel_) {
  send(session::Attached{});
}

// What is asked for during the prolog is kept until that has passed.
void Client::count_held_bytes() {
  const std::size_t now = std::max(channel_.held_bytes(), run_.in_prolog() ? held_ : 0);
  held_by_all_ += now - std::exchange(held_, now);
}

void Client::hear() {
  const std::size_t before = held_;
  count_held_bytes();
  if (held_ > before && held_by_all_ > kMostHeldBytes) {
    send(session::Failed{
        fmt::format("the job's commands are sending this node over {} MiB at once", kMostHeldBytes >> 20)});
    channel_.close();
  }
  while (auto message = channel_.receive<session::ToSupervisor>()) {
    const auto* finish = std::get_if<session::Finish>(&*message);
    if (purpose_ == Purpose::undecided) {
      handle_first(std::move(*message));
    } else if (purpose_ == Purpose::step) {
      handle_for_step(*message);
    } else if (purpose_ == Purpose::file) {
      handle_for_file(*message);
    } else if (purpose_ == Purpose::hold && finish != nullptr) {
      purpose_ = Purpose::let_go;
      run_.let_go(finish->exit);
    }
  }
  if (purpose_ == Purpose::step) resume_step();
  if (!channel_.closed()) return;
  if (purpose_ == Purpose::hold) run_.lose_holder();
  if (purpose_ == Purpose::step) run_.stop_step(step_, Manner::at_once);
}

void Client::handle_first(session::ToSupervisor message) {
  if (std::holds_alternative<session::QueryUsage>(message) && channel_.unsent_bytes() == 0) {
    send(run_.usage_report());
  } else if (std::holds_alternative<session::Hold>(message)) {
    if (!run_.hold()) return refuse("the allocation is not one that this command can hold");
    purpose_ = Purpose::hold;
  } else if (auto* start = std::get_if<session::StartTasks>(&message)) {
    step_ = start->step;
    if (const auto started = run_.start_step(std::move(*start), relay_); !started) {
      return refuse(started.error().message);
    }
    purpose_ = Purpose::step;
  } else if (auto* file = std::get_if<session::ReceiveFile>(&message)) {
    if (file->path.size() > limits::kPathBytes) return refuse("the file's path is too long");
    file_ = std::move(*file);
    purpose_ = Purpose::file;
  } else {
    refuse("the job's supervisor got a message out of turn");
  }
}

void Client::handle_for_step(const session::ToSupervisor& message) {
  // Output outlasts the step.
  if (const auto* pause = std::get_if<session::PauseOutput>(&message))
    return relay_.pause_output(pause->paused);
  RunningStep* step = run_.step(step_);
  if (step == nullptr) return;
  const auto input = [&](const session::Input& more) {
    if (!relay_.add_input(more.bytes)) channel_.close();
  };
  const auto for_mpi = [&](const session::ToHelper& more) {
    if (step->mpi() == nullptr || !step->mpi()->feed(more.bytes)) channel_.close();
  };
  std::visit(Overloaded{input, for_mpi, [&](const session::CloseInput& /*close*/) { relay_.close_input(); },
                        [&](const session::Resize& size) { relay_.resize(size); },
                        [&](const session::SignalTasks& signal) { step->signal_from_srun(signal.signal); },
                        [&](const session::StopTasks& stop) {
                          run_.stop_step(step_, stop.gently ? Manner::with_grace : Manner::at_once);
                        },
                        [&](const auto& /*out_of_turn*/) { channel_.close(); }},
             message);
}

void Client::resume_step() {
  relay_.resume();
  if (RunningStep* step = run_.step(step_); step != nullptr && step->mpi() != nullptr) step->mpi()->resume();
}

Result<> Client::receive_file() {
  auto stream = make_socket_pair();
  ALLOT_TRY(stream);
  const auto birth = run_.fork_helper();
  ALLOT_TRY(birth);
  if (birth->child == 0) write_file(run_.owner(), birth->inside, stream->theirs.get(), file_);
  transfer_.emplace(loop_, channel_, std::move(stream->ours));
  return {};
}

void Client::handle_for_file(const session::ToSupervisor& message) {
  const auto* more = std::get_if<session::ToHelper>(&message);
  if (more == nullptr || !transfer_ || !transfer_->feed(more->bytes)) channel_.close();
}

void Client::refuse(std::string why) {
  purpose_ = Purpose::refused;
  send(session::Failed{std::move(why)});
}

bool Client::settle() {
  count_held_bytes();
  // The prolog may be what makes the file's folder.
  if (purpose_ == Purpose::file && !transfer_ && !run_.in_prolog()) {
    if (const auto begun = receive_file(); !begun) refuse(begun.error().message);
  }
  if (const auto reason = run_.stopped_for(); reason && purpose_ == Purpose::hold) {
    if (!std::exchange(told_of_stop_, true)) send(session::Revoked{*reason});
  }
  const bool has_all = channel_.unsent_bytes() == 0;
  if (purpose_ == Purpose::step) return relay_.finished() && has_all;
  const bool has_said_all = purpose_ == Purpose::refused || (transfer_ && transfer_->finished());
  return channel_.closed() || run_.over() || (has_said_all && has_all);
}

}  // namespace allot::supervisor
