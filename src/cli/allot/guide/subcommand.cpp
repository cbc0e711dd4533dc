// The options of `allot guide`.
#include <memory>

#include "cli/allot/guide/command.h"
#include "cli/allot/line/subcommands.h"

namespace allot::cli {
namespace {

Result<> check(const GuideOrder& order) {
  if (order.wants_slurm && !order.site_file.empty())
    return fail("--site asks no cluster, so it takes no --slurm");
  if (order.only_script && order.only_reference) return fail("give --quick or --script, and not both");
  if (order.only_script && order.format) return fail("a script has one form, so --script takes no --format");
  if (order.overwrite && order.out.empty()) return fail("--force goes with --out FILE");
  return {};
}

}  // namespace

Subcommand guide_subcommand(Common& common) {
  const auto order = std::make_shared<GuideOrder>();
  return {
      .name = "guide",
      .summary = "Print this cluster's guide for users, with a job script that it accepts",
      .parameters = {{"--quick", flag(), "Only the one-page quick reference", sets(order->only_reference)},
                     {"--script", flag(), "Only the job script", sets(order->only_script)},
                     {"--format", takes("FORMAT", "text markdown html"),
                      "text, markdown or html; by default as --out ends, or else text",
                      reads(order->format, read_guide_format)},
                     {"-o,--out", takes("FILE", Offer::files), "The file to write, if not to stdout",
                      stores_text(order->out)},
                     {"--force", flag(), "Replace that file if it exists", sets(order->overwrite)},
                     {"--site", takes("FILE", Offer::files), "Use this site file, and ask no cluster",
                      stores_text(order->site_file)},
                     slurm_flag(order->wants_slurm),
                     json_flag(common)},
      .check = [order] { return check(*order); },
      .run = [&common, order] { return write_guide(*order, common.style); }};
}

}  // namespace allot::cli
