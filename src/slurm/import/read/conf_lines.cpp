#include "slurm/import/read/conf_lines.h"

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "base/text/strings.h"
#include "slurm/import/read/text.h"

namespace allot::slurm {
namespace {

constexpr std::size_t kMostDepth = 16;
constexpr std::size_t kMostFiles = 1000;
constexpr std::size_t kMostSettingsOnLine = 200;

constexpr std::string_view kBlanks = " \t\r\f\v";

// A line with its continuations, and without comments.
struct Joined {
  std::string text;
  std::vector<std::size_t> starts;  // of each of its lines in `text`
  std::uint32_t first_line = 0;

  [[nodiscard]] std::uint32_t line_at(std::size_t offset) const {
    return first_line +
           static_cast<std::uint32_t>(std::ranges::upper_bound(starts, offset) - starts.begin()) - 1;
  }
};

// Returns whether the next line continues it.
bool append_line(std::string_view line, Joined& joined) {
  joined.starts.push_back(joined.text.size());
  for (std::size_t at = 0; at < line.size() && line[at] != '#'; ++at) {
    if (line[at] == '\\') {
      const std::size_t next = line.find_first_not_of(kBlanks, at + 1);
      if (next == std::string_view::npos || (line[next] == '#' && next > at + 1)) return true;
      ++at;
    }
    joined.text += line[at];
  }
  return false;
}

std::string_view skip_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(kBlanks), text.size()));
}

// Takes the value off `rest`. Nothing if its quote is not closed.
std::optional<std::string_view> take_value(std::string_view& rest) {
  const bool is_quoted = rest.starts_with('"');
  const std::size_t end = is_quoted ? rest.find('"', 1) : std::min(rest.find_first_of(kBlanks), rest.size());
  if (end == std::string_view::npos) return std::nullopt;
  const std::string_view value = is_quoted ? rest.substr(1, end - 1) : rest.substr(0, end);
  rest = skip_blanks(rest.substr(is_quoted ? end + 1 : end));
  return value;
}

Result<ConfLine> settings_of(const Joined& joined, const std::string& path) {
  ConfLine settings;
  const auto is_in_key = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; };
  for (std::string_view rest = skip_blanks(joined.text); !rest.empty();) {
    const Origin origin{path, joined.line_at(joined.text.size() - rest.size())};
    const std::string key{rest.begin(), std::ranges::find_if_not(rest, is_in_key)};
    rest = skip_blanks(rest.substr(key.size()));
    if (key.empty() || !rest.starts_with('=')) {
      if (settings.empty()) return fail_at(origin, "this line is not KEY=VALUE; begin a comment with #");
      return fail_at(origin, "what follows the value of " + settings.back().key.substr(0, 64) +
                                 " is not KEY=VALUE; put a value that has spaces in double quotes");
    }
    rest = skip_blanks(rest.substr(1));
    const auto value = take_value(rest);
    if (!value) return fail_at(origin, "a double quote is not closed; write a # within quotes as \\#");
    if (settings.size() == kMostSettingsOnLine) return fail_at(origin, "a line has at most 200 settings");
    settings.push_back({key, std::string{*value}, origin});
  }
  return settings;
}

// The path of an Include line.
std::optional<std::string_view> included_by(std::string_view line) {
  constexpr std::string_view kWord = "include";
  line = trim(line);
  if (!starts_with_ignoring_case(line, kWord) || line.find_first_of(kBlanks) != kWord.size())
    return std::nullopt;
  line = trim(line.substr(kWord.size()));
  return line.size() > 1 && line.starts_with('"') && line.ends_with('"') ? line.substr(1, line.size() - 2)
                                                                         : line;
}

// In order of name. The folder's own name is no pattern.
std::vector<std::string> files_matching(const std::string& folder, const std::string& pattern) {
  if (pattern.find_first_of("*?[") == std::string::npos) return {folder + pattern};
  std::string whole;
  for (const char c : folder)
    whole +=
        std::string_view{"*?[\\"}.find(c) == std::string_view::npos ? std::string{c} : std::string{'\\', c};
  glob_t found{};
  ::glob((whole + pattern).c_str(), 0, nullptr, &found);
  std::vector<std::string> paths{found.gl_pathv, found.gl_pathv + found.gl_pathc};
  ::globfree(&found);
  return paths;
}

class Reader {
 public:
  Reader(const std::string& path, std::string cluster, std::vector<std::string>& files)
      : folder_(folder_of(path)), cluster_(std::move(cluster)), files_(files) {}

  Result<> read(const std::string& path) {
    const auto text = read_text(path, budget_bytes_);
    ALLOT_TRY(text);
    files_.push_back(path);
    struct stat status{};
    ::stat(path.c_str(), &status);
    open_.emplace_back(status.st_dev, status.st_ino);
    std::uint32_t number = 1;
    for (std::string_view rest = *text; !rest.empty();) {
      Joined joined{.first_line = number};
      while (append_line(next_line(rest), joined) && !rest.empty()) ++number;
      ++number;
      ALLOT_TRY(take(joined, path));
    }
    open_.pop_back();
    return {};
  }

  std::vector<ConfLine> lines;

 private:
  Result<> take(const Joined& joined, const std::string& path) {
    const Origin origin{path, joined.first_line};
    if (const auto name = included_by(joined.text)) return include(std::string{*name}, origin);
    auto settings = settings_of(joined, path);
    ALLOT_TRY(settings);
    bytes_ += settings->empty() ? 0 : bytes_of(*settings);
    if (bytes_ > kMostRecordBytes) return too_much(origin);
    for (const Setting& each : *settings) {
      if (equals_ignoring_case(each.key, "ClusterName")) cluster_ = to_lower(each.value);
    }
    if (!settings->empty()) lines.push_back(std::move(*settings));
    return {};
  }

  // Slurm 26.05 looks beside slurm.conf, and 22.05 beside the file that has the line.
  [[nodiscard]] std::vector<std::string> files_near(const std::string& name,
                                                    const std::string& includer) const {
    auto paths = files_matching(folder_, name);
    if (!paths.empty() && ::access(paths[0].c_str(), F_OK) == 0) return paths;
    return files_matching(folder_of(includer), name);
  }

  Result<> include(std::string name, const Origin& origin) {
    for (std::size_t at = 0; (at = name.find("%c", at)) != std::string::npos; at += cluster_.size()) {
      if (cluster_.empty())
        return fail_at(origin, "%c stands for the cluster's name, so set ClusterName above this line");
      if (name.size() > PATH_MAX) return fail_at(origin, "the path is too long");
      name.replace(at, 2, cluster_);
    }
    const auto paths = name.starts_with('/') ? files_matching("", name) : files_near(name, origin.source);
    if (paths.empty())
      return fail_at(origin, "no file matches " + name + "; copy them there, or remove this line");
    for (const std::string& path : paths) {
      struct stat status{};
      if (::stat(path.c_str(), &status) != 0)
        return fail_at(origin, fail_errno("cannot include " + path).value().message +
                                   "; copy it there, or change this line");
      if (!S_ISREG(status.st_mode))
        return fail_at(origin, "cannot include " + path + ", which is not a regular file");
      if (std::ranges::find(open_, std::pair{status.st_dev, status.st_ino}) != open_.end())
        return fail_at(origin, path + " includes itself; remove this line");
      if (open_.size() > kMostDepth || files_.size() >= kMostFiles)
        return fail_at(origin, "allot follows Include at most 16 deep, and to 1000 files");
      ALLOT_TRY(read(path));
    }
    return {};
  }

  std::string folder_;
  std::string cluster_;
  std::vector<std::string>& files_;
  std::vector<std::pair<dev_t, ino_t>> open_;  // the files that are being read
  std::size_t budget_bytes_ = kMostInputBytes;
  std::size_t bytes_ = 0;
};

}  // namespace

Result<std::vector<ConfLine>> read_conf_lines(const std::string& path, std::string cluster,
                                              std::vector<std::string>& files) {
  Reader reader{path, std::move(cluster), files};
  ALLOT_TRY(reader.read(path));
  return std::move(reader.lines);
}

}  // namespace allot::slurm
