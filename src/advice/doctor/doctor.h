// Why a job died, or what is wrong with one that seems to have run well. Pure: the caller gathers the facts.
#pragma once

#include <functional>

#include "advice/doctor/logs/log.h"
#include "advice/engine.h"
#include "model/history.h"
#include "model/site/site.h"

namespace allot::advice {

struct ModuleLibrary;

// One run, as far as anything is known of it.
struct Patient {
  std::optional<HistoryRow> record;  // absent if there is only a log
  std::optional<ExitStatus> exit;    // for a log alone, if it is known
  std::vector<Log> logs;             // that of the errors first
  std::vector<std::string> gaps;     // a sentence on each thing that could not be read
};

// What the runs of one job have in common.
struct Surroundings {
  Instant now;
  Site site;
  std::vector<NodeStatus> nodes;
  std::optional<Payload> payload;
  std::vector<Job> others;  // anybody's that ended at about the same time, and the owner's latest
  std::function<std::string(UserId)> name_of = [](UserId user) { return std::to_string(number(user)); };
  // Whether the host on which the question is asked had that path at that time.
  std::function<bool(const std::string& path, Instant time)> had_path = [](const auto&, Instant) {
    return false;
  };
  Engine engine = Engine::allot;
  // Asks Lmod what the site's trees hold. Null if it cannot be asked.
  std::function<std::shared_ptr<const ModuleLibrary>()> ask_lmod = [] { return nullptr; };
};

// All text is safe for a terminal.
struct Finding {
  std::string name;  // of the problem
  Gravity gravity = Gravity::fatal;
  std::string cause;
  std::vector<std::string> facts;   // from the record and the samples
  std::vector<std::string> quotes;  // from the logs
  std::string remedy;
  std::string command;  // may be empty
  bool of_site = false;
  std::string variant;  // what sets it apart from others of its name: an exception, an exit status, a node
  IndexSet tasks;       // of an array: those that have it

  [[nodiscard]] bool is_failure() const { return gravity <= Gravity::crash; }
};

enum class Health : std::uint8_t { healthy, suspect, failed };

struct Diagnosis {
  Health verdict = Health::healthy;
  std::string summary;
  std::vector<Finding> findings;  // the first cause first, and warnings last
  std::vector<std::string> gaps;
};

// Holds the compiled rules. Refers to the surroundings, which must outlive it.
class Doctor {
 public:
  explicit Doctor(const Surroundings& surroundings);
  ~Doctor();

  [[nodiscard]] Diagnosis examine(const Patient& patient) const;
  // One verdict for an array. `logs_of` is called for a bounded number of its tasks, the failed ones first,
  // and is told how much of each log to read.
  [[nodiscard]] Diagnosis examine(
      const std::vector<HistoryRow>& tasks,
      const std::function<Patient(const HistoryRow&, std::size_t window_bytes)>& logs_of) const;

 private:
  const Surroundings& surroundings_;
  std::unique_ptr<const class Matcher> matcher_;
};

}  // namespace allot::advice
