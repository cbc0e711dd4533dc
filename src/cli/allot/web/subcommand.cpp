// The options of web.
#include <memory>

#include "base/text/strings.h"
#include "cli/allot/line/subcommands.h"
#include "cli/allot/web/command.h"

namespace allot::cli {
namespace {

Result<std::uint16_t> read_port(std::string_view text) {
  const auto port = parse_u32(text);
  if (!port || *port > UINT16_MAX) return fail("give a port up to 65535, or 0 for any that is free");
  return static_cast<std::uint16_t>(*port);
}

Result<Seconds> read_refresh(std::string_view text) {
  constexpr std::uint32_t kLongestS = 300;
  const auto seconds = parse_u32(text);
  if (!seconds || *seconds == 0 || *seconds > kLongestS) return fail("give from 1 to 300 seconds");
  return Seconds{*seconds};
}

Result<> check_options(const WebOptions& options) {
  if (options.is_public && !options.secret_file.empty())
    return fail("--public asks for no secret, so it takes no --secret-file");
  if (options.only_metrics && !options.is_public && options.secret_file.empty())
    return fail("--metrics-only needs --secret-file FILE, or --public for no secret");
  if (options.only_metrics && options.refresh) return fail("--metrics-only has no pages to --refresh");
  return {};
}

}  // namespace

Subcommand web_subcommand(Common& common) {
  const auto options = std::make_shared<WebOptions>();
  std::vector<Parameter> parameters{
      {"--port", takes("N"), "If not 7411, or any free one if that is taken",
       reads(options->port, read_port)},
      {"--public", flag(), "A status page for anybody: no secret, no names, no logs and no changes",
       sets(options->is_public)},
      {"--metrics-only", flag(), "Serve only /metrics, for Prometheus", sets(options->only_metrics)},
      {"--listen", takes("ADDRESS"), "With either of those: an address other than 127.0.0.1, such as 0.0.0.0",
       stores_text(options->address)},
      {"--secret-file", takes("FILE", Offer::files),
       "Keep the secret there, so that it lasts; made if missing", stores_text(options->secret_file)},
      {"--refresh", takes("SECONDS"), "How often pages ask again; by default 2, on Slurm 5, and in public 10",
       reads(options->refresh, read_refresh)},
      slurm_flag(options->wants_slurm),
      json_flag(common, "Print the link as one line of JSON"),
  };
  return {.name = "web",
          .summary = "Serve a dashboard of the cluster and your jobs, behind a secret link",
          .parameters = std::move(parameters),
          .check = [options] { return check_options(*options); },
          .run = [&common, options] { return serve_web(*options, common.style); }};
}

}  // namespace allot::cli
