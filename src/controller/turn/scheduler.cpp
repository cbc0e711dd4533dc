#include "controller/turn/scheduler.h"

namespace allot::controller {
namespace {

constexpr std::size_t kInputsPerTurn = 512;
// The end of a step is nearly always followed by its job's end, or by the next step. They can share a commit.
constexpr Millis kPatienceAfterStep{3};

bool is_end_of_step(const Input& input) {
  const auto* report = std::get_if<Report>(&input);
  return report != nullptr && std::holds_alternative<report::StepEnded>(report->body);
}

std::optional<std::vector<Input>> next_inputs(Mailbox<Input>& inbox, std::optional<Instant> until) {
  auto inputs = inbox.take(kInputsPerTurn, until);
  if (!inputs || inputs->size() != 1 || !is_end_of_step(inputs->front())) return inputs;
  auto more =
      inbox.take(kInputsPerTurn, std::min(until.value_or(Instant::max()), wall_clock() + kPatienceAfterStep));
  if (more) more->insert(more->begin(), std::move(inputs->front()));
  return more;
}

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
    while (auto inputs = next_inputs(inbox_, turns_.next_turn())) take_turn(std::move(*inputs));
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
