// allot export slurm.
#include <fmt/core.h>
#include <sys/utsname.h>

#include <array>

#include "base/os/fd.h"
#include "base/text/strings.h"
#include "cli/allot/answers/page.h"
#include "cli/allot/json.h"
#include "cli/allot/moving/commands.h"
#include "cli/allot/moving/export_parts.h"
#include "cli/common/console.h"
#include "site/bounds.h"
#include "site/site_file.h"

namespace allot::cli {
namespace {

using slurm::exporting::Bundle;
using slurm::exporting::Note;
using slurm::exporting::Origin;

constexpr const char* kGuide = "README.txt";

std::string this_host() {
  utsname names{};
  ::uname(&names);
  return std::string(cut(static_cast<const char*>(names.nodename), '.').first);
}

Result<Origin> origin_of(const Export& wanted) {
  site::Reading reading = site::read_site_file(wanted.site_file);
  std::fputs(site::describe(wanted.site_file, reading.findings).c_str(), stderr);
  if (!reading.site) return fail("nothing was exported, since the site file cannot be used");
  auto directory = look_up(slurm::exporting::enquiry_for(*reading.site));
  ALLOT_TRY(directory);
  return Origin{.site = std::move(*reading.site),
                .text = read_file(wanted.site_file, site::bounds::kFileBytes).value_or(""),
                .controller = wanted.controller.empty() ? this_host() : wanted.controller,
                .directory = std::move(*directory),
                .now = wall_clock()};
}

void add_notes(Page& page, const std::vector<Note>& notes, std::string_view site_file) {
  page.paragraph("What will differ on Slurm:", "", Tone::strong);
  for (const Note& note : notes) {
    page.gap();
    if (note.line != 0)
      page.line(fmt::format("{}:{}: {}", site_file, note.line, join(note.key, ".")), "", Tone::faint);
    page.paragraph(note.difference, "- ");
    page.paragraph(note.remedy, "  ");
  }
}

std::string guide(const Bundle& bundle, const Origin& origin) {
  constexpr std::size_t kWidth = 100;
  Page page{{.width = kWidth}};
  page.paragraph(
      fmt::format("Site {} for Slurm 22.05 to 26.05, written by `allot export slurm`. Jobs, their history "
                  "and what sacctmgr or scontrol added to the site are not carried over.",
                  origin.site.name));
  page.gap();
  page.paragraph("To install it, as root and in this folder:");
  int number = 0;
  for (const auto& step : bundle.steps) {
    page.gap();
    page.paragraph(step.purpose + ':', fmt::format("{}. ", ++number));
    for (const std::string& command : step.commands) page.line(command, "     ");
  }
  page.gap();
  const std::string& path = origin.site.file;
  add_notes(page, bundle.notes, path.substr(path.rfind('/') + 1));
  return page.text();
}

std::string summary(const Bundle& bundle, const Origin& origin, const Export& wanted) {
  std::vector<std::string> names;
  names.reserve(bundle.files.size());
  for (const auto& file : bundle.files) names.push_back(file.name);
  Page page{look_of_stdout()};
  add_notes(page, bundle.notes, wanted.site_file);
  page.gap();
  page.paragraph(fmt::format("Wrote {} in {}.", join(names, ", "), wanted.folder));
  if (wanted.controller.empty())
    page.paragraph(
        fmt::format("The controller is this host, {}; --controller names another.", origin.controller));
  page.paragraph(fmt::format("{} has these notes, and the steps to install the files.", kGuide));
  return page.text();
}

Json facts(const Bundle& bundle, const Origin& origin, const Export& wanted) {
  constexpr std::array kStages{"install", "before_controller", "start_controller", "after_controller",
                               "start_nodes"};
  Json json{{"folder", wanted.folder}, {"controller", origin.controller}};
  for (const auto& file : bundle.files) json["files"].push_back(file.name);
  for (const auto& step : bundle.steps) {
    json["steps"].push_back({{"stage", kStages.at(static_cast<std::size_t>(step.stage))},
                             {"purpose", step.purpose},
                             {"commands", step.commands}});
  }
  json["notes"] = Json::array();
  for (const Note& note : bundle.notes) {
    json["notes"].push_back({{"topic", name_of(note.topic)},
                             {"key", note.key},
                             {"line", note.line == 0 ? Json{} : Json(note.line)},
                             {"difference", note.difference},
                             {"remedy", note.remedy}});
  }
  return json;
}

}  // namespace

Result<int> export_slurm(const Export& wanted, Style style) {
  const auto origin = origin_of(wanted);
  ALLOT_TRY(origin);
  auto bundle = export_site(*origin);
  ALLOT_TRY(bundle);
  bundle->files.push_back({kGuide, guide(*bundle, *origin)});
  ALLOT_TRY(write_folder(wanted.folder, bundle->files, wanted.overwrite));
  print(style == Style::json ? dump(facts(*bundle, *origin, wanted)) : summary(*bundle, *origin, wanted));
  return 0;
}

}  // namespace allot::cli
