// The `allot` program: reads the command line, and calls one of commands.h.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cstdio>

#include "base/text/hostlist.h"
#include "base/text/sizes.h"
#include "base/text/strings.h"
#include "base/text/times.h"
#include "base/version.h"
#include "cli/allot/answers/commands.h"
#include "cli/allot/hosts/commands.h"
#include "cli/allot/moving/commands.h"
#include "cli/allot/report.h"
#include "cli/allot/rules/commands.h"
#include "cli/allot/simulate/command.h"
#include "cli/common/console.h"
#include "cli/common/process.h"
#include "site/text/amounts.h"

namespace {

using namespace allot;
using namespace allot::cli;

constexpr int kUsageStatus = 2;
constexpr const char* kSiteUsage = "name one site file, as in `allot site check site.toml`";
constexpr const char* kSlurmHelp = "Ask Slurm, even if a cluster of allot's is there";
constexpr const char* kExportUsage = "type `allot export slurm --site FILE --out DIR`";
constexpr const char* kImportUsage = "type `allot import slurm [slurm.conf] [--dump FILE] [--out FILE]`";

struct Arguments {
  bool version = false;
  bool json = false;
  bool foreground = false;
  bool cancel_jobs = false;
  std::string state_dir;
  std::string file;  // of `site check` and `modules`
  std::string name;  // of a module, or of a user whose block is lifted
  Claim claim;
  Setup setup;  // less its state folder and its claim
  wire::call::MakeToken token{kUsualTokenLife};
  wire::call::Revoke revocation;
  Simulation simulation;
  Export exported;
  Import imported;
  Question question;                                // less its style
  std::optional<std::vector<std::string>> command;  // what follows "--"
};

// Not CLI11's own conversion, which reads "010" as eight.
std::uint32_t read_count(const std::string& option, const std::string& text) {
  const auto count = parse_u32(text);
  if (!count || *count == 0)
    throw CLI::ValidationError(option, "'" + printable(text) + "' is not a count of 1 or more");
  return *count;
}

std::uint64_t read_memory(const std::string& text) {
  const auto mib = parse_size_mib(text);
  if (!mib || *mib == 0)
    throw CLI::ValidationError("--memory", mib ? "a node needs some" : mib.error().message);
  return *mib;
}

// As the site file spells it.
template <class Value>
Value read_with(site::Parsed<Value> parsed, const std::string& option) {
  if (!parsed) throw CLI::ValidationError(option, parsed.error().message + "; " + parsed.error().fix);
  return std::move(*parsed);
}

void read_hosts(const std::string& option, const std::string& text, std::vector<std::string>& hosts) {
  const auto names = expand_hostlist(text);
  if (!names || names->empty())
    throw CLI::ValidationError(option, names ? "it names no host" : names.error().message);
  hosts.insert(hosts.end(), names->begin(), names->end());
}

void add_value(CLI::App& app, const std::string& option, const std::string& type, const std::string& help,
               const std::function<void(const std::string&)>& take) {
  app.add_option_function<std::string>(option, take, help)->type_name(type)->take_last();
}

CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& help, Arguments& arguments) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.add_flag("--json", arguments.json, "Print the result as JSON");
  add_value(command, "--state", "DIR", "The cluster whose state and socket are in this folder",
            [&](const std::string& folder) {
              if (folder.empty()) throw CLI::ValidationError("--state", "the folder's name is empty");
              arguments.state_dir = folder;
            });
  return command;
}

void add_text(CLI::App& app, const std::string& option, const std::string& type, const std::string& help,
              std::string& out) {
  add_value(app, option, type, help, [option, &out](const std::string& text) {
    if (text.empty()) throw CLI::ValidationError(option, "it is empty");
    out = text;
  });
}

CLI::App& add_setup(CLI::App& app, const std::string& name, const std::string& help, Arguments& arguments) {
  CLI::App& command = add_command(app, name, help, arguments);
  add_text(command, "--name", "NAME", "This host's name in the cluster, if not its own",
           arguments.setup.name);
  add_value(command, "--cpus", "N", "For a trial: claim this many CPUs, and bind no job to any",
            [&](const std::string& text) { arguments.claim.cpus = read_count("--cpus", text); });
  add_value(command, "--memory", "SIZE", "For a trial: claim this much memory",
            [&](const std::string& text) { arguments.claim.memory_mib = read_memory(text); });
  command.add_flag("!--no-start", arguments.setup.start, "Leave the daemon for `allot up` to start");
  return command;
}

void add_init_and_join(CLI::App& app, Arguments& arguments) {
  Setup& setup = arguments.setup;
  CLI::App& init =
      add_setup(app, "init", "Make this host the controller of a cluster of many machines", arguments);
  add_text(init, "--listen", "ADDRESS", "Where other hosts reach this one, as in head or 10.0.0.1:6817",
           setup.listen);
  add_text(init, "--site", "FILE", "The site file, if not site.toml in the state folder",
           arguments.claim.site_file);
  add_value(init, "--certificate-life", "TIME", "How long each certificate lasts; 365d at first",
            [&](const std::string& text) {
              setup.certificate_life = read_with(site::duration(text), "--certificate-life");
              if (setup.certificate_life < Seconds{5} || setup.certificate_life > std::chrono::days{3650})
                throw CLI::ValidationError("--certificate-life", "give from 5s to 3650d");
            });
  CLI::App& join = add_setup(app, "join", "Enrol this host in such a cluster", arguments);
  join.add_option("TOKEN", setup.token, "From `allot init` or `allot token`; - reads it from stdin")
      ->type_name("");
  add_text(join, "--listen", "ADDRESS", "Where other hosts reach this one, if not as the controller does",
           setup.listen);
  add_text(join, "--controller", "ADDRESS", "Where the controller is, if it has moved; needs no token",
           setup.controller);
}

void add_register(CLI::App& app, Arguments& arguments) {
  wire::call::MakeToken& wanted = arguments.token;
  CLI::App& token = add_command(app, "token", "Print a token for `allot join`", arguments);
  add_value(token, "--host", "NAMES", "For these hosts alone, once each; else for any new compute node",
            [&](const std::string& text) { read_hosts("--host", text, wanted.hosts); });
  add_value(token, "--role", "ROLE",
            "Of a host that the site file lacks: compute, login, interactive or transfer",
            [&](const std::string& text) {
              wanted.role = static_cast<NodeRole>(
                  read_with(site::one_of(text, {"compute", "login", "interactive", "transfer"}), "--role"));
            });
  add_value(token, "--expires", "TIME", "How long it lasts; 2h by default",
            [&](const std::string& text) { wanted.life = read_with(site::duration(text), "--expires"); });
  add_command(app, "hosts", "List the hosts that have joined", arguments);
  CLI::App& revoke = add_command(app, "revoke", "Void the certificates of hosts, or every token", arguments);
  revoke
      .add_option_function<std::vector<std::string>>(
          "HOSTS",
          [&](const std::vector<std::string>& lists) {
            for (const std::string& list : lists) read_hosts("HOSTS", list, arguments.revocation.hosts);
          },
          "Names or host lists")
      ->type_name("");
  revoke.add_flag("--tokens", arguments.revocation.tokens, "Void every token");
}

void add_up(CLI::App& app, Arguments& arguments) {
  CLI::App& up = add_command(app, "up", "Start a cluster on this machine", arguments);
  Claim& claim = arguments.claim;
  add_value(up, "--cpus", "N", "Claim this many CPUs for each node",
            [&](const std::string& text) { claim.cpus = read_count("--cpus", text); });
  add_value(up, "--memory", "SIZE", "Claim this much memory for each node, as in 64G",
            [&](const std::string& text) { claim.memory_mib = read_memory(text); });
  add_value(up, "--nodes", "N", "Claim this many nodes, n1 to nN, all on this machine",
            [&](const std::string& text) { claim.nodes = read_count("--nodes", text); });
  add_value(up, "--site", "FILE", "Rehearse this site, with all its nodes on this machine",
            [&](const std::string& path) {
              if (path.empty()) throw CLI::ValidationError("--site", "the file's name is empty");
              claim.site_file = path;
            });
  up.add_flag("--foreground", arguments.foreground, "Be the daemon, and log to stderr");
  up.footer(
      "`allot up [OPTIONS] -- COMMAND...` makes a cluster for that one command, returns its\n"
      "status, and leaves nothing behind.");
}

void add_site(CLI::App& app, Arguments& arguments) {
  CLI::App& site = *app.add_subcommand("site", "Work with a site file");
  CLI::App& check = *site.add_subcommand("check", "Report every mistake in a site file");
  check.add_option("FILE", arguments.file, "The site file")->type_name("");
  check.add_flag("--json", arguments.json, "Print the findings, and the site as it was read, as JSON");
}

void add_rules(CLI::App& app, Arguments& arguments) {
  CLI::App& modules = *app.add_subcommand("modules", "Say where a program exists, and how to load it");
  modules.add_option("NAME", arguments.name, "A module, or part of its name; by default all")->type_name("");
  add_text(modules, "--site", "FILE", "Use this site file, and ask no cluster", arguments.file);
  modules.add_flag("--json", arguments.json, "Print the result as JSON");
  CLI::App& guard = add_command(app, "guard", "Show who has computed on the login nodes", arguments);
  add_command(guard, "lift", "Lift a user's block, and forget their offences", arguments)
      .add_option("USER", arguments.name, "A name or a number")
      ->type_name("")
      ->required();
}

// One that may be given many times.
void add_values(CLI::App& app, const std::string& option, const std::string& type, const std::string& help,
                const std::function<void(const std::string&)>& take) {
  const auto take_all = [take](const std::vector<std::string>& texts) {
    std::for_each(texts.begin(), texts.end(), take);
  };
  app.add_option_function<std::vector<std::string>>(option, take_all, help)
      ->type_name(type)
      ->allow_extra_args(false);
}

void add_simulate(CLI::App& app, Arguments& arguments) {
  Simulation& wanted = arguments.simulation;
  CLI::App& simulate =
      *app.add_subcommand("simulate", "Replay a log of jobs, to compare policies or machines");
  simulate
      .add_option("TRACE", wanted.trace,
                  "An SWF file, the output of `sacct -P`, or `history` for this cluster's")
      ->type_name("");
  add_values(simulate, "--policy", "NAMES",
             "backfill, fcfs, easy, conservative or predictive; else the site's",
             [&](const std::string& list) {
               for (const std::string_view name : split(list, ','))
                 wanted.policies.push_back(read_with(site::scheduling_policy(name), "--policy"));
             });
  add_values(simulate, "--processors", "N", "One pool of so many; else the SWF header's",
             [&](const std::string& text) { wanted.processors.push_back(read_count("--processors", text)); });
  add_values(simulate, "--site", "FILE", "That site's nodes and rules",
             [&](const std::string& path) { wanted.site_files.push_back(path); });
  add_value(simulate, "--since", "TIME", "Only the jobs from then on, as in 2026-01-31 or now-30days",
            [&](const std::string& text) {
              const auto time = parse_instant(text, wall_clock(), Lean::past);
              if (!time) throw CLI::ValidationError("--since", time.error().message);
              wanted.since = *time;
            });
  add_text(simulate, "--plot", "FILE", "Draw waits and use over time, as SVG", wanted.plot_file);
  simulate.add_flag("--slurm", wanted.wants_slurm, kSlurmHelp);
  simulate.add_flag("--json", arguments.json, "Print the result as JSON");
  simulate.footer("Give --policy, --processors or --site more than once to compare them side by side.");
}

void add_answers(CLI::App& app, Arguments& arguments) {
  Question& question = arguments.question;
  const auto add = [&](const char* name, const char* help, const char* subject = "JOB") -> CLI::App& {
    CLI::App& command = *app.add_subcommand(name, help);
    command.add_option(subject, question.subject, "As in 123 or 123_7; by default your latest job")
        ->type_name("");
    command.add_flag("--json", arguments.json, "Print the result as JSON");
    command.add_flag("--slurm", question.wants_slurm, kSlurmHelp);
    return command;
  };
  add("why", "Say why a job waits, and what would start it sooner");
  CLI::App& doctor = add("doctor", "Say why a job died, and what to do about it");
  add_values(doctor, "--log", "FILE", "Read this log in place of a job's, with no cluster; - for stdin",
             [&](const std::string& path) { question.logs.push_back(path); });
  add_text(doctor, "--exit-code", "N", "With --log: how that job ended, as in 137 or 0:9",
           question.exit_code);
  add_text(doctor, "--site", "FILE", "With --log: use this site file's known problems", question.site_file);
  add("fit", "Say what memory, time, CPUs and GPUs to ask for", "JOB_OR_SCRIPT");
  add("cost", "Say what a job costs, and what that does to your fair share");
  add_text(add("report", "Pack up a job's script, logs and diagnosis for support"), "-o,--output", "FILE",
           "The archive, if not allot-report-JOB.tar.gz", question.archive);
  CLI::App& check =
      *app.add_subcommand("check", "Check a script, and say when it would start and what it would cost");
  check.add_flag("--json", arguments.json, "Print the result as JSON");
  check.add_flag("--slurm", question.wants_slurm, kSlurmHelp);
  check.footer(
      "`allot check [OPTIONS OF SBATCH] SCRIPT [ARGUMENTS]` takes what sbatch takes, and submits nothing.");
}

// `allot export slurm` and `allot import slurm`.
CLI::App& add_move(CLI::App& app, const char* name, const char* help, Arguments& arguments, bool& overwrite) {
  CLI::App& command = *app.add_subcommand(name, help)->add_subcommand("slurm", help);
  command.add_flag("--force", overwrite, "Replace files that exist");
  command.add_flag("--json", arguments.json, "Print the result as JSON");
  return command;
}

void add_export_and_import(CLI::App& app, Arguments& arguments) {
  Export& exported = arguments.exported;
  CLI::App& out =
      add_move(app, "export", "Write a site file as Slurm's configuration", arguments, exported.overwrite);
  add_text(out, "--site", "FILE", "The site file", exported.site_file);
  add_text(out, "-o,--out", "DIR", "The folder to write to", exported.folder);
  add_text(out, "--controller", "HOST", "Where slurmctld and slurmdbd will run", exported.controller);
  Import& imported = arguments.imported;
  CLI::App& in =
      add_move(app, "import", "Make a site file from Slurm's configuration", arguments, imported.overwrite);
  add_text(in, "CONF,--conf", "FILE", "slurm.conf, or its folder; with none, the live cluster is read",
           imported.conf);
  add_values(in, "--dump", "FILE", "Accounts and QOS, as `sacctmgr dump` writes them",
             [&](const std::string& path) { imported.accounting_files.push_back(path); });
  add_text(in, "--reservations", "FILE", "What `scontrol show reservation` prints",
           imported.reservations_file);
  add_text(in, "-o,--out", "FILE", "The site file to write, if not to stdout", imported.site_file);
}

void check_move(const CLI::App& app, const Arguments& arguments) {
  const auto names_slurm = [&](const char* name) {
    return app.get_subcommand(name)->got_subcommand("slurm");
  };
  if (app.got_subcommand("export") &&
      (arguments.exported.site_file.empty() || arguments.exported.folder.empty()))
    throw CLI::ValidationError(kExportUsage);
  if (app.got_subcommand("import") && !names_slurm("import")) throw CLI::ValidationError(kImportUsage);
}

void check_question(const Question& question) {
  constexpr std::size_t kMostLogs = 64;
  if (question.logs.size() > kMostLogs) throw CLI::ValidationError("give at most 64 logs");
  if (!question.logs.empty() && !question.subject.empty())
    throw CLI::ValidationError("give a job or --log, and not both");
  if (!question.logs.empty() && question.wants_slurm)
    throw CLI::ValidationError("--log asks no cluster, so it takes no --slurm");
  if (question.logs.empty() && (!question.exit_code.empty() || !question.site_file.empty()))
    throw CLI::ValidationError("--exit-code and --site go with --log FILE");
}

void check_options(const CLI::App& app, const Arguments& arguments) {
  if (app.got_subcommand("site") && arguments.file.empty()) throw CLI::ValidationError(kSiteUsage);
  if (app.got_subcommand("simulate") && arguments.simulation.trace.empty())
    throw CLI::ValidationError("name a log, as in `allot simulate jobs.swf` or `allot simulate history`");
  if (arguments.simulation.wants_slurm && arguments.simulation.trace != kOwnHistory)
    throw CLI::ValidationError("--slurm goes with `allot simulate history`");
  if (app.got_subcommand("revoke") && arguments.revocation.hosts.empty() && !arguments.revocation.tokens)
    throw CLI::ValidationError("name the hosts to revoke, or give --tokens");
  if (app.got_subcommand("up") && !arguments.claim.site_file.empty() && arguments.claim.any_hardware()) {
    throw CLI::ValidationError(
        "a site file declares its own nodes, so --site takes no --cpus, --memory or --nodes");
  }
}

void check_command(const CLI::App& app, const Arguments& arguments) {
  if (!arguments.command) return;
  if (!app.got_subcommand("up")) throw CLI::ValidationError("only `allot up` takes a command after --");
  if (arguments.command->empty()) throw CLI::ValidationError("no command follows --");
  if (arguments.foreground || !arguments.state_dir.empty()) {
    throw CLI::ValidationError("a cluster for one command takes neither --state nor --foreground");
  }
}

std::string advice_for_extras(const CLI::App& app) {
  const std::vector<std::string> extras = app.remaining(true);
  const std::string word = printable(extras.empty() ? "" : extras.front());
  if (word.starts_with('-')) return "unknown option " + word + "; --help lists the options";
  if (app.got_subcommand("up")) return "a command goes after --, as in `allot up -- " + word + "`";
  if (app.got_subcommand("site")) return kSiteUsage;
  if (app.got_subcommand("export")) return kExportUsage;
  if (app.got_subcommand("import")) return kImportUsage;
  if (!app.get_subcommands().empty()) return "unexpected argument '" + word + "'";
  return "unknown command '" + word +
         "'; the commands are why, doctor, fit, cost, check, report, modules, up, status, down, site, "
         "simulate, export, import, init, join, token, hosts, revoke and guard";
}

Result<int> up(const Arguments& arguments, Style style) {
  Claim claim = arguments.claim;
  if (!claim.site_file.empty()) {
    auto path = accept_site(claim.site_file);
    ALLOT_TRY(path);
    claim.site_file = std::move(*path);
  }
  if (arguments.command) return up_for_command(*arguments.command, claim);
  if (arguments.foreground) return up_in_foreground(arguments.state_dir, claim);
  return up_in_background(arguments.state_dir, claim, style);
}

// These two take words that are not allot's own options.
std::optional<Result<int>> run_unparsed(std::vector<std::string> words) {
  const Style style = std::erase(words, "--json") > 0 ? Style::json : Style::text;
  if (words.empty() || std::ranges::count(words, "--help") > 0 || words.back() == "-h") return std::nullopt;
  if (words.front() == "check") {
    const bool wants_slurm = std::erase(words, "--slurm") > 0;
    return check_script(std::span{words}.subspan(1), style, wants_slurm);
  }
  if (words.front() == "appraise") return appraise(std::span{words}.subspan(1));
  return std::nullopt;
}

int finish(Result<int> status) {
  if (std::fflush(stdout) != 0) status = fail_errno("could not write the output");
  if (!status) print_error(status.error().message);
  return status.value_or(1);
}

Result<int> run(const CLI::App& app, const Arguments& arguments) {
  const Style style = arguments.json ? Style::json : Style::text;
  if (arguments.version) {
    print(arguments.json ? version_json() : "allot " + std::string(version()) + '\n');
    return 0;
  }
  Question question = arguments.question;
  question.style = style;
  for (const auto& [name, answer] : {std::pair{"why", &answer_why},
                                     {"doctor", &answer_doctor},
                                     {"fit", &answer_fit},
                                     {"cost", &answer_cost},
                                     {"report", &write_report}}) {
    if (app.got_subcommand(name)) return answer(question);
  }
  if (app.got_subcommand("status")) return status(arguments.state_dir, style);
  if (app.got_subcommand("down")) return down(arguments.state_dir, arguments.cancel_jobs, style);
  if (app.got_subcommand("up")) return up(arguments, style);
  if (app.got_subcommand("site")) return check_site(arguments.file, style);
  if (app.got_subcommand("simulate")) return simulate(arguments.simulation, style);
  if (app.got_subcommand("export")) return export_slurm(arguments.exported, style);
  if (app.got_subcommand("import")) return import_slurm(arguments.imported, style);
  if (app.got_subcommand("token")) return make_token(arguments.state_dir, arguments.token, style);
  if (app.got_subcommand("revoke")) return revoke(arguments.state_dir, arguments.revocation, style);
  if (app.got_subcommand("hosts")) return list_hosts(arguments.state_dir, style);
  if (app.got_subcommand("modules")) return find_modules(arguments.name, arguments.file, style);
  if (app.got_subcommand("guard")) {
    return app.get_subcommand("guard")->got_subcommand("lift")
               ? lift_block(arguments.state_dir, arguments.name, style)
               : show_guard(arguments.state_dir, style);
  }
  Setup setup = arguments.setup;
  setup.state_dir = arguments.state_dir;
  setup.claim = arguments.claim;
  if (app.got_subcommand("init")) return init(setup, style);
  if (app.got_subcommand("join")) return join(setup, style);
  std::fputs(app.help().c_str(), stderr);
  return kUsageStatus;
}

}  // namespace

int main(int argc, char** argv) {
  fill_standard_streams();
  if (auto status = run_unparsed({argv + 1, argv + argc})) return finish(std::move(*status));
  Arguments arguments;
  CLI::App app{"A batch system that takes Slurm's commands and job scripts.", "allot"};
  app.require_subcommand(0, 1);
  app.add_flag("--version", arguments.version, "Print allot's version");
  app.add_flag("--json", arguments.json, "Print the result as JSON");
  add_answers(app, arguments);
  add_up(app, arguments);
  add_command(app, "status", "Show the cluster's nodes and jobs, and how it contains them", arguments);
  add_command(app, "down", "Stop the cluster; running jobs go on", arguments)
      .add_flag("--cancel-jobs", arguments.cancel_jobs, "Cancel every job first");
  add_site(app, arguments);
  add_simulate(app, arguments);
  add_export_and_import(app, arguments);
  add_init_and_join(app, arguments);
  add_register(app, arguments);
  add_rules(app, arguments);

  if (argc == 2 && argv[1] == std::string_view{"help"}) return app.exit(CLI::CallForHelp{});
  char** const end = argv + argc;
  char** const dashes = std::find(argv, end, std::string_view("--"));
  if (dashes != end) arguments.command.emplace(dashes + 1, end);
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
    check_command(app, arguments);
    check_options(app, arguments);
    check_move(app, arguments);
    check_question(arguments.question);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ExtrasError&) {
    print_error(advice_for_extras(app));
    return kUsageStatus;
  } catch (const CLI::ParseError& error) {
    print_error(error.what());
    return kUsageStatus;
  }

  return finish(run(app, arguments));
}
