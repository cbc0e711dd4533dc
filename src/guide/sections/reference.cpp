// The quick reference, which must fit on one page.
#include "base/text/strings.h"
#include "guide/sections/sections.h"

namespace allot::guide {
namespace {

constexpr std::size_t kMostNamed = 5;

void add_script(Section& section, Examples& examples) {
  const std::string script = examples.script();
  if (script.empty()) {
    section.add(
        say("As it is set up now, this cluster would accept no job of an ordinary user, so there is no "
            "script to show. `allot check SCRIPT` says what stands in the way."));
    return;
  }
  Listing listing{
      say("Save this as {}. The job's output will be in {}:", {name("job.sh"), name("slurm-JOB.out")})};
  for (std::string_view rest = script; !rest.empty(); rest = *cut(rest, '\n').second)
    listing.lines.emplace_back(cut(rest, '\n').first);
  section.blocks.emplace_back(std::move(listing));
}

Table commands(const Survey& survey, Examples& examples) {
  Table table{{"To", "Type"}};
  const auto add = [&](const char* purpose, const std::optional<Command>& command) {
    if (command) table.rows.push_back({examples.note(purpose, *command), code(command->line)});
  };
  for (const Command& each : examples.submissions()) add("Submit it", each);
  add("Add a GPU", examples.sbatch(with_gpu(survey, "")));
  add("Get a shell on a node", examples.shell());
  for (const auto& [purpose, command] : {std::pair{"Check a script first", "allot check job.sh"},
                                         {"List your jobs", "squeue --me"},
                                         {"See why a job waits", "allot why JOB"},
                                         {"Cancel a job", "scancel JOB"},
                                         {"See why a job failed", "allot doctor JOB"},
                                         {"See what to ask for", "allot fit JOB"}})
    table.rows.push_back({purpose, code(command)});
  if (survey.hosts().modules) table.rows.push_back({"Find a program", code("allot modules NAME")});
  return table;
}

Text on_logging_in(const Survey& survey) {
  const Names hosts = hosts_with_role(survey, NodeRole::login);
  return hosts.empty() ? Text{} : say("Log in to {}, and do not compute there.", {hosts_text(hosts)});
}

// "a (up to 1 hour), b and 7 more".
Text with_times(const auto& things, const auto& details_of) {
  Texts items;
  for (const auto& each : things) {
    if (items.size() == kMostNamed) break;
    const Text details = details_of(each);
    items.push_back(details.empty() ? name(each.name) : say("{} ({})", {name(each.name), details}));
  }
  return series(items, " and ", things.size());
}

Text up_to(std::optional<Minutes> time) { return time ? "up to " + length_text(*time) : Text{}; }

Text on_access(const Survey& survey) {
  if (!survey.requires_account) return {};
  std::set<std::string> groups;
  for (const auto& [account, member] : survey.group_memberships) groups.insert(member.name);
  if (groups.empty() || groups.size() > kMostNamed) return "You need an account to submit.";
  return say("You need an account, which comes with the Unix group {}.",
             {some_of({groups.begin(), groups.end()}, " or ")});
}

Text on_partitions(const Survey& survey) {
  const Site& site = survey.site();
  const auto reserved = survey.reserved_by(survey.now);
  const auto longest = site.partitions.front().max_time;
  const bool is_shared =
      std::ranges::all_of(site.partitions, [&](const Partition& each) { return each.max_time == longest; });
  const Text list = with_times(site.partitions, [&](const Partition& each) {
    const bool is_usual = each.is_default && site.partitions.size() > 1;
    return joined({is_usual ? "default" : "", is_shared ? Text{} : up_to(each.max_time),
                   reserved.contains(&each) ? "has owners" : ""},
                  ", ");
  });
  return say("{}: {}.{}", {site.partitions.size() > 1 ? "Partitions" : "Partition", list,
                           is_shared && longest ? " A job may run for " + length_text(*longest) + '.' : ""});
}

Text on_qos(const Site& site) {
  if (site.qos.size() < 2) return {};
  return say("QOS: {}.", {with_times(site.qos, [](const Qos& each) {
               const auto nodes = count_of(each.limits.per_job, {Resource::Kind::node});
               return joined({each.limits.time ? length_text(*each.limits.time) : "",
                              nodes ? counted(*nodes, "node") : ""},
                             ", ");
             })});
}

Text on_files(const Survey& survey) {
  Names unsaved;
  Names unseen;
  for (const FileSystem& each : survey.hosts().file_systems) {
    if (each.lacks_backup) unsaved.push_back(each.path);
    if (!each.on_all_compute_nodes) unseen.push_back(each.path);
  }
  return joined(
      {unsaved.empty() ? Text{} : say("There is no backup of {}.", {some_of(unsaved, " or ")}),
       unseen.empty() ? Text{} : say("Not all nodes see {}.", {some_of(unseen, " or ")}),
       survey.hosts().private_tmp ? say("A job's {} is gone when it ends.", {name("/tmp")}) : Text{},
       survey.hosts().network ? "Jobs cannot reach the internet." : ""},
      " ");
}

Text on_maintenance(const Survey& survey) {
  const auto next = std::ranges::find_if(survey.reservations, &Reservation::maintenance);
  if (next == survey.reservations.end()) return {};
  return say("Maintenance of {}: {}{}.",
             {survey.place_text((*next)->nodes), period_text(survey, **next), zone_text(survey)});
}

}  // namespace

Section quick_reference(const Survey& survey, Examples& examples) {
  Section section{"Quick reference"};
  add_script(section, examples);
  section.add(commands(survey, examples));
  const Site& site = survey.site();
  const Text on_help =
      has_staff(survey)
          ? say("For help, type `allot report JOB`, and send its archive to {}.", {support_text(survey)})
          : Text{};
  section.add(Bullets{{on_logging_in(survey), on_access(survey), on_partitions(survey), on_qos(site),
                       on_files(survey), on_maintenance(survey), on_help}});
  return section;
}

}  // namespace allot::guide
