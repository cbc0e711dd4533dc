#include "cli/sacctmgr/command_line.h"

#include "cli/manual/catalogue.h"
#include "cli/sacctmgr/vocabulary.h"

namespace allot::cli {
namespace sacctmgr {
namespace {

constexpr std::string_view kNotes = R"(Commands:
  show ENTITY [NAMES] [KEY=VALUES...] [withassoc] [tree] [format=FIELDS]
  add ENTITY NAMES [KEY=VALUE...]
  modify ENTITY [NAMES] [where KEY=VALUES...] set KEY=VALUE...
  delete ENTITY [NAMES] [where KEY=VALUES...]
With no command, it reads one from each line of its input.

Entities: account, user, group and qos; for show also association, cluster, transactions and tres.

Keys, of which -1 clears any:
  all          MaxWall MaxTRES MaxJobs MaxSubmit MaxTRESPerUser GrpTRES GrpJobs GrpSubmit
  account      Parent Fairshare QOS DefaultQOS Description Organization
  user, group  Account Fairshare QOS DefaultQOS Until
  user         DefaultAccount Blocked Exception ExceptionUntil ExceptionMaxWall ExceptionMaxTRES ...
  qos          Priority Preempt PreemptMode GraceTime UsageFactor Flags Description
               MaxTRESPerAccount MaxJobsPerAccount MaxSubmitJobsPerAccount

Examples:
  sacctmgr add user alice account=physics qos+=short
  sacctmgr -nP show user withassoc user=$USER format=account,qos
)";

}  // namespace

CommandLine command_line(Session& session) {
  CommandLine line{.synopsis = "[OPTIONS] [COMMAND]",
                   .summary = "Lists and changes accounts, their members and QOS.",
                   .options = accounting::style_options(session.style),
                   .notes = kNotes,
                   .short_help = 'h'};
  line.options.insert(
      line.options.end(),
      {{'i', "immediate", flag(), "change without asking first", sets(session.immediate)},
       {'r', "readonly", flag(), "refuse to change anything", sets(session.read_only)},
       {'s', "associations", flag(), "the same as withassoc", sets(session.with_associations)},
       {'Q', "quiet", flag(), "", is_always_so()},  // Slurm's reports its changes even so
       {'v', "verbose", flag(), "", has_no_effect("--verbose")},
       {0, "json", may_take("PARSER"), "", not_supported("--json", "use --parsable2")}});
  return line;
}

}  // namespace sacctmgr

manual::Command describe_sacctmgr() {
  using namespace sacctmgr;
  Session session;
  manual::Command command = manual::describe(command_line(session));
  add_vocabulary(command, manual::names_of(kVerbs, &Keyword<Verb>::name));
  command.tables["missing-commands"] =
      manual::terms_of(manual::names_of(kAbsent, &Keyword<std::string_view>::name));
  return command;
}

}  // namespace allot::cli
