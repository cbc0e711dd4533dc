#include "slurm/ask/change.h"

#include "base/text/strings.h"

namespace allot::slurm {
namespace {

// scancel exits with 0 after some refusals, and tells of others only if it is verbose.
Result<> change(std::vector<std::string> words) {
  constexpr std::string_view kComplaint = "error: ";
  const auto output = ask({std::move(words)}, Freshness::live);
  ALLOT_TRY(output);
  for (const std::string_view line : split(output->errors, '\n')) {
    if (const std::size_t at = line.find(kComplaint); at != std::string_view::npos)
      return fail("Slurm's " + output->command +
                  " failed: " + printable(line.substr(at + kComplaint.size())));
  }
  return {};
}

}  // namespace

Result<> cancel(const std::string& job) { return change({"scancel", "--verbose", job}); }
Result<> hold(const std::string& job) { return change({"scontrol", "hold", job}); }
Result<> release(const std::string& job) { return change({"scontrol", "release", job}); }

}  // namespace allot::slurm
