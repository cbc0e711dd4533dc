// Where the dashboard gets its facts: allot's own cluster or a real Slurm, as the user who started it.
// Several threads call it at once, and any call may take long.
#pragma once

#include "model/journal.h"
#include "model/watch/overview.h"
#include "model/watch/series.h"
#include "web/http.h"

namespace allot::web {

enum class Action : std::uint8_t { cancel, hold, release };
enum class Advice : std::uint8_t { why, doctor, fit };
enum class Stream : std::uint8_t { output, error };

inline constexpr std::size_t kNodesSampled = 8;

template <class Body>
struct Stamped {
  Body body;
  Instant time;
  std::vector<std::string> gaps;
};

struct LogPart {
  std::string path;
  std::string missing;  // a sentence on why there can be no text
  bool has_error_file = false;
  std::string text;
  std::uint64_t offset = 0;
  std::uint32_t attempt = 0;
};

// How often it is fair to ask.
struct Tempo {
  Seconds refresh{0};  // of a page
  Seconds advice{0};
};

class Source {
 public:
  virtual ~Source() = default;

  [[nodiscard]] virtual std::string_view engine() const = 0;
  [[nodiscard]] virtual Tempo tempo() const = 0;

  // Its body is of the kind that the question names.
  [[nodiscard]] virtual Outcome<overview::Overview> ask(const overview::Question& question) = 0;
  // With no node, of the whole cluster.
  [[nodiscard]] virtual Outcome<Stamped<HistorySeries>> history(const std::string& node, Instant since) = 0;
  // Of up to kNodesSampled of its nodes. Requires: it has started.
  [[nodiscard]] virtual std::vector<NodeSamples> samples(const Job& job) = 0;
  [[nodiscard]] virtual Outcome<> act(const JobSelector& job, Action action) = 0;

  // What the command prints with --json.
  [[nodiscard]] virtual Outcome<std::string> advise(const JobSelector& job, Advice advice) = 0;
  // Requires: the user may see the job's logs, and it is not a whole array.
  [[nodiscard]] virtual LogPart log(const overview::JobView& job, Stream stream,
                                    std::optional<std::uint64_t> offset) = 0;
  [[nodiscard]] virtual Outcome<Response> metrics() = 0;
};

}  // namespace allot::web
