// Writes all the files, or none.
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "base/os/fd.h"
#include "base/text/strings.h"
#include "cli/allot/moving/export_parts.h"

namespace allot::cli {
namespace {

namespace fs = std::filesystem;
using Files = std::vector<slurm::exporting::File>;

Result<> check_room(const fs::path& folder, const Files& files, bool overwrite) {
  std::error_code ignored;
  if (fs::exists(folder, ignored) && !fs::is_directory(folder, ignored))
    return fail(printable(folder.string()) + " is not a folder; give --out another path");
  for (const auto& file : files) {
    const fs::file_status status = fs::symlink_status(folder / file.name, ignored);
    const std::string path = printable((folder / file.name).string());
    if (fs::is_directory(status))
      return fail(path + " is a folder; move it away, or give --out another path");
    if (fs::exists(status) && !overwrite)
      return fail(path + " exists; add --force to replace it, or give --out another path");
  }
  return {};
}

Result<> write_new(const fs::path& path, const slurm::exporting::File& file) {
  const Fd fd{::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, file.executable ? 0755 : 0644)};
  if (!fd) return fail_errno("cannot write " + file.name);
  if (auto written = write_all(fd.get(), file.text); !written)
    return fail(fmt::format("cannot write {}: {}", file.name, std::strerror(written.error().system_code)));
  return ::fsync(fd.get()) == 0 ? Result<>{} : fail_errno("cannot write " + file.name);
}

// What can fail, such as a full disk, does so before the first file is replaced.
Result<> write_by_way_of(const fs::path& draft, const fs::path& folder, const Files& files) {
  for (const auto& file : files) ALLOT_TRY(write_new(draft / file.name, file));
  for (const auto& file : files) {
    if (::rename((draft / file.name).c_str(), (folder / file.name).c_str()) != 0)
      return fail_errno("cannot replace " + file.name);
  }
  return {};
}

Result<> fill(const fs::path& folder, const Files& files) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) return fail(fmt::format("cannot make {}: {}", printable(folder.string()), error.message()));
  std::string draft = folder / ".draft-XXXXXX";
  if (::mkdtemp(draft.data()) == nullptr) return fail_errno("cannot write in " + printable(folder.string()));
  auto written = write_by_way_of(draft, folder, files);
  fs::remove_all(draft, error);
  return written;
}

}  // namespace

Result<> write_folder(const std::string& folder, const Files& files, bool overwrite) {
  ALLOT_TRY(check_room(folder, files, overwrite));
  std::error_code ignored;
  std::vector<fs::path> missing;  // the deepest first
  for (fs::path each = folder; each.has_relative_path() && !fs::exists(fs::symlink_status(each, ignored));
       each = each.parent_path()) {
    missing.push_back(each);
  }
  auto filled = fill(folder, files);
  if (!filled) {
    for (const fs::path& each : missing) ::rmdir(each.c_str());
  }
  return filled;
}

}  // namespace allot::cli
