#include "controller/turn/waiters.h"

#include <utility>

namespace allot::controller {

Waiters::Wish Waiters::wish_of(const Command& call) {
  if (const auto* await = std::get_if<wire::call::AwaitJob>(&call)) return await->until;
  StepRequest request = std::get<wire::call::CreateStep>(call).request;
  request.name.clear();
  return request;
}

void Waiters::add(JobId job, OpenCall call) {
  const auto line = lines_.try_emplace({job, wish_of(call.call)}).first;
  places_.try_emplace(call.caller.answer.get(), line, ++arrivals_);
  line->second.emplace(arrivals_, std::move(call));
}

void Waiters::touch(JobId job) {
  if (const auto line = first_line_of(job); line != lines_.end() && line->first.first == job)
    touched_.insert(job);
}

void Waiters::retry(const std::function<bool(OpenCall&)>& take) {
  std::map<std::uint64_t, Lines::iterator> fronts;
  for (const JobId job : std::exchange(touched_, {})) {
    for (auto line = first_line_of(job); line != lines_.end() && line->first.first == job; ++line) {
      fronts.emplace(line->second.begin()->first, line);
    }
  }
  while (!fronts.empty()) {
    const auto line = fronts.extract(fronts.begin()).mapped();
    Line& calls = line->second;
    const wire::ReplySink* answer = calls.begin()->second.caller.answer.get();
    if (!take(calls.begin()->second)) continue;
    if (calls.size() > 1) fronts.emplace(std::next(calls.begin())->first, line);
    std::ignore = remove(answer);
  }
}

std::optional<OpenCall> Waiters::remove(const wire::ReplySink* answer) {
  const auto place = places_.extract(answer);
  if (!place) return std::nullopt;
  const auto [line, arrival] = place.mapped();
  OpenCall call = std::move(line->second.extract(arrival).mapped());
  if (line->second.empty()) lines_.erase(line);
  return call;
}

}  // namespace allot::controller
