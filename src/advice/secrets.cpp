#include "advice/secrets.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/text/strings.h"

namespace allot::advice {
namespace {

constexpr const char* kMark = "[left-out]";
constexpr std::size_t kShortestSecret = 6;  // a shorter one would be found in any text
constexpr std::size_t kMostSecrets = 200;

constexpr std::string_view kSecretName =
    R"((?i:[\w-]*(?:token|secret|passw(?:or)?d|passphrase|credentials?|api[_-]?key|cookie|webhook)s?(?:[_-][\w-]*)?|)"
    R"((?:[\w-]+[_-])?(?:key|pass|pw|pat|jwt|auth|dsn)(?:[_-]id|[_-]?\d*)|\w+_pwd))";

bool has_secret_name(std::string_view name) {
  static const RE2 secret{std::string(kSecretName), RE2::Latin1};
  return RE2::FullMatch(name, secret);
}

// A plain word or a count is left in other texts, unless its name leaves no doubt: SORT_KEY=sample.
bool may_be_secret(std::string_view name, std::string_view value) {
  static const RE2 sure{"(?i)pass|secret|pw", RE2::Latin1};
  static const RE2 plain{R"([a-z]{0,10}|\d{0,9})", RE2::Latin1};
  return !value.empty() && (RE2::PartialMatch(name, sure) || !RE2::FullMatch(value, plain));
}

// What support needs, to see which programs and libraries a job found.
bool has_harmless_name(std::string_view name) {
  static const RE2 harmless{
      R"(\w*PATH|HOME|USER|LOGNAME|SHELL|PWD|TERM|TZ|LANG|LC_\w+|TMPDIR|HOSTNAME|LOADEDMODULES|VIRTUAL_ENV|CC|CXX|FC|LD_PRELOAD|)"
      R"(CONDA_(DEFAULT_ENV|PREFIX)|EB(ROOT|VERSION)\w+|\w+_(HOME|ROOT|NUM_THREADS)|)"
      R"((SLURM|SBATCH|SRUN|OMP|OMPI|MKL|UCX|PMIX|I_MPI|MPICH|NCCL|CUDA|HDF5)_\w+)",
      RE2::Latin1};
  return RE2::FullMatch(name, harmless) && !has_secret_name(name) &&
         name.find("EXPORT") == std::string_view::npos;
}

const RE2& assignment() {
  static const RE2 pattern{
      fmt::format(R"((\b{}\\?["']?(?:=|: ) ?)(\\?"[^"\n$]+"|'[^'\n]+'|[^\s"'$,;\\]+))", kSecretName),
      RE2::Latin1};
  return pattern;
}

void replace_all(std::string& text, std::string_view what) {
  std::string result;
  std::size_t from = 0;
  for (std::size_t at = 0; (at = text.find(what, from)) != std::string::npos; from = at + what.size())
    result.append(text, from, at - from).append(kMark);
  if (from > 0) text = result.append(text, from);
}

}  // namespace

Censor::Censor(std::vector<std::string> environment, std::string_view script)
    : environment_(std::move(environment)) {
  static const RE2 password_in_address{R"(://[^/\s:@]*:([^/\s@]+)@)", RE2::Latin1};
  std::ranges::sort(environment_);
  for (const std::string& variable : environment_) {
    const auto [name, value] = cut(variable, '=');
    if (has_secret_name(name) && may_be_secret(name, value.value_or(""))) learn(*value);
    if (std::string password; RE2::PartialMatch(variable, password_in_address, &password)) learn(password);
  }
  re2::StringPiece rest{script};
  for (std::string name, value; RE2::FindAndConsume(&rest, assignment(), &name, &value);) {
    if (value.front() == '"' || value.front() == '\'') value = value.substr(1, value.size() - 2);
    if (may_be_secret(name, value)) learn(value);
  }
  std::ranges::sort(secrets_, std::greater{}, &std::string::size);
}

void Censor::learn(std::string_view value) {
  if (value.size() >= kShortestSecret && secrets_.size() < kMostSecrets) secrets_.emplace_back(value);
}

std::string Censor::environment() const {
  std::string text;
  for (const std::string& variable : environment_) {
    const std::string_view name = cut(variable, '=').first;
    text += printable(has_harmless_name(name) ? (*this)(variable) : fmt::format("{}={}", name, kMark)) + '\n';
  }
  return text;
}

std::string Censor::operator()(std::string text) const {
  static const RE2 after_a_word{
      R"((://[^/\s:@]*:)[^/\s@]+(@)|(\b(?i:bearer|basic) )[\w.~+/=-]{16,}|)"
      R"((--(?:password|token|api-key) |\b(?:mysql|mariadb|sshpass)\w*(?: [^\n;|]*?)? -p ?|(?:\bcurl(?: [^\n;|]*?)? (?:-u|--user) ?[^\s:]+:)|\bwandb login )[^\s$"']+)",
      RE2::Latin1};
  static const RE2 by_form{
      R"(-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(-----END [A-Z ]*-----)?|\b(gh[pousr]_|github_pat_|glpat-|hf_|sk-|xox[abp]-)[\w-]{20,}|\bAKIA[A-Z0-9]{16}\b)",
      RE2::Latin1};
  for (const std::string& secret : secrets_) replace_all(text, secret);
  RE2::GlobalReplace(&text, by_form, kMark);
  RE2::GlobalReplace(&text, after_a_word, fmt::format(R"(\1\3\4{}\2)", kMark));
  RE2::GlobalReplace(&text, assignment(), fmt::format(R"(\1{})", kMark));
  return text;
}

}  // namespace allot::advice
