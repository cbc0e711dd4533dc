#include "supervisor/client.h"

#include "base/overloaded.h"

namespace allot::supervisor {

Client::Client(host::EventLoop& loop, RunningJob& run, Fd connection)
    : run_(run), channel_(loop, std::move(connection), [this] { hear(); }), relay_(loop, channel_) {
  send(session::Attached{});
}

void Client::hear() {
  while (auto message = channel_.receive<session::ToSupervisor>()) {
    const auto* finish = std::get_if<session::Finish>(&*message);
    if (purpose_ == Purpose::undecided) {
      handle_first(std::move(*message));
    } else if (purpose_ == Purpose::step) {
      handle_for_step(*message);
    } else if (purpose_ == Purpose::hold && finish != nullptr) {
      purpose_ = Purpose::let_go;
      run_.let_go(finish->exit);
    }
  }
  if (purpose_ == Purpose::step) relay_.resume();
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
  } else {
    refuse("the job's supervisor got a message out of turn");
  }
}

void Client::handle_for_step(const session::ToSupervisor& message) {
  RunningStep* step = run_.step(step_);
  if (step == nullptr) return;
  const auto input = [&](const session::Input& more) {
    if (!relay_.add_input(more.bytes)) channel_.close();
  };
  std::visit(Overloaded{input, [&](const session::CloseInput& /*close*/) { relay_.close_input(); },
                        [&](const session::Resize& size) { relay_.resize(size); },
                        [&](const session::SignalTasks& signal) { step->signal_from_srun(signal.signal); },
                        [&](const session::StopTasks& stop) {
                          run_.stop_step(step_, stop.gently ? Manner::with_grace : Manner::at_once);
                        },
                        [&](const auto& /*out_of_turn*/) { channel_.close(); }},
             message);
}

void Client::refuse(std::string why) {
  purpose_ = Purpose::refused;
  send(session::Failed{std::move(why)});
}

bool Client::settle() {
  if (const auto reason = run_.stopped_for(); reason && purpose_ == Purpose::hold) {
    if (!std::exchange(told_of_stop_, true)) send(session::Revoked{*reason});
  }
  const bool has_all = channel_.unsent_bytes() == 0;
  if (purpose_ == Purpose::step) return relay_.finished() && has_all;
  return channel_.closed() || run_.over() || (purpose_ == Purpose::refused && has_all);
}

}  // namespace allot::supervisor
