#include "host/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/os/fd.h"
#include "base/text/strings.h"

namespace allot::host {

std::string read_small(const std::string& path) { return read_file(path, 64 << 20).value_or(""); }

Result<> write_small(const std::string& path, std::string_view text) {
  const Fd file{::open(path.c_str(), O_WRONLY | O_CLOEXEC)};
  if (!file || ::write(file.get(), text.data(), text.size()) < 0) return fail_errno(path);
  return {};
}

std::uint64_t value_of(std::string_view text, std::string_view key) {
  for (auto at = text.find(key); at != text.npos; at = text.find(key, at + 1)) {
    const std::string_view rest = text.substr(at + key.size());
    const auto first = rest.find_first_not_of(": \t");
    if ((at > 0 && text[at - 1] != '\n') || first == 0 || first == rest.npos) continue;
    return parse_u64(rest.substr(first, rest.find_first_of(" \n", first) - first)).value_or(0);
  }
  return 0;
}

Result<std::vector<Subfolder>> subfolders(const std::string& path) {
  DIR* folder = ::opendir(path.c_str());
  if (folder == nullptr) return fail_errno(path);
  std::vector<Subfolder> found;
  while (const dirent* entry = ::readdir(folder)) {
    const std::string_view name = entry->d_name;
    const bool may_be_folder = entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN;
    if (may_be_folder && name != "." && name != "..") found.push_back({entry->d_name, entry->d_ino});
  }
  ::closedir(folder);
  return found;
}

}  // namespace allot::host
