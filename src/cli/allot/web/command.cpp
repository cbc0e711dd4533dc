#include "cli/allot/web/command.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>

#include "base/text/strings.h"
#include "cli/allot/answers/source/source.h"
#include "cli/allot/web/sources.h"
#include "cli/common/accounts_of_host.h"
#include "cli/common/console.h"
#include "web/dashboard.h"
#include "web/json_writer.h"

namespace allot::cli {
namespace {

constexpr Seconds kPublicRefresh{10};

Result<std::unique_ptr<web::Server>> listen(const WebOptions& options) {
  auto server = web::Server::listen(options.address, options.port.value_or(kUsualWebPort));
  if (!server && server.error().system_code == EADDRINUSE) {
    if (options.port) return fail(server.error().message + "; without --port, a free one is taken");
    server = web::Server::listen(options.address, 0);
  }
  ALLOT_TRY(server);
  if ((*server)->endpoint().is_loopback || options.is_public || options.only_metrics) return server;
  return fail(
      "the dashboard acts as you and does not encrypt, so it listens only on loopback; reach it with `ssh "
      "-L`, or "
      "give --public or --metrics-only");
}

Result<web::Access> access_for(const WebOptions& options) {
  web::Access access{.takes_any_host = options.is_public || options.only_metrics};
  if (options.is_public) return access;
  auto secret = options.secret_file.empty() ? web::fresh_secret() : web::lasting_secret(options.secret_file);
  ALLOT_TRY(secret);
  access.secret = std::move(*secret);
  return access;
}

std::string authority_of(const web::Endpoint& endpoint) {
  const bool is_six = endpoint.address.find(':') != std::string::npos;
  return fmt::format("{}:{}", is_six ? '[' + endpoint.address + ']' : endpoint.address, endpoint.port);
}

std::string ssh_hint(const web::Endpoint& endpoint, const std::string& user) {
  std::array<char, HOST_NAME_MAX + 1> host{};
  if (std::getenv("SSH_CONNECTION") == nullptr || ::gethostname(host.data(), host.size() - 1) != 0) return "";
  return fmt::format("First, on the computer with your browser:\n\n    ssh -N -L {}:{} {}@{}\n\n",
                     endpoint.port, authority_of(endpoint), printable(user), printable(host.data()));
}

std::string announcement(const web::Endpoint& endpoint, const web::Settings& settings,
                         std::string_view engine, Style style) {
  const std::optional<std::string>& secret = settings.access.secret;
  const std::string url = "http://" + authority_of(endpoint) + '/';
  const std::string link = url + (settings.only_metrics ? "metrics" : secret ? "#secret=" + *secret : "");
  if (style == Style::json) {
    web::JsonWriter out;
    out.object([&] {
      out.member("link", link).member("url", url).member("port", endpoint.port).member("secret", secret);
      out.member("engine", engine).member("pid", ::getpid());
    });
    return std::move(out).take() + '\n';
  }
  if (settings.only_metrics) return fmt::format("The metrics are at {}\nCtrl-C stops the server.\n", link);
  if (!secret) return fmt::format("The public dashboard is at {}\nCtrl-C stops it.\n", link);
  return fmt::format(
      "The dashboard is at\n\n    {}\n\n{}Whoever has that link can act as you. Ctrl-C stops it.\n", link,
      ssh_hint(endpoint, settings.reader.name));
}

}  // namespace

Result<int> serve_web(const WebOptions& options, Style style) {
  const auto server = listen(options);
  ALLOT_TRY(server);
  const auto access = access_for(options);
  ALLOT_TRY(access);
  const web::Reader reader{calling_user(), user_name(calling_user()), options.is_public};
  const bool is_slurm = answers::open_source(options.wants_slurm)->engine() == advice::Engine::slurm;
  const auto source = is_slurm ? dashboard::slurm_source(reader) : dashboard::own_source();
  const Seconds refresh =
      options.refresh.value_or(options.is_public ? kPublicRefresh : source->tempo().refresh);
  const web::Settings settings{*access, reader, refresh, options.only_metrics};
  if (const auto site = source->ask({overview::AskSite{}}); !site)
    print_note("there is nothing to show yet: " + site.error().message);

  web::Dashboard dashboard{*source, settings};
  print(announcement((*server)->endpoint(), settings, source->engine(), style));
  if (std::fflush(stdout) != 0) return fail_errno("could not write the link");
  (*server)->run(std::bind_front(&web::Dashboard::serve, &dashboard), web::guarding_headers(*access));
  // A worker may be waiting for a cluster or a file system that hangs, and there is nothing to save.
  std::_Exit(0);
}

}  // namespace allot::cli
