// What to ask for next time, from a job and those like it. Pure, but for the quoter.
#pragma once

#include "advice/fit/scaling.h"
#include "advice/quote.h"

namespace allot::advice {

struct Fitting {
  Instant now;
  Job job;  // for a script, as it would be submitted
  std::optional<Payload> payload;
  std::vector<HistoryRow> runs;  // see like_runs(); one in which something failed has that state
  Quoter quote;
};

enum class Confidence : std::uint8_t { low, medium, high };

// All text is safe for a terminal. Refers to the fitting's runs.
struct Fit {
  struct Line {
    std::string what;  // "Memory"
    std::string asked;
    std::string used;
    std::string advised;
  };
  std::string summary;
  std::vector<std::string> options;  // of sbatch; empty if nothing has been measured
  std::vector<Line> lines;
  std::vector<std::string> notes;  // how sure it is, and what the change saves
  Confidence confidence = Confidence::low;
  std::size_t runs = 0;
  std::optional<std::uint64_t> peak_memory_bytes;
  Scaling scaling;
  const HistoryRow* drawn = nullptr;  // the run whose memory is worth a look
  std::string command;                // may be empty
};

// Of these, those that have started and are the most like the job, as far back as they are gone by. The
// newest come first.
[[nodiscard]] std::vector<Job> like_runs(const Job& job, std::vector<Job> history);

[[nodiscard]] Fit fit(const Fitting& fitting);

}  // namespace allot::advice
