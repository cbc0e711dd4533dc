// The options of `export slurm` and `import slurm`.
#include "cli/allot/line/subcommands.h"

#include <memory>

#include "cli/allot/moving/commands.h"

namespace allot::cli {
namespace {

constexpr std::string_view kExportUsage = "type `allot export slurm --site FILE --out DIR`";
constexpr std::string_view kImportUsage = "type `allot import slurm [slurm.conf] [--dump FILE] [--out FILE]`";
constexpr OptionArgument kFile = takes("FILE", Offer::files);

Parameter force_flag(bool& overwrite) {
  return {"--force", flag(), "Replace files that exist", sets(overwrite)};
}

Result<> check_export(const Export& wanted) {
  if (wanted.site_file.empty() || wanted.folder.empty()) return fail(std::string(kExportUsage));
  return {};
}

}  // namespace

Subcommand export_subcommand(Common& common) {
  const auto wanted = std::make_shared<Export>();
  const Subcommand slurm{
      .name = "slurm",
      .summary = "Write a site file as Slurm's configuration",
      .parameters = {force_flag(wanted->overwrite),
                     json_flag(common),
                     {"--site", kFile, "The site file", stores_text(wanted->site_file)},
                     {"-o,--out", takes("DIR", Offer::folders), "The folder to write to",
                      stores_text(wanted->folder)},
                     {"--controller", takes("HOST"), "Where slurmctld and slurmdbd will run",
                      stores_text(wanted->controller)}},
      .check = [wanted] { return check_export(*wanted); },
      .run = [&common, wanted] { return export_slurm(*wanted, common.style); }};
  return {.name = "export", .summary = slurm.summary, .usage = kExportUsage, .children = {slurm}};
}

Subcommand import_subcommand(Common& common) {
  const auto wanted = std::make_shared<Import>();
  const Subcommand slurm{
      .name = "slurm",
      .summary = "Make a site file from Slurm's configuration",
      .parameters = {force_flag(wanted->overwrite),
                     json_flag(common),
                     {"CONF,--conf", kFile, "slurm.conf, or its folder; with none, the live cluster is read",
                      stores_text(wanted->conf)},
                     {"--dump", kFile, "Accounts and QOS, as `sacctmgr dump` writes them",
                      appends(wanted->accounting_files), Parameter::Times::any},
                     {"--reservations", kFile, "What `scontrol show reservation` prints",
                      stores_text(wanted->reservations_file)},
                     {"-o,--out", kFile, "The site file to write, if not to stdout",
                      stores_text(wanted->site_file)}},
      .run = [&common, wanted] { return import_slurm(*wanted, common.style); }};
  return {.name = "import", .summary = slurm.summary, .usage = kImportUsage, .children = {slurm}};
}

}  // namespace allot::cli
