// The keys of `scontrol create` and `scontrol update` for a reservation.
#pragma once

#include "cli/scontrol/site/values.h"
#include "cli/scontrol/words.h"

namespace allot::cli::scontrol {

// Slurm's flags for a reservation that comes round again.
enum class Repeat : std::uint8_t { never, daily, weekday, weekend, weekly };

// What a command asks for. An absent member was not given.
struct ReservationEdit {
  struct Duration {
    std::optional<Minutes> amount;  // absent for no end; may be negative if `relative`
    bool relative = false;
  };

  std::optional<Instant> start;
  std::optional<Instant> end;
  std::optional<Duration> duration;
  std::optional<Repeat> repeat;
  std::vector<Repeat> dropped_repeats;  // Flags-=DAILY
  bool all_nodes = false;
  std::optional<ListEdit> nodes;
  std::optional<std::uint32_t> node_count;
  std::optional<std::string> partition;
  std::optional<ListEdit> users;
  std::optional<ListEdit> groups;
  std::optional<ListEdit> accounts;
  std::vector<std::pair<bool Reservation::*, bool>> flags;
};

enum class Occasion : std::uint8_t { creation, update };

// Needs no cluster. For a creation it also checks that nothing is missing. The Error has Slurm's line, and
// may then have one of advice.
[[nodiscard]] Result<ReservationEdit> read_reservation_settings(const Settings& settings, Occasion occasion,
                                                                Instant now);

// "DAILY". Empty for `never`.
[[nodiscard]] std::string_view flag_name(Repeat repeat);

}  // namespace allot::cli::scontrol
