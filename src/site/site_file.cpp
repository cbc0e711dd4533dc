#include "site/site_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "base/os/fd.h"
#include "model/hosts/modules.h"
#include "site/bounds.h"
#include "site/check/checks.h"
#include "site/read/parts.h"
#include "site/text/amounts.h"
#include "site/text/names.h"

namespace allot::site {
namespace {

// So that a name may be used above the line that declares it.
void note_declared(const Value& root, std::string_view key, NameParser parse, Declared& declared) {
  for (const Value& part : root.items) {
    if (part.key != key || part.kind != Value::Kind::table) continue;
    for (const Value& entry : part.items) declared.names.insert(parse(entry.key).value_or(entry.key));
  }
}

void read_parts(const Value& root, Draft& draft) {
  note_declared(root, "partitions", simple_name, draft.partitions);
  note_declared(root, "qos", folded_name, draft.qos);
  note_declared(root, "accounts", folded_name, draft.accounts);
  note_declared(root, "licences", simple_name, draft.licences);
  note_declared(root, "switches", simple_name, draft.switches);
  Section::read_table(draft, root, "", [](Section& top) {
    for (const auto read :
         {read_settings, read_nodes, read_partitions, read_qos, read_accounts, read_users, read_licences,
          read_reservations, read_switches, read_upkeep, read_host_rules, read_problems}) {
      read(top);
    }
  });
}

Mistake too_long() {
  return {"the file is over " + spell_size(bounds::kFileBytes >> 20),
          "name nodes by host list, and members by group"};
}

Reading refusal(const Mistake& why) { return {.findings = {{.message = why.message, .fix = why.fix}}}; }

Parsed<std::string> contents(const std::string& path) {
  const auto unreadable = [](int code) {
    return mistake(std::string{"cannot read it: "} + std::strerror(code), "");
  };
  // Looks first, since opening a device can have effects, and does not wait in case it has become a pipe.
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return unreadable(errno);
  if (!S_ISREG(status.st_mode))
    return mistake("this is not a regular file",
                   "name the site file itself: the cluster reads it again later");
  const Fd file{::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)};
  if (!file || ::fstat(file.get(), &status) != 0) return unreadable(errno);
  if (!S_ISREG(status.st_mode)) return unreadable(EINVAL);
  auto text = read_all(file.get(), bounds::kFileBytes);
  if (text) return std::move(*text);
  return text.error().system_code == EFBIG ? tl::make_unexpected(too_long())
                                           : unreadable(text.error().system_code);
}

// The file itself may be a link, which is to be followed anew each time that it is read.
std::string full_path(const std::filesystem::path& file) {
  std::error_code error;
  const auto folder = std::filesystem::canonical(file.has_parent_path() ? file.parent_path() : ".", error);
  return error ? file : folder / file.filename();
}

}  // namespace

Reading read_site(std::string_view text) {
  if (text.size() > bounds::kFileBytes) return refusal(too_long());
  Draft draft;
  if (const auto root = parse_document(text, draft.findings)) {
    read_parts(*root, draft);
    check_site(draft);
  }
  Reading reading{.findings = draft.findings.in_order(), .states_age = draft.states_age};
  if (!draft.findings.any_error()) reading.site = std::move(draft.site);
  return reading;
}

Result<std::vector<KnownProblem>> read_catalogue(std::string_view text) {
  Draft draft;
  if (const auto root = parse_document(text, draft.findings))
    Section::read_table(draft, *root, "", read_problems);
  if (draft.findings.any_error()) return fail(describe("catalogue", draft.findings.in_order()));
  return std::move(draft.site.problems);
}

Reading read_site_file(const std::string& path) {
  const auto text = contents(path);
  if (!text) return refusal(text.error());
  Reading reading = read_site(*text);
  if (reading.site) {
    reading.site->file = full_path(path);
    anchor_modules(*reading.site);
  }
  if (struct stat status{}; ::stat(path.c_str(), &status) == 0 && (status.st_mode & S_IWOTH) != 0) {
    reading.findings.insert(
        reading.findings.begin(),
        {.severity = Finding::Severity::warning,
         .message = "any user can write this file, and so set variables in every user's jobs",
         .fix = "run chmod o-w on it"});
  }
  return reading;
}

}  // namespace allot::site
