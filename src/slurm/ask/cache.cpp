#include "slurm/ask/cache.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "base/os/fd.h"
#include "base/text/strings.h"

namespace allot::slurm {
namespace {

// Not under the home folder, which is shared between hosts and has a quota.
std::string folder_path() {
  const char* runtime = std::getenv("XDG_RUNTIME_DIR");
  if (runtime != nullptr && *runtime == '/' && ::access(runtime, W_OK) == 0)
    return std::string(runtime) + "/allot-slurm";
  return "/tmp/allot-slurm-" + std::to_string(::geteuid());
}

// Anybody can make a folder of that name in /tmp.
Fd open_private_folder() {
  const std::string path = folder_path();
  ::mkdir(path.c_str(), S_IRWXU);
  Fd folder{::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)};
  struct stat status{};
  const bool is_private = folder && ::fstat(folder.get(), &status) == 0 && status.st_uid == ::geteuid() &&
                          (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
  return is_private ? std::move(folder) : Fd{};
}

std::string file_name(const std::string& key) { return std::to_string(std::hash<std::string>{}(key)); }

void remove_stale_files(const Fd& folder) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator{folder_path(), ignored}) {
    if (entry.last_write_time(ignored) + kCacheLife < std::chrono::file_clock::now())
      ::unlinkat(folder.get(), entry.path().filename().c_str(), 0);
  }
}

}  // namespace

// A file is: the key, the mark, the time in milliseconds, the errors and the text, with a NUL between each.
std::optional<Output> recall(const std::string& key) {
  const Fd folder = open_private_folder();
  const Fd file{::openat(folder.get(), file_name(key).c_str(), O_RDONLY | O_NOFOLLOW | O_CLOEXEC)};
  auto bytes = file ? read_all(file.get(), SIZE_MAX / 2).value_or("") : "";
  if (!bytes.starts_with(key + '\0')) return std::nullopt;
  const auto [mark, after_mark] = cut(std::string_view{bytes}.substr(key.size() + 1), '\0');
  const auto [time, after_time] = cut(after_mark.value_or(""), '\0');
  const auto [errors, text] = cut(after_time.value_or(""), '\0');
  const Instant taken{Millis{parse_i64(time).value_or(0)}};
  const Millis age = wall_clock() - taken;
  if (!text || age < Millis{0} || age > kCacheLife) return std::nullopt;
  return Output{
      .text = std::string(*text), .errors = std::string(errors), .mark = std::string(mark), .taken = taken};
}

void keep(const std::string& key, const Output& output) {
  const Fd folder = open_private_folder();
  if (!folder) return;
  remove_stale_files(folder);
  const std::string draft = "draft." + std::to_string(::gettid());
  const Fd file{::openat(folder.get(), draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC,
                         S_IRUSR | S_IWUSR)};
  const std::string head = key + '\0' + output.mark + '\0' +
                           std::to_string(output.taken.time_since_epoch().count()) + '\0' + output.errors +
                           '\0';
  if (file && write_all(file.get(), head) && write_all(file.get(), output.text))
    ::renameat(folder.get(), draft.c_str(), folder.get(), file_name(key).c_str());
  ::unlinkat(folder.get(), draft.c_str(), 0);
}

}  // namespace allot::slurm
