#include "cli/allot/metrics/metrics.h"

#include "cli/allot/answers/source/source.h"
#include "cli/allot/json.h"
#include "cli/allot/metrics/from_slurm.h"
#include "cli/common/console.h"
#include "cli/common/failure_text.h"
#include "cli/common/monitoring.h"

namespace allot::cli::metrics {
namespace {

Result<Families> gather(advice::Engine engine) {
  if (engine == advice::Engine::slurm) {
    const auto metrics = ask_slurm();
    ALLOT_TRY(metrics);
    return families_of(*metrics);
  }
  const auto metrics = ask_monitor<wire::monitor::Metrics>(wire::monitor::AskMetrics{});
  if (!metrics) return fail(slurm_message(metrics.error()));
  return families_of(*metrics);
}

Json json_of(const Family& family) {
  Json list = Json::array();
  for (const Series& series : family.series) {
    Json labels = Json::object();
    for (const Label& label : series.labels) labels[std::string{label.name}] = label.value;
    list.push_back({{"name", family.name + std::string{series.suffix}},
                    {"labels", std::move(labels)},
                    {"value", Json::parse(number_text(series.value), nullptr, false)}});
  }
  return {{"name", family.name},
          {"type", type_name(family.type)},
          {"help", family.help},
          {"series", std::move(list)}};
}

std::string json_text(const Families& families) {
  Json list = Json::array();
  for (const Family& family : families) list.push_back(json_of(family));
  return dump({{"time", unix_seconds(wall_clock())}, {"metrics", std::move(list)}});
}

}  // namespace

Result<std::string> prometheus_text(advice::Engine engine) { return gather(engine).map(exposition); }

Result<int> print_metrics(bool wants_slurm, Style style) {
  const auto families = gather(answers::open_source(wants_slurm)->engine());
  ALLOT_TRY(families);
  print(style == Style::json ? json_text(*families) : exposition(*families));
  return 0;
}

}  // namespace allot::cli::metrics
