// What the core expects of the waiting jobs, as of one moment. It never changes, so any thread may read it.
#pragma once

#include "core/habits/promise.h"
#include "core/queue/shape.h"

namespace allot::core {

struct Foresight {
  struct Start {
    Instant likely;
    Window range;
  };
  std::map<JobId, Start> starts;
  std::map<Shape, Promise> promises;  // if the policy predicts

  // `booked` is what the plan has for the job.
  [[nodiscard]] std::optional<Forecast> forecast(JobId job, std::optional<Forecast> booked) const {
    const auto found = starts.find(job);
    if (found == starts.end()) return booked;
    Forecast forecast = std::move(booked).value_or(Forecast{});
    forecast.start = found->second.likely;
    forecast.range = found->second.range;
    return forecast;
  }

  // A job that came later, is far down the queue or is not ready to start is taken for a newcomer's.
  [[nodiscard]] Promise promise(const Job& job) const {
    if (const auto found = promises.find(Shape{job}); found != promises.end()) return found->second;
    const Habits none;
    return promise_of(job, none.expect(job), patience_of(none, Seconds{0}));
  }
};

}  // namespace allot::core
