#include "agent/appraiser.h"

#include <spdlog/spdlog.h>

#include "model/limits.h"

namespace allot::agent {
namespace {

// They run beside other users' jobs, and so must stay few.
constexpr std::size_t kAtOnce = 2;
constexpr std::size_t kMostWaiting = 200;
constexpr Seconds kPatience{30};

}  // namespace

Appraiser::Appraiser(host::EventLoop& loop, wire::ReportSink& controller, const std::string& socket,
                     const std::string& commands_dir)
    : loop_(loop),
      controller_(controller),
      program_(commands_dir + "/allot"),
      environment_(host::chore_environment(socket, commands_dir)) {}

void Appraiser::appraise(std::string node, RunId run, order::Appraise order) {
  if (waiting_.size() == kMostWaiting) return controller_.send({std::move(node), report::Appraised{run}});
  waiting_.push_back({std::move(node), run, std::move(order)});
  begin_waiting();
}

void Appraiser::begin_waiting() {
  for (; !waiting_.empty() && running_.size() < kAtOnce; waiting_.pop_front()) {
    const Task& task = waiting_.front();
    const Identity& owner = task.order.owner;
    host::Chore chore{.name = "appraisal of job " + task.order.job,
                      .command = {program_, "appraise", task.order.job, std::to_string(number(owner.user)),
                                  std::to_string(number(owner.group))},
                      .environment = environment_,
                      .timeout = kPatience,
                      .kept_bytes = limits::kAppraisalBytes};
    for (const GroupId group : owner.supplementary_groups)
      chore.command.push_back(std::to_string(number(group)));
    const auto place = running_.emplace(running_.end());
    place->emplace(loop_, chore, [this, place, node = task.node, run = task.run](const auto& failure) {
      if (failure) spdlog::warn("{}", *failure);
      controller_.send({node, report::Appraised{run, failure ? "" : (*place)->end_of_output()}});
      running_.erase(place);
      begin_waiting();
    });
  }
}

}  // namespace allot::agent
