#include "cli/json/values.h"

#include <cstring>

#include "words/slurm_words.h"

namespace allot::cli::json {
namespace {

void open_number(Writer& out, Key key, bool set, bool infinite) {
  out.open_object(key);
  out.flag("set", set);
  out.flag("infinite", infinite);
}

void whole_number(Writer& out, Key key, std::optional<std::int64_t> value, bool infinite) {
  open_number(out, key, value.has_value(), infinite);
  out.integer("number", value.value_or(0));
  out.close();
}

std::string signal_name(int signal) {
  if (signal == 0) return "";
  const char* name = ::sigabbrev_np(signal);
  return name != nullptr ? name : std::to_string(signal);
}

}  // namespace

void amount(Writer& out, Key key, std::optional<std::int64_t> value) { whole_number(out, key, value, false); }
void limit(Writer& out, Key key, std::optional<std::int64_t> value) { whole_number(out, key, value, !value); }
void instant(Writer& out, Key key, std::optional<Instant> time) { amount(out, key, seconds_or_zero(time)); }

void real_amount(Writer& out, Key key, std::optional<double> value) {
  open_number(out, key, value.has_value(), false);
  out.real("number", value.value_or(0));
  out.close();
}

void empty_texts(Writer& out, Keys keys) {
  for (const Key key : keys) out.text(key, "");
}

void empty_lists(Writer& out, Keys keys) {
  for (const Key key : keys) out.texts(key, {});
}

void zeros(Writer& out, Keys keys) {
  for (const Key key : keys) out.integer(key, 0);
}

void zero_amounts(Writer& out, Keys keys) {
  for (const Key key : keys) amount(out, key, 0);
}

void unset_amounts(Writer& out, Keys keys) {
  for (const Key key : keys) amount(out, key, std::nullopt);
}

void exit_code(Writer& out, Key key, ExitStatus exit) {
  const bool signalled = exit.signal != 0;
  out.object(key, [&] {
    out.texts("status", {signalled ? "SIGNALED" : (exit.ok() ? "SUCCESS" : "ERROR")});
    amount(out, "return_code", signalled ? std::nullopt : std::optional{exit.code});
    amount(out, "signal/id", signalled ? std::optional{exit.signal} : std::nullopt);
    out.text("signal/name", signal_name(exit.signal));
  });
}

std::vector<std::string> state_names(JobState state) {
  std::vector<std::string> names;
  if (state == JobState::requeued) names.emplace_back(long_name(SlurmState::pending));
  names.emplace_back(long_name(slurm_state(state)));
  return names;
}

std::vector<std::string> queue_state_names(const Job& job) {
  std::vector<std::string> names = state_names(job.state);
  if (job.configuring() || job.completing()) names.emplace_back(long_name(queue_state(job)));
  return names;
}

}  // namespace allot::cli::json
