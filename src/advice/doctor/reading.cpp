#include <re2/re2.h>

#include "advice/doctor/examination.h"
#include "base/text/strings.h"

namespace allot::advice {
namespace {

constexpr std::size_t kReach = 200;  // lines
constexpr std::size_t kEnoughWork = 10;
constexpr std::size_t kErrorsShown = 3;

bool has(std::string_view line, const RE2& pattern) { return RE2::PartialMatch(line, pattern); }

bool looks_like_an_error(std::string_view line) {
  static const RE2 words{
      R"((?i)error\b|exception|\bfail(ed|ure|s)?\b|\bfatal\b|\babort|\bcannot\b|\bcan't\b|\bcould ?n.t\b|\bunable\b|)"
      R"(\binvalid\b|\bdenied\b|no such file|not found|\bmissing\b|\bkilled\b|\bpanic|did not converge|\bfehler)",
      RE2::Latin1};
  static const RE2 of_a_name{R"((?i)\berror\.(log|txt)\b|^\W*warning\b)", RE2::Latin1};
  return has(line, words) && !has(line, of_a_name);
}

// What launchers and runtimes print around a failure, and the frames of a stack.
bool is_banner(std::string_view line) {
  static const RE2 banner{
      R"(^(\[[^\]]*\]:? ?|\s*\d+: )?(\s|[-=*#]{3}|=  |#\d|at )|srun: |slurmstepd|mpirun|mpiexec|MPI_ABORT|\bMPI\b|Open MPI|)"
      R"(Primary job|non-zero exit code|the job to be terminated|with errorcode|You may or may not|exactly when|)"
      R"(^Backtrace|^Image +PC|Unknown +Unknown|During handling of|The above exception|\] (\[ ?\d+\]|Signal|Failing at|\*\*\*))",
      RE2::Latin1};
  return has(line, banner);
}

// What a script says at its end, whatever has happened.
bool is_farewell(std::string_view line) {
  static const RE2 farewell{
      R"((?i)\b(done|finished|completed?|end(ed)?|exit(ed|ing)?|elapsed|bye|clean(ing|ed)? ?up)\b|^(real|user|sys)\s|)"
      R"(^\w{3} \w{3} +\d+ \d\d:\d\d)",
      RE2::Latin1};
  return has(line, farewell);
}

bool is_traceback(std::string_view line) { return line.find("Traceback (most") != std::string_view::npos; }

bool is_unclaimed(const Examination& exam, std::size_t place) {
  return exam.sightings.owners[place] == nullptr && !is_banner(exam.transcript[place]);
}

}  // namespace

std::size_t work_after(const Examination& exam, std::size_t place) {
  std::size_t count = 0;
  for (std::size_t at = place + 1; at < place + kReach && count < kEnoughWork; ++at) {
    if (at >= exam.transcript.size() || !exam.transcript.are_in_one_file(at, place)) break;
    if (!exam.transcript.are_joined(at, place)) return kEnoughWork;
    const std::string_view line = exam.transcript[at];
    if (is_unclaimed(exam, at) && !looks_like_an_error(line) && !is_farewell(line)) ++count;
  }
  return count;
}

bool tells_of_recovery(const Examination& exam, std::size_t place) {
  static const RE2 recovery{
      R"((?i)\b(retrying|will retry|trying (again|with|batch)|fall(ing)? ?back|continuing|skipp(ing|ed)|recover(ed|ing)|)"
      R"(reducing|halving|lowering|caught|ignor(ed|ing)|resum(ed|ing)|restart(ed|ing)|using \w+ instead)\b)",
      RE2::Latin1};
  const std::size_t last = last_words(exam, place).value_or(place);
  for (std::size_t at = place - std::min<std::size_t>(place, 1); at <= std::max(place, last) + 2; ++at) {
    if (exam.transcript.are_joined(at, place) && has(exam.transcript[at], recovery)) return true;
  }
  return false;
}

// A traceback begins at the frame that caught it, and a program that catches one mostly says so first.
bool is_uncaught(const Examination& exam, std::size_t place) {
  static const RE2 outermost{R"(, in (<module>|_run_module_as_main)\s*$)", RE2::Latin1};
  const Transcript& transcript = exam.transcript;
  std::size_t head = place;
  while (!is_traceback(transcript[head])) {
    if (head == 0 || place - head > kReach || (head < place && !is_banner(transcript[head]))) return false;
    --head;
  }
  const bool is_announced =
      head > 0 && transcript.are_joined(head - 1, head) && looks_like_an_error(transcript[head - 1]);
  return !is_announced && transcript.are_joined(head + 1, head) && has(transcript[head + 1], outermost);
}

std::optional<std::size_t> last_words(const Examination& exam, std::size_t place) {
  const Transcript& transcript = exam.transcript;
  if (is_traceback(transcript[place])) {
    static const RE2 exception{R"(^(\[[^\]]*\]: ?|\s*\d+: |[\d:,.TZ -]{8,})?[A-Za-z_][\w.]*(: |$))",
                               RE2::Latin1};
    for (std::size_t at = place + 1; at < place + kReach && transcript.are_joined(at, place); ++at) {
      if (has(transcript[at], exception)) return at;
    }
    return std::nullopt;
  }
  if (trim(transcript[place]).ends_with(':') && transcript.are_joined(place + 1, place)) return place + 1;
  // R follows its error with the calls and the warnings that led to it.
  constexpr std::size_t kLinesBack = 20;
  const bool is_of_r = transcript[place].ends_with("Execution halted");
  for (std::size_t at = place; at > 0 && place - at < kLinesBack && transcript.are_joined(at - 1, place);
       --at) {
    if (is_of_r ? transcript[at - 1].starts_with("Error") : is_unclaimed(exam, at - 1)) return at - 1;
  }
  return std::nullopt;
}

std::vector<std::size_t> last_errors(const Examination& exam) {
  std::vector<std::size_t> errors;
  std::vector<std::size_t> others;
  std::size_t from_end = 0;
  for (std::size_t at = exam.transcript.size(); at-- > 0 && errors.size() < kErrorsShown;) {
    if (at + 1 < exam.transcript.size() && !exam.transcript.are_in_one_file(at, at + 1)) from_end = 0;
    if (++from_end > kReach || exam.sightings.owners[at] != nullptr) continue;
    if (looks_like_an_error(exam.transcript[at])) errors.insert(errors.begin(), at);
    if (others.size() < kErrorsShown) others.insert(others.begin(), at);
  }
  return errors.empty() ? others : errors;
}

}  // namespace allot::advice
