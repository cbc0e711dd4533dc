#include "cli/accounting/arguments.h"

#include <algorithm>

#include "base/text/strings.h"
#include "cli/common/console.h"

namespace allot::cli::accounting {
namespace {

std::string complaint_about(const std::string& id) {
  const std::size_t digits = id.find_first_not_of("0123456789");
  const char next = digits != 0 && digits != std::string::npos ? id[digits] : '\0';
  if (next == '_') return "Bad job array element specified: " + id.substr(0, digits);
  if (next == '.') return "Bad step specified: " + id.substr(0, digits);
  return "Bad job/step specified: " + printable(id);
}

}  // namespace

Words unquoted_list(std::string_view text) {
  Words words;
  for (const std::string& piece : comma_list(text)) {
    std::string_view word = trim(piece);
    if (word.starts_with('"') || word.starts_with('\'')) word.remove_prefix(1);
    if (word.ends_with('"') || word.ends_with('\'')) word.remove_suffix(1);
    if (!word.empty()) words.emplace_back(word);
  }
  return words;
}

OptionAction adds_to(Words& list) {
  return [&list](std::string_view value) -> Result<> {
    for (std::string& word : unquoted_list(value)) list.push_back(std::move(word));
    return {};
  };
}

bool allows(const Words& list, std::string_view word) {
  return list.empty() || std::any_of(list.begin(), list.end(), [&](const std::string& listed) {
           return equals_ignoring_case(listed, word);
         });
}

Result<std::vector<JobOrStep>> parse_ids(const Words& words) {
  std::vector<JobOrStep> ids;
  for (const std::string& word : words) {
    auto id = parse_job_or_step(std::string_view(word).substr(0, word.find(';')));
    if (!id) return fail(complaint_about(word));
    ids.push_back(std::move(*id));
  }
  return ids;
}

tl::unexpected<Exit> fatal(std::string_view message) {
  print_note(std::string("fatal: ").append(message));
  return tl::make_unexpected(Exit{1});
}

tl::unexpected<Exit> refuse(std::string_view message) {
  print_error(message);
  return tl::make_unexpected(Exit{1});
}

}  // namespace allot::cli::accounting
