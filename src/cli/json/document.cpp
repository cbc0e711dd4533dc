#include "cli/json/document.h"

#include <unistd.h>

#include <array>
#include <cstdlib>

#include "base/text/strings.h"
#include "base/version.h"
#include "cli/common/accounts_of_host.h"
#include "cli/json/values.h"

namespace allot::cli::json {
namespace {

struct Habits {
  Key list;
  bool dated = true;
  std::string_view warning_if_empty;
};

const Habits& habits_of(Subject subject) {
  // By Subject.
  static constexpr auto kHabits = std::to_array<Habits>({
      {"jobs", true, "Zero jobs to dump"},
      {"jobs", false},
      {"jobs", false},
      {"steps", true, "Zero steps to dump"},
      {"nodes", true, "No nodes to dump"},
      {"sinfo", false},
      {"partitions", true, "No partitions to dump"},
      {"reservations"},
      {"licenses"},
  });
  return kHabits.at(number(subject));
}

Spacing chosen_spacing() {
  const char* chosen = std::getenv("SLURM_JSON");
  return chosen != nullptr && equals_ignoring_case(chosen, "compact") ? Spacing::compact : Spacing::indented;
}

}  // namespace

Document::Document(const Request& request, Subject subject, std::string cluster)
    : request_(&request), subject_(subject), cluster_(std::move(cluster)), out_(chosen_spacing()) {
  out_.open_object({});
  out_.open_list(habits_of(subject).list);
}

void Document::end(std::string_view error) {
  const Habits& habits = habits_of(subject_);
  out_.close();
  if (subject_ == Subject::queued_jobs) zero_amounts(out_, {"last_backfill"});
  if (habits.dated) instant(out_, "last_update", wall_clock());
  write_meta();
  out_.list("errors", [&] {
    if (error.empty()) return;
    out_.object({}, [&] {
      out_.text("description", "The list is incomplete");
      out_.integer("error_number", -1);  // Slurm's number for an error with none of its own
      out_.text("error", error);
      out_.text("source", "");
    });
  });
  out_.list("warnings", [&] {
    if (has_records_ || habits.warning_if_empty.empty()) return;
    out_.object({}, [&] {
      out_.text("description", habits.warning_if_empty);
      out_.text("source", "");
    });
  });
  out_.close();
}

void Document::write_meta() {
  const auto version = split(kSlurmVersion, '.');
  out_.object("meta", [&] {
    out_.text("plugin/data_parser", kSchema);
    empty_texts(out_, {"plugin/type", "plugin/name", "plugin/accounting_storage", "client/source"});
    out_.text("client/user", user_name(calling_user()));
    out_.text("client/group", group_name(GroupId{::getegid()}));
    out_.texts("command", {request_->command.begin(), request_->command.end()});
    out_.text("slurm/version/major", version.at(0));
    out_.text("slurm/version/minor", version.at(1));
    out_.text("slurm/version/micro", version.at(2));
    out_.text("slurm/release", kSlurmVersion);
    out_.text("slurm/cluster", cluster_);
  });
}

}  // namespace allot::cli::json
