// The time, the chance and the trace of one simulation. Nothing else in it has a clock or a source of
// randomness, so a seed decides everything.
#pragma once

#include <fmt/core.h>

#include <array>
#include <functional>
#include <map>
#include <optional>

#include "base/ids.h"
#include "base/time.h"
#include "dice.h"

namespace allot::simulation {

using namespace std::chrono_literals;

// A fault, or a path through the product, that the simulation must meet. Define each at namespace scope.
class Occasion {
 public:
  enum class Kind : std::uint8_t { fault, path };

  Occasion(Kind of_kind, std::string_view called);
  Occasion(const Occasion&) = delete;
  [[nodiscard]] static const std::vector<const Occasion*>& all();

  Kind kind;
  std::string_view name;
  std::size_t index;  // in all()
};

[[nodiscard]] inline Occasion fault(std::string_view name) { return {Occasion::Kind::fault, name}; }
[[nodiscard]] inline Occasion path(std::string_view name) { return {Occasion::Kind::path, name}; }

enum class Checker : std::uint8_t { lost, twice, overallocated, usage, promise, drain };
inline constexpr auto kCheckers =
    std::to_array<std::string_view>({"lost", "twice", "overallocated", "usage", "promise", "drain"});

struct Failure {
  Checker checker;
  std::string what;
};

enum class Moment : std::uint8_t { before_commit, after_commit, while_acting };
inline constexpr std::uint32_t kMoments = 3;

struct Trial {
  unsigned seed = 0;
  bool small = false;  // a few jobs, so that every crash point can be tried
  // Besides its other faults, the controller dies at this one: commit times kMoments, plus a Moment.
  std::optional<std::uint32_t> crash_point;
  bool traced = false;
};

struct Findings {
  std::optional<Failure> failure;
  std::vector<std::uint64_t> counts = std::vector<std::uint64_t>(Occasion::all().size());
  std::uint32_t commits = 0;
  std::vector<std::string> trace;
};

// A host's wall clock, by how far it is from the true time.
struct Clock {
  Millis error{0};
};

class World {
 public:
  World(const Trial& of_trial, Instant start)
      : trial(of_trial), dice(of_trial.seed), now_(start), start_(start) {}

  [[nodiscard]] Instant now() const { return now_; }
  [[nodiscard]] Instant now(const Clock& clock) const { return now_ + clock.error; }
  void after(Millis delay, std::function<void()> action);
  // Runs actions in order of time, and then of their making, until stop() or a failure.
  void run();
  void stop() { is_over_ = true; }

  // Short spans are as likely as long ones, digit for digit, so that races are met.
  [[nodiscard]] Millis span_up_to(Millis most);
  // Each seed leaves out a third of the faults, since one kind can hide another.
  [[nodiscard]] bool allows(const Occasion& fault) const;
  [[nodiscard]] bool strikes(const Occasion& fault, std::size_t one_in, std::string_view where);
  void end_faults() { has_faults_ = false; }
  [[nodiscard]] bool has_faults() const { return has_faults_; }
  void count(const Occasion& occasion, std::string_view where);

  // The first stands.
  template <class... Values>
  void fail(Checker checker, fmt::format_string<Values...> text, Values&&... values) {
    if (!result.failure) result.failure = {checker, fmt::format(text, std::forward<Values>(values)...)};
  }
  template <class... Values>
  void say(std::string_view who, fmt::format_string<Values...> text, Values&&... values) {
    if (trial.traced) add_to_trace(who, fmt::format(text, std::forward<Values>(values)...));
  }

  const Trial trial;
  test::Dice dice;
  Findings result;

 private:
  void add_to_trace(std::string_view who, std::string_view text);

  Instant now_;
  Instant start_;
  std::multimap<Instant, std::function<void()>> agenda_;
  bool has_faults_ = true;
  bool is_over_ = false;
};

// "7/1" is the second attempt of job 7.
[[nodiscard]] std::string name_of(RunId run);

}  // namespace allot::simulation
