#include "cli/manual/completion/answer.h"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <csignal>
#include <cstdio>

#include "base/os/fd.h"
#include "base/text/strings.h"
#include "cli/common/console.h"
#include "cli/manual/catalogue.h"
#include "cli/manual/completion/live.h"

namespace allot::cli::manual {
namespace {

constexpr std::size_t kMostLineBytes = 1 << 16;
constexpr unsigned kPatienceSeconds = 1;

std::string_view shells_part(Offer offer) {
  switch (offer) {
    case Offer::files:
    case Offer::recent_jobs_or_files: return "files";
    case Offer::folders: return "folders";
    case Offer::programs: return "programs";
    case Offer::users: return "users";
    case Offer::groups: return "groups";
    default: return "none";
  }
}

// An alarm also cuts short a connect() to a daemon that is stopped, and the waiting of a call from a job.
Candidates ask_briefly(Offer offer) {
  std::signal(SIGALRM, [](int) { ::_exit(0); });
  ::alarm(kPatienceSeconds);
  Candidates candidates = ask_cluster(offer);
  ::alarm(0);
  return candidates;
}

// Letter case counts if anything fits with it.
void keep_fitting(Candidates& candidates, std::string_view start) {
  std::erase_if(candidates, [&](const Candidate& each) {
    return !starts_with_ignoring_case(each.text, start) || printable(each.text) != each.text;
  });
  const auto differs = [&](const Candidate& each) { return !each.text.starts_with(start); };
  if (!std::ranges::all_of(candidates, differs)) std::erase_if(candidates, differs);
  std::ranges::stable_sort(candidates, {}, &Candidate::text);
  const auto repeats = std::ranges::unique(candidates, {}, &Candidate::text);
  candidates.erase(repeats.begin(), repeats.end());
}

std::string escaped(std::string_view text) {
  constexpr std::string_view kPlain = "-_.,:=/+@%";
  std::string word;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x80 && std::isalnum(byte) == 0 && kPlain.find(c) == std::string_view::npos) word += '\\';
    word += c;
  }
  return word;
}

// The part of the lead that bash replaces along with the rest.
std::string replaced_lead(const TypedLine& line, const Place& place) {
  const std::string lead = line.current.substr(0, place.lead_bytes).erase(0, line.kept_bytes);
  return line.in_quotes ? lead : escaped(lead);
}

// bash puts its candidates into the line as they are. Within quotes no escape suits every kind of them.
void print_for_bash(const Candidates& candidates, const TypedLine& line, const Place& place) {
  const std::string lead = replaced_lead(line, place);
  const std::size_t kept = line.kept_bytes - std::min(line.kept_bytes, place.lead_bytes);
  for (const Candidate& candidate : candidates) {
    const std::string_view text = std::string_view(candidate.text).substr(kept);
    if (!line.in_quotes || escaped(text) == text) print(lead + escaped(text) + '\n');
  }
}

}  // namespace

Result<int> answer_shell(std::span<const std::string> words) {
  const bool for_bash = words.size() == 2 && words[0] == "bash";
  if (!for_bash && (words.size() != 1 || words[0] != "zsh"))
    return fail("this is for the shell to call; see `allot completion --help`");
  const auto text = read_all(STDIN_FILENO, kMostLineBytes);
  ALLOT_TRY(text);
  const TypedLine line = split_typed(*text, for_bash ? words[1] : "");
  if (line.before.empty() || printable(line.current) != line.current) return 0;
  const auto program = find_command(std::string_view(line.before[0]).substr(line.before[0].rfind('/') + 1));
  if (!program) return 0;

  Place place = place_of(*program, line);
  // The lead may be written anew, with escapes that would turn the user's own $NAME into text.
  if (line.current.find_first_of("$`") < place.lead_bytes) return 0;
  const std::string lead = for_bash ? replaced_lead(line, place) : line.current.substr(0, place.lead_bytes);
  const std::string start = line.current.substr(place.lead_bytes);
  print(join({std::string(shells_part(place.offer)), lead, start}, "\n") + '\n');
  std::fflush(stdout);

  for (Candidate& live : ask_briefly(place.offer)) place.candidates.push_back(std::move(live));
  keep_fitting(place.candidates, start);
  if (for_bash) {
    print_for_bash(place.candidates, line, place);
  } else {
    for (const Candidate& each : place.candidates) print(each.text + '\n' + printable(each.about) + '\n');
  }
  return 0;
}

}  // namespace allot::cli::manual
