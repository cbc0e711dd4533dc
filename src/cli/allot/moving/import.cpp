// allot import slurm.
#include "slurm/import/import.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/os/fd.h"
#include "base/text/strings.h"
#include "cli/allot/json.h"
#include "cli/allot/moving/commands.h"
#include "cli/common/console.h"
#include "slurm/import/write/report.h"

namespace allot::cli {
namespace {

using slurm::Imported;

Result<> save(const Imported& imported, const Import& wanted) {
  const std::string shown = printable(wanted.site_file);
  const auto is_target = [&](const std::string& path) {
    std::error_code absent;
    return std::filesystem::equivalent(path, wanted.site_file, absent);
  };
  if (std::ranges::any_of(imported.files, is_target))
    return fail(shown + " is one of Slurm's files; give --out another name");
  const Fd file{::open(wanted.site_file.c_str(),
                       O_WRONLY | O_CREAT | O_CLOEXEC | (wanted.overwrite ? O_TRUNC : O_EXCL), 0644)};
  if (!file && errno == EEXIST) return fail(shown + " exists; give --force to replace it");
  if (!file) return fail_errno("cannot write " + shown);
  const auto written = write_all(file.get(), imported.text);
  if (written) return {};
  std::ignore = ::ftruncate(file.get(), 0);  // a part of a site might pass for the whole
  return fail("cannot write " + shown + ": " + written.error().message);
}

void report(const Imported& imported, const Import& wanted) {
  std::vector<std::string> parts = imported.files;
  if (wanted.conf.empty()) parts.insert(parts.begin(), "the running cluster");
  print_bare_error("Read " + printable(join(parts, ", ")) + '.');
  for (const std::string& sentence : imported.unread) print_bare_error(sentence);
  for (const std::string& line : slurm::report_lines(imported.omissions)) print_bare_error(line);
  const std::string name = wanted.site_file.empty() ? "(site file)" : wanted.site_file;
  if (!imported.warnings.empty()) print_bare_error(trim(site::describe(name, imported.warnings)));
  if (!wanted.site_file.empty()) print_bare_error("Wrote " + printable(name) + '.');
}

Json text_or_null(const std::string& text) { return text.empty() ? Json{} : Json(text); }

Json facts(const Imported& imported, const Import& wanted) {
  Json json{{"site_file", text_or_null(wanted.site_file)},
            {"text", imported.text},
            {"files", imported.files},
            {"unread", imported.unread},
            {"lost", Json::array()},
            {"not_needed", Json::array()},
            {"warnings", Json::array()}};
  for (const auto& [loss, subject, setting, why] : imported.omissions) {
    json[loss == slurm::Loss::none ? "not_needed" : "lost"].push_back(
        {{"source", setting.origin.source},
         {"line", setting.origin.line == 0 ? Json{} : Json(setting.origin.line)},
         {"of", text_or_null(subject.text())},
         {"key", text_or_null(setting.key)},
         {"value", text_or_null(setting.value)},
         {"why", why}});
  }
  for (const site::Finding& each : imported.warnings)
    json["warnings"].push_back({{"line", each.line}, {"message", each.message}, {"fix", each.fix}});
  return json;
}

}  // namespace

Result<int> import_slurm(const Import& wanted, Style style) {
  const auto imported =
      slurm::import_site({wanted.conf, wanted.accounting_files, wanted.reservations_file}, wall_clock());
  ALLOT_TRY(imported);
  if (!wanted.site_file.empty()) ALLOT_TRY(save(*imported, wanted));
  if (style == Style::json) {
    print(dump(facts(*imported, wanted)));
    return 0;
  }
  if (wanted.site_file.empty()) print(imported->text);
  report(*imported, wanted);
  return 0;
}

}  // namespace allot::cli
