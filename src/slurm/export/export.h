// Writes a site as Slurm's configuration, and says what that leaves out. Nothing here does I/O but to read
// the zone database. The files suit Slurm 22.05 to 26.05.
#pragma once

#include <map>
#include <set>

#include "model/site/site.h"
#include "slurm/export/notes.h"

namespace allot::slurm::exporting {

// What the host's user database must be asked, since Slurm's accounts list users and never groups.
struct Enquiry {
  std::vector<std::string> groups;
  std::vector<std::string> users;
  bool everybody = false;

  [[nodiscard]] bool any() const { return everybody || !groups.empty() || !users.empty(); }
};

// Its answer.
struct Directory {
  std::map<std::string, std::set<std::string>> members;  // of each group that exists
  std::set<std::string> users;                           // those that exist
  std::set<std::string> people;                          // those of them that are not the system's
};

struct Origin {
  Site site;               // as the file declares it
  std::string text;        // of that file, for the notes' lines
  std::string controller;  // the host of slurmctld and slurmdbd
  Directory directory;
  Instant now;
};

struct File {
  std::string name;
  std::string text;
  bool executable = false;
};

// The steps are in this order.
enum class Stage : std::uint8_t {
  install,
  before_controller,
  start_controller,
  after_controller,
  start_nodes
};

struct Step {
  Stage stage = Stage::install;
  std::string purpose;
  std::vector<std::string> commands;  // for root's shell, in the folder of the files
};

struct Bundle {
  std::vector<File> files;
  std::vector<Step> steps;
  std::vector<Note> notes;  // by line, and last those that have none
};

[[nodiscard]] Enquiry enquiry_for(const Site& declared);

// Fails only for a name that Slurm could not start with.
[[nodiscard]] Result<Bundle> export_site(const Origin& origin);

}  // namespace allot::slurm::exporting
