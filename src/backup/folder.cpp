#include "backup/folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backup/files.h"
#include "base/check.h"
#include "base/os/fd.h"
#include "base/text/strings.h"
#include "trust/files.h"

namespace allot::backup {
namespace {

constexpr std::string_view kFormat = "1\n";
constexpr const char* kVersionName = "version";
constexpr const char* kSumsName = "SHA256SUMS";
constexpr std::size_t kBlockBytes = 1 << 16;

Result<std::string> sha256_of(const Path& path) {
  const Fd file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  if (!file) return fail_errno(path.string());
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> hash{EVP_MD_CTX_new(), EVP_MD_CTX_free};
  ALLOT_CHECK(hash && EVP_DigestInit(hash.get(), EVP_sha256()) == 1);
  std::vector<char> block(kBlockBytes);
  while (const ssize_t count = ::read(file.get(), block.data(), block.size())) {
    if (count < 0) return fail_errno(path.string());
    ALLOT_CHECK(EVP_DigestUpdate(hash.get(), block.data(), static_cast<std::size_t>(count)) == 1);
  }
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  ALLOT_CHECK(EVP_DigestFinal(hash.get(), digest.data(), nullptr) == 1);
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

// The text of SHA256SUMS for what is there now.
Result<std::string> sums_of(const Path& folder) {
  const auto files = files_in(folder);
  ALLOT_TRY(files);
  std::string lines;
  for (const Path& name : *files) {
    if (name == kSumsName) continue;
    const auto sum = sha256_of(folder / name);
    ALLOT_TRY(sum);
    lines += fmt::format("{}  {}\n", *sum, name.string());
  }
  return lines;
}

// The name in the first line of `sums` that `others` lacks, other than the history's.
std::optional<std::string> first_difference(std::string_view sums, std::string_view others) {
  const auto lines = split(others, '\n');
  const std::set<std::string_view> known{lines.begin(), lines.end()};
  for (const std::string_view line : split(sums, '\n')) {
    const std::string_view name = trim(cut(line, ' ').second.value_or(kSumsName));
    if (!known.contains(line) && name != kHistoryName) return printable(name);
  }
  return std::nullopt;
}

// Whoever can change a backup can have its jobs run as any user.
Result<> require_private(const Path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return fail_errno(path.string());
  if ((status.st_uid == ::geteuid() || status.st_uid == 0) && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0)
    return {};
  return fail(
      path.string() +
      " could have been changed by another user; if you trust it, make it yours alone with `chown -R` and "
      "`chmod -R go=`");
}

Result<std::string> read_sums(const Path& folder) {
  const std::string name = folder;
  auto sums = trust::read_private_file(folder / kSumsName);
  if (sums && sums->find(kVersionName) != sums->npos) return sums;
  if (sums)
    return fail(fmt::format("the backup {} is damaged: its {} is incomplete; try another", name, kSumsName));
  if (!std::filesystem::is_directory(folder))
    return fail(name + " is a file, and a backup is a folder; if it is an archive of one, unpack it");
  if (::access(folder.c_str(), X_OK) != 0) return fail("you cannot read " + name + "; run this as its owner");
  return fail(name + " is not what `allot backup` makes: " + sums.error().message);
}

}  // namespace

Result<std::uint64_t> seal(const Path& folder) {
  ALLOT_TRY(trust::replace_file(folder / kVersionName, kFormat));
  const auto sums = sums_of(folder);
  ALLOT_TRY(sums);
  ALLOT_TRY(trust::replace_file(folder / kSumsName, *sums));
  return flush_all(folder);
}

Result<Wholeness> verify(const Path& folder) {
  const std::string name = folder;
  ALLOT_TRY(require_private(folder));
  const auto promised = read_sums(folder);
  ALLOT_TRY(promised);
  const auto files = files_in(folder);
  ALLOT_TRY(files);
  for (const Path& file : *files) {
    ALLOT_TRY(require_private(folder / file));
    ALLOT_TRY(require_private((folder / file).parent_path()));
  }
  const auto found = sums_of(folder);
  ALLOT_TRY(found);
  if (const auto file = first_difference(*promised, *found))
    return fail(
        fmt::format("the backup {} is damaged: its {} is missing or has changed; try another", name, *file));
  if (const auto file = first_difference(*found, *promised))
    return fail(fmt::format("{} in {} is no part of the backup; move it away", *file, name));
  if (trust::read_private_file(folder / kVersionName).value_or("") != kFormat)
    return fail("a newer allot made the backup " + name + "; install that release again");
  const bool agree = std::ranges::is_permutation(split(*found, '\n'), split(*promised, '\n'));
  return agree ? Wholeness::whole : Wholeness::history_damaged;
}

}  // namespace allot::backup
