// Linked into every program of a build with sanitizers. Supervisors, helpers and logins start with an empty
// environment, so no variable could give them these settings.
#include <sanitizer/common_interface_defs.h>
#include <unistd.h>

namespace {

// scripts/with-sanitizer-reports makes the folder for as long as it runs. Otherwise reports go to stderr.
[[gnu::constructor]] void send_reports_to_folder() {
  if (::access(ALLOT_REPORTS, F_OK) == 0) __sanitizer_set_report_path(ALLOT_REPORTS "/report");
}

constexpr const char* kCommon =
    "external_symbolizer_path=" ALLOT_SYMBOLIZER ":print_stacktrace=1:handle_abort=1";

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the sanitizers' names
extern "C" {

const char* __asan_default_options() { return kCommon; }
const char* __ubsan_default_options() { return kCommon; }
// Names would be looked up for each suppressed race too, which takes seconds. A report has offsets instead.
const char* __tsan_default_options() { return "symbolize=0:handle_abort=1:atexit_sleep_ms=0"; }

// Debian's gRPC is not instrumented, so the locks that guard it and its OpenSSL cannot be seen. It calls none
// of our code.
const char* __tsan_default_suppressions() {
  return "race:libgrpc\nrace:libgpr\nrace:libssl\nrace:libcrypto\nrace:libabsl_\nthread:libgpr\n"
         "race:libpmix\n";  // it closes a pipe on one thread as it stops, which another has just written
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
