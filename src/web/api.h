// The addresses under /api: what each asks the source, and how long its answer is kept.
#pragma once

#include <set>

#include "web/answers.h"
#include "web/json.h"
#include "web/target.h"
#include "web/workers.h"

namespace allot::web {

class Api {
 public:
  // Refers to the source. `refresh` is what pages are told to wait.
  Api(Source& source, Reader reader, Seconds refresh);

  // These do not wait. The target's path begins with "api". Unless it fails, it responds, now or later.
  [[nodiscard]] Outcome<> serve(std::string_view method, const Target& target, const Respond& respond);
  void serve_metrics(const Respond& respond);

 private:
  using Make = std::function<Outcome<std::string>()>;
  struct Route {
    std::string key;  // if empty, nothing is kept
    Make make;
    Workers* workers = nullptr;  // if not the usual ones
    Millis life = Seconds{1};
    std::optional<Millis> longest_life;  // if not that of a view
    bool is_basic = false;               // see Answers::Recipe
  };

  [[nodiscard]] Outcome<Route> route(const Target& target);
  [[nodiscard]] Route site_route();
  [[nodiscard]] Route cluster_route();
  [[nodiscard]] Outcome<Route> plan_route(const Target& target);
  [[nodiscard]] Outcome<Route> history_route(const Target& target);
  [[nodiscard]] Outcome<Route> node_route(const Target& target);
  [[nodiscard]] Outcome<Route> jobs_route(const Target& target);
  [[nodiscard]] Outcome<Route> job_route(const Target& target);
  [[nodiscard]] Outcome<Route> log_route(const JobSelector& job, const Target& target);

  template <class View>
  [[nodiscard]] Outcome<Stamped<View>> ask(const overview::Question& question);
  template <class View>
  [[nodiscard]] Route view_route(std::string key, overview::Question question);
  [[nodiscard]] Outcome<std::string> describe_job(const JobSelector& job, const std::string& key);
  // The job, if the reader owns it or is an administrator.
  [[nodiscard]] Outcome<overview::JobView> own_job(const JobSelector& job);
  [[nodiscard]] Outcome<std::string> read_log(const overview::JobView& view, Stream stream,
                                              std::optional<std::uint64_t> offset);
  [[nodiscard]] Millis longest_life_of_views() const;
  [[nodiscard]] Outcome<bool> is_administrator();
  // Forgets the advice on a job that has changed since it was last looked at.
  void note_state(const std::string& key, const overview::JobLine& line);
  [[nodiscard]] Response response_to(Outcome<Response> outcome) const;

  Source& source_;
  Reader reader_;
  Seconds refresh_;
  Answers answers_;
  std::mutex states_mutex_;
  std::map<std::string, std::string> states_;
  std::mutex readings_mutex_;
  std::multiset<JobId> readings_;  // the jobs whose logs are being read
  // Apart, so that neither a long `why` nor a file system that hangs delays a page. Last, since they use the
  // rest.
  Workers for_views_{3};
  Workers for_advice_{2};
  Workers for_logs_{8};
};

}  // namespace allot::web
