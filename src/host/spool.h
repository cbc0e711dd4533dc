// Where a host keeps its runs until the controller has stored how they ended.
//
//   version                      the format of all this
//   supervisors.log              the supervisors' standard error
//   rules                        the hosts' rules that hold here, if any: a NodeRules, as a frame
//   JOB.ATTEMPT.NODE/journal     Records, as frames; a torn one means that the run may have begun
//   JOB.ATTEMPT.NODE/socket      the supervisor listens here
//   JOB.ATTEMPT.NODE/login       and here for ssh sessions, under that rule
//   JOB.ATTEMPT.NODE/slurm_script
//   JOB.ATTEMPT.NODE/SitePackage.lua, modules   under [modules]: Lmod's hook, and what it records
//
// Other users may pass through the folders, to reach their own scripts. Writes survive the death of any
// process without fsync. A power cut ends the runs too, and the controller tells one by the new boot id.
#pragma once

#include "base/os/fd.h"
#include "host/supervision.h"

namespace allot::host {

class RunFolder {
 public:
  explicit RunFolder(std::string path) : path_(std::move(path)) {}

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string socket() const { return path_ + "/socket"; }
  [[nodiscard]] std::string login_socket() const { return path_ + "/login"; }
  [[nodiscard]] std::string script() const { return path_ + "/slurm_script"; }
  [[nodiscard]] std::string lmod_hook() const { return path_ + "/SitePackage.lua"; }
  [[nodiscard]] std::string loaded_modules() const { return path_ + "/modules"; }

  // Fails if the folder is already there.
  [[nodiscard]] Result<> create(const Launched& launched) const;
  [[nodiscard]] Result<> append(const Record& record) const;
  // Makes the journal survive a power cut.
  void sync() const;
  // Nothing if there is no journal.
  [[nodiscard]] Result<std::vector<Record>> records() const;
  void remove() const;

 private:
  [[nodiscard]] std::string journal() const { return path_ + "/journal"; }

  std::string path_;
};

[[nodiscard]] std::string folder_name(const RunKey& key);

// Null if the journal is empty, or has the run's end.
[[nodiscard]] const Launched* unfinished_launch(const std::vector<Record>& journal);

class Spool {
 public:
  // Makes it if it is missing. Refuses one of another format.
  [[nodiscard]] static Result<Spool> open(const std::string& path);
  // For reading an agent's, which may not exist.
  [[nodiscard]] static Spool at(std::string path) { return Spool{std::move(path)}; }

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string log() const { return path_ + "/supervisors.log"; }
  [[nodiscard]] RunFolder folder(const RunKey& key) const {
    return RunFolder{path_ + '/' + folder_name(key)};
  }
  [[nodiscard]] Result<std::vector<RunKey>> runs() const;

  // Null if there are none.
  [[nodiscard]] Result<std::shared_ptr<const NodeRules>> rules() const;
  // Replaces them at one stroke. They survive a power cut.
  [[nodiscard]] Result<> keep_rules(const NodeRules* rules) const;

 private:
  explicit Spool(std::string path) : path_(std::move(path)) {}
  [[nodiscard]] std::string rules_file() const { return path_ + "/rules"; }

  std::string path_;
};

}  // namespace allot::host
