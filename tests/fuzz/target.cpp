#include "target.h"

#include <fcntl.h>

#include <filesystem>

#include "base/check.h"
#include "base/os/fd.h"

namespace allot::fuzz {
namespace {

struct Scratch {
  Scratch() { ALLOT_CHECK(::mkdtemp(path.data()) != nullptr); }
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::string path = std::filesystem::temp_directory_path() / "allot-fuzz.XXXXXX";
};

}  // namespace

std::vector<std::string> parts_of(std::string_view input, std::size_t count) {
  constexpr std::string_view kBetween = "\n--\n";
  std::vector<std::string> parts;
  for (std::size_t at = 0;
       parts.size() + 1 < count && (at = input.find(kBetween)) != std::string_view::npos;) {
    parts.emplace_back(input.substr(0, at));
    input.remove_prefix(at + kBetween.size());
  }
  parts.emplace_back(input);
  parts.resize(count);
  return parts;
}

std::string scratch_path(std::string_view name) {
  static const Scratch scratch;
  return (scratch.path + '/').append(name);
}

std::string write_scratch(std::string_view name, std::string_view text) {
  std::string path = scratch_path(name);
  const Fd file{::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)};
  ALLOT_CHECK(file && write_all(file.get(), text));
  return path;
}

}  // namespace allot::fuzz
