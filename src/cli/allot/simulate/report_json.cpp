#include "cli/allot/json.h"
#include "cli/allot/simulate/report.h"
#include "cli/allot/simulate/words.h"

namespace allot::cli {
namespace {

Json with_waits(Json json, const sim::Waits& waits) {
  json["jobs"] = waits.jobs;
  json["mean_bounded_slowdown"] = waits.mean_bounded_slowdown;
  json["mean_wait_s"] = waits.mean_s;
  json["p99_wait_s"] = waits.p99_s;
  json["max_wait_s"] = waits.max_s;
  return json;
}

Json json_of(const sim::Trace& trace, const Replayed& replayed) {
  const sim::Measures& measures = replayed.measures;
  Json json = with_waits({{"machine", replayed.scenario.machine},
                          {"processors", replayed.scenario.processors()},
                          {"policy", name_of(replayed.scenario.site.policy)}},
                         measures.overall);
  json["utilisation"] = measures.utilisation;
  json["jobs_that_waited"] = measures.waited;
  json["forecasts"] = measures.forecasts;
  json["forecast_error_s"] = measures.forecast_error_s;
  json["starts_now_error_s"] = measures.starts_now_error_s;
  json["forecasts_within_range"] = measures.within_range;
  json["changed_on_advice"] = replayed.replay.changed_on_advice;
  json["preemptions"] = replayed.replay.preemptions;
  json["skipped"] = Json::object();
  for (const auto& [skip, count] : replayed.replay.skipped)
    json["skipped"][std::string{words_of(skip).key}] = count;
  json["malformed_lines"] = json["by_size"] = json["by_account"] = Json::array();
  for (const sim::BadLine& bad : trace.bad_lines)
    json["malformed_lines"].push_back({{"line", bad.line}, {"fault", bad.fault}});
  for (const auto& [size, waits] : measures.by_size)
    json["by_size"].push_back(with_waits({{"least_cpus", size.least}, {"most_cpus", size.most}}, waits));
  for (const auto& [account, waits] : measures.by_account)
    json["by_account"].push_back(with_waits({{"account", account}}, waits));
  return json;
}

}  // namespace

std::string simulation_json(const sim::Trace& trace, const std::vector<Replayed>& all) {
  Json runs = Json::array();
  for (const Replayed& each : all) runs.push_back(json_of(trace, each));
  if (all.size() == 1) return dump(runs.front());
  return dump(Json{{"runs", runs}});
}

}  // namespace allot::cli
