#include "controller/turn/scheduler.h"

namespace allot::controller {
namespace {

constexpr std::size_t kInputsPerTurn = 512;

}  // namespace

Scheduler::Scheduler(DurableCore state, View& view, Postman& postman, Statistics& statistics,
                     std::function<void()> on_shutdown)
    : view_(view),
      postman_(postman),
      statistics_(statistics),
      on_shutdown_(std::move(on_shutdown)),
      turns_(std::move(state), *this, statistics) {}

void Scheduler::post(Input input) {
  turns_.expect(input);
  inbox_.post(std::move(input));
}

void Scheduler::start(wire::OrderSink& nodes, std::string socket) {
  nodes_ = &nodes;
  errands_.emplace(std::move(socket), [this](core::ErrandResult result) { post(std::move(result)); });
  take_turn(*inbox_.take(std::numeric_limits<std::size_t>::max(), wall_clock()));
  thread_ = std::thread{[this] {
    while (auto inputs = inbox_.take(kInputsPerTurn, turns_.next_turn())) take_turn(std::move(*inputs));
  }};
}

void Scheduler::stop() {
  inbox_.close();
  if (thread_.joinable()) thread_.join();
  errands_.reset();
}

void Scheduler::take_turn(std::vector<Input> inputs) {
  const Stopwatch watch;
  turns_.decide(wall_clock(), std::move(inputs));
  turns_.act();
  statistics_.note_turn(watch.elapsed_s());
}

void Scheduler::mail(std::vector<Letter> letters) {
  const auto rules = view_.rules();
  postman_.post(std::move(letters), {rules, &rules->site()});
}

}  // namespace allot::controller
