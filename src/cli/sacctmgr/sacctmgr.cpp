// sacctmgr: the cluster, and the accounts and users that it has seen. It changes nothing.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <set>

#include "base/text/strings.h"
#include "cli/commands.h"
#include "cli/common/accounts_of_host.h"
#include "cli/common/client.h"
#include "cli/common/console.h"
#include "cli/common/refusal_text.h"
#include "cli/sacctmgr/question.h"

namespace allot::cli {
namespace sacctmgr {
namespace {

int complain(std::string_view message) {
  std::fputs(fmt::format("{}\n", message).c_str(), stderr);
  return 1;
}

Answer<std::vector<NamedAssociation>> associations_in_use(const Site& site) {
  auto known = ask<wire::Associations>(wire::call::QueryAssociations{});
  ALLOT_TRY(known);
  known->list.push_back({calling_user()});  // who may submit, even before a first job
  std::vector<NamedAssociation> named;
  named.reserve(known->list.size());
  for (const auto& [user, account] : known->list) {
    named.push_back({user_name(user), account, site.is_administrator(user)});
  }
  return named;
}

// `show user account=a` lists the users that have such an association, each once.
std::vector<Record> selected(const Question& question, const wire::ClusterState& cluster,
                             const std::vector<NamedAssociation>& in_use) {
  auto records = records_of(question.entity, question.with_associations, cluster, in_use);
  const auto key = question.entity == Entity::user ? &Record::user : &Record::account;
  std::set<std::string> by_association;
  if (!question.with_associations &&
      (question.entity == Entity::user || question.entity == Entity::account)) {
    for (const Record& record : records_of(question.entity, true, cluster, in_use)) {
      if (question.selects(record)) by_association.insert(record.*key);
    }
  }
  std::erase_if(records, [&](const Record& record) {
    return !question.selects(record) && !by_association.contains(record.*key);
  });
  return records;
}

int show(const Question& question, const accounting::TableStyle& style) {
  const auto cluster = ask<wire::ClusterState>(wire::call::QueryCluster{});
  if (!cluster) return report(Error{slurm_message(cluster.error())});
  const auto in_use = associations_in_use(cluster->site);
  if (!in_use) return report(Error{slurm_message(in_use.error())});
  print(header_text(style, columns_of(question.fields)));
  for (const Record& record : selected(question, *cluster, *in_use)) {
    print(row_text(style, question.fields, record));
  }
  return 0;
}

int refuse_command(const std::string& word) {
  for (const std::string_view command : {"add", "archive", "clear", "create", "delete", "dump", "load",
                                         "modify", "reconfigure", "remove", "rollup", "shutdown", "update"}) {
    if (!abbreviates(word, command, 3)) continue;
    return report(Error{fmt::format(
        "'{}' is not supported yet: only 'show' is. Jobs may name any account or QOS without adding it",
        command)});
  }
  return complain("invalid keyword: " + printable(word));
}

}  // namespace
}  // namespace sacctmgr

int sacctmgr_main(int argc, char** argv) {
  using namespace sacctmgr;
  accounting::TableStyle style;
  bool with_associations = false;
  // It never asks, warns or changes anything, with or without these.
  const auto always_so = [](std::string_view) -> Result<> { return {}; };
  CommandLine line{.synopsis = "[OPTIONS] show ENTITY [NAME...] [FIELD=VALUES...] [format=FIELDS]",
                   .summary = "Lists the cluster, or the accounts, associations, users, QOS or TRES in it.",
                   .options = accounting::style_options(style),
                   .notes = "Example: sacctmgr -nP show user withassoc user=$USER format=account,qos\n",
                   .short_help = 'h'};
  line.options.insert(line.options.end(),
                      {{'s', "associations", flag(), "the same as withassoc", sets(with_associations)},
                       {'i', "immediate", flag(), "", always_so},
                       {'Q', "quiet", flag(), "", always_so},
                       {'r', "readonly", flag(), "", always_so},
                       {'v', "verbose", flag(), "", has_no_effect("--verbose")}});
  const auto words = parse_command_line(line, argc, argv);
  if (!words) return words.error().status;
  if (words->empty())
    return report(Error{"there is no prompt; give a command, as in: sacctmgr show cluster"});

  const std::string& command = words->front();
  if (abbreviates(command, "version", 4)) return print_slurm_version();
  if (abbreviates(command, "help", 2)) {
    print(help_text(line));
    return 0;
  }
  if (!abbreviates(command, "show", 3) && !abbreviates(command, "list", 3)) return refuse_command(command);
  const auto question = parse_question(std::span{*words}.subspan(1), with_associations);
  return question ? show(*question, style) : complain(question.error().message);
}

}  // namespace allot::cli
