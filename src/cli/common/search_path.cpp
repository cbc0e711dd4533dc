#include "cli/common/search_path.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>

#include "base/os/fd.h"
#include "base/os/links.h"
#include "base/text/strings.h"

namespace allot::cli {
namespace {

std::string search_path() {
  const char* path = std::getenv("PATH");
  return path != nullptr && *path != '\0' ? path : "/usr/bin:/bin";
}

bool is_compiled(const std::string& program) {
  const Fd file{::open(program.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
  std::array<char, 4> magic{};
  return ::read(file.get(), magic.data(), magic.size()) > 0 && magic == std::array{'\x7f', 'E', 'L', 'F'};
}

}  // namespace

std::optional<std::string> first_on_path(std::string_view name) {
  const std::string path = search_path();
  for (const std::string_view folder : split(path, ':')) {
    std::string candidate = fmt::format("{}/{}", folder.empty() ? "." : folder, name);
    if (::access(candidate.c_str(), X_OK) == 0) return candidate;
  }
  return std::nullopt;
}

void put_first_on_path(const std::string& folder) {
  ::setenv("PATH", (folder + ':' + search_path()).c_str(), 1);
}

void shadow_other_srun() {
  std::error_code error;
  const auto srun = first_on_path("srun");
  const auto libexec = own_program_folder();
  if (!srun || !libexec) return;
  const auto bin = std::filesystem::path{*libexec + "/../../bin"}.lexically_normal();
  if (!std::filesystem::equivalent(*srun, bin / "srun", error) && is_compiled(*srun)) put_first_on_path(bin);
}

}  // namespace allot::cli
