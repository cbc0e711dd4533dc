#include "cli/allot/local/state_folder.h"

#include <filesystem>
#include <memory>

#include "cli/allot/local/daemon.h"
#include "cli/allot/shell.h"
#include "cli/common/process.h"

namespace allot::cli {
namespace {

struct Wanted {
  std::string folder;
  bool no_hold = false;
  bool force = false;
  bool only_check = false;
};

Result<int> hand_over(const char* task, const wire::Places& places, const Wanted& wanted,
                      const Common& common) {
  const auto bin = bin_folder();
  ALLOT_TRY(bin);
  const std::string program = std::filesystem::path{*bin}.parent_path() / "libexec/allot/allot-backup";
  const char* style = common.style == Style::json ? "json" : "text";
  std::vector<std::string> words{program,       task,  places.state_dir,
                                 wanted.folder, style, state_option(common.state_dir)};
  if (wanted.no_hold) words.emplace_back("--no-hold");
  if (wanted.force) words.emplace_back("--force");
  return tl::make_unexpected(exec(words));
}

Result<int> back_up(const Wanted& wanted, const Common& common) {
  const auto places = places_for(state_dir_meant(common.state_dir));
  ALLOT_TRY(places);
  return hand_over("backup", *places, wanted, common);
}

Result<int> restore(const Wanted& wanted, const Common& common) {
  const auto places = places_for(state_dir_meant(common.state_dir));
  ALLOT_TRY(places);
  if (wanted.only_check) return hand_over("check", *places, wanted, common);
  if (const auto daemon = RunningDaemon::find(places->socket); daemon && *daemon)
    return fail("the cluster is up; run `allot down" + state_option(common.state_dir) +
                "` first. Its jobs go on");
  return hand_over("restore", *places, wanted, common);
}

Parameter folder_operand(Wanted& wanted, std::string_view help) {
  return {"FOLDER", operand(Offer::files), help, stores_text(wanted.folder), Parameter::Times::exactly_once};
}

}  // namespace

std::string state_dir_meant(const std::string& state_dir) {
  const std::string_view chosen = variable(wire::kSocketVariable);
  if (!state_dir.empty() || chosen.empty() || chosen == wire::own_places().socket) return state_dir;
  return std::filesystem::path{chosen}.parent_path() / ".";
}

Subcommand backup_subcommand(Common& common) {
  const auto wanted = std::make_shared<Wanted>();
  return {.name = "backup",
          .summary = "Copy the queue, the history and the cluster's keys, while it runs",
          .parameters = {folder_operand(*wanted, "The backup to make; it must not exist"), json_flag(common),
                         state_option(common)},
          .run = [&common, wanted] { return back_up(*wanted, common); }};
}

Subcommand restore_subcommand(Common& common) {
  const auto wanted = std::make_shared<Wanted>();
  return {.name = "restore",
          .summary = "Bring a backup back, while the cluster is down",
          .parameters = {folder_operand(*wanted, "What `allot backup` made"),
                         json_flag(common),
                         state_option(common),
                         {"--no-hold", flag(), "Let the backup's jobs run, also those that have run since",
                          sets(wanted->no_hold)},
                         {"--force", flag(), "Take the backup although it is another cluster's",
                          sets(wanted->force)},
                         {"--check", flag(), "Only check the backup; the cluster may be up",
                          sets(wanted->only_check)}},
          .run = [&common, wanted] { return restore(*wanted, common); }};
}

}  // namespace allot::cli
