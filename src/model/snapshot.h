// A cluster at one moment, with all that it takes to plan as its controller does.
#pragma once

#include "model/job/step.h"
#include "model/site/site.h"
#include "model/standing.h"

namespace allot {

// A job as the queue shows it: a waiting one has its reason in `wait`, and its priority by now.
struct QueueRow {
  Job job;
  std::optional<Forecast> forecast;
  std::vector<Step> steps;
  // Of a waiting job, unless jobs go in order of submission or an administrator has set its priority.
  std::optional<PriorityFactors> factors;

  static void fields(auto& s, auto& f) { f(1, s.job)(2, s.forecast)(3, s.steps)(4, s.factors); }
};

// A stay on some nodes.
struct Room {
  struct Part {
    std::uint32_t node = 0;  // a position in Site::nodes
    std::uint32_t tasks = 0;
    std::int64_t cpus = 0;
    std::int64_t memory_mib = 0;
    std::int64_t gpus = 0;

    static void fields(auto& s, auto& f) { f(1, s.node)(2, s.tasks)(3, s.cpus)(4, s.memory_mib)(5, s.gpus); }
  };
  std::string partition;
  std::vector<Part> parts;
  Window window;

  static void fields(auto& s, auto& f) { f(1, s.partition)(2, s.parts)(3, s.window); }
};

// The lines in which jobs are booked. Each has a depth of its own, so that jobs which wait for a night, a
// maintenance or a limit do not leave today's without a booking, and so that an overdue job gets one whoever
// is ahead.
enum class Line : std::uint8_t { ordinary, deferred, preempting, overdue };

// What the plan keeps for a waiting job.
struct BookedRoom {
  JobId job{};
  Line line = Line::ordinary;
  Room room;
  std::optional<Room> guarantee;  // its room if every prediction fails

  static void fields(auto& s, auto& f) { f(1, s.job)(2, s.line)(3, s.room)(4, s.guarantee); }
};

// One of the runs from which a user's next is predicted.
struct PastRun {
  JobId job{};
  std::uint32_t cpus = 0;
  Instant submitted;
  double limit_s = 0;
  double lasted_s = 0;
  double log_lasted = 0;
  double credit = 1;  // lowered by later runs that belie it

  static void fields(auto& s, auto& f) {
    f(1, s.job)(2, s.cpus)(3, s.submitted)(4, s.limit_s)(5, s.lasted_s)(6, s.log_lasted)(7, s.credit);
  }
};

// What the controller has learnt of run times.
struct Experience {
  struct OfUser {
    UserId user{};
    std::vector<PastRun> runs;  // newest first

    static void fields(auto& s, auto& f) { f(1, s.user)(2, s.runs); }
  };
  std::vector<OfUser> users;
  Seconds usual_stay{0};

  static void fields(auto& s, auto& f) { f(1, s.users)(2, s.usual_stay); }
};

struct Snapshot {
  Instant time;
  Site site;  // completed, and with its members
  std::vector<NodeStatus> nodes;
  std::vector<Person> people;
  std::vector<Consumption> consumptions;
  Experience experience;
  Instant ranked_at;  // the queue's order goes by ages and fair share as they were then
  std::vector<BookedRoom> bookings;
  std::vector<QueueRow> jobs;  // the unsettled ones, in order of id

  static void fields(auto& s, auto& f) {
    f(1, s.time)(2, s.site)(3, s.nodes)(4, s.people)(5, s.consumptions)(6, s.experience)(7, s.ranked_at);
    f(8, s.bookings)(9, s.jobs);
  }
};

}  // namespace allot
