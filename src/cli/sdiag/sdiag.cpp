// sdiag: what the controller has done, and how long that took.
#include "cli/commands.h"
#include "cli/common/console.h"
#include "cli/common/failure_text.h"
#include "cli/common/filters.h"
#include "cli/common/monitoring.h"
#include "cli/common/options.h"
#include "cli/manual/catalogue.h"
#include "cli/sdiag/report.h"

namespace allot::cli {
namespace sdiag {
namespace {

constexpr int kFailedCallStatus = 255;  // as Slurm's

struct Settings {
  bool reset = false;
  CallOrder order = CallOrder::count;
  std::optional<std::string> cluster;
};

CommandLine command_line(Settings& settings) {
  const auto orders_by = [&](CallOrder order) -> OptionAction {
    return [&settings, order](std::string_view /*value*/) -> Result<> {
      settings.order = order;
      return {};
    };
  };
  constexpr std::string_view kAdvice = "`allot metrics --json` has these figures";
  return {
      .synopsis = "[OPTIONS]",
      .summary = "Shows what the controller has done since it started, and how long that took.",
      .options =
          {
              {'a', "all", flag(), "show the statistics; this is the default", sets(settings.reset, false)},
              {'r', "reset", flag(), "count from zero again; for administrators", sets(settings.reset)},
              {'i', "sort-by-id", flag(), "order calls by their number", orders_by(CallOrder::id)},
              {'t', "sort-by-time", flag(), "order calls by their total time",
               orders_by(CallOrder::total_time)},
              {'T', "sort-by-time2", flag(), "order calls by their mean time",
               orders_by(CallOrder::mean_time)},
              {'M', "cluster", takes("NAME"), "this cluster's name", stores(settings.cluster),
               "SLURM_CLUSTERS"},
              {0, "clusters", takes("NAME"), "", stores(settings.cluster)},
              {0, "json", may_take("VERSION"), "", not_supported("--json", kAdvice)},
              {0, "yaml", may_take("VERSION"), "", not_supported("--yaml", kAdvice)},
          },
      .notes =
          "A cycle is one turn of the scheduler, with its backfilling and its commit to disk.\n"
          "Times are in microseconds. A reset does not touch `allot metrics`.\n",
      .short_help = 'h'};
}

int report_failure(const Settings& settings, const CallFailure& failure) {
  print_bare_error((settings.reset ? "slurm_reset_statistics: " : "slurm_get_statistics: ") +
                   slurm_message(failure));
  return kFailedCallStatus;
}

}  // namespace
}  // namespace sdiag

int sdiag_main(int argc, char** argv) {
  using namespace sdiag;
  Settings settings;
  const auto operands = parse_command_line(command_line(settings), argc, argv);
  if (!operands) return operands.error().status;
  if (!operands->empty()) print_warning("it takes no arguments, so these have no effect");
  if (settings.cluster) {
    const auto cluster = ask<wire::ClusterState>(wire::call::QueryCluster{});
    if (!cluster) return report_failure(settings, cluster.error());
    if (!check_clusters(*settings.cluster, cluster->site.name)) return 1;
  }
  const auto diagnosis = ask_monitor<wire::monitor::Diagnosis>(wire::monitor::AskDiagnosis{settings.reset});
  if (!diagnosis) return report_failure(settings, diagnosis.error());
  print(settings.reset ? "Reset scheduling statistics\n"
                       : report_text(*diagnosis, settings.order, wall_clock()));
  return 0;
}

manual::Command describe_sdiag() {
  sdiag::Settings settings;
  return manual::describe(sdiag::command_line(settings));
}

}  // namespace allot::cli
