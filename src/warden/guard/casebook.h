// What the guard keeps in the spool's file `guard`, for the next agent. There is none while it has nothing.
#pragma once

#include "warden/guard/throttle/holds.h"

namespace allot::warden::guard {

struct Casebook {
  std::vector<Offence> open;
  std::vector<Offence> unheard;  // the reports that no Brief has acknowledged, in order of serial
  std::uint64_t serial = 0;      // the last that was used, here or in a Brief
  Holds holds;
  std::vector<Offence> unseen;  // of each user, the last that ended before any terminal had shown it

  // Gives the report its serial. It replaces one about the same spell, and the oldest if there are too many.
  void queue(Offence report);
  // Whether that has changed what is unheard.
  bool acknowledge(std::uint64_t heard);

  [[nodiscard]] static Result<Casebook> load(const std::string& path);
  // At one stroke.
  [[nodiscard]] Result<> save(const std::string& path) const;

  static void fields(auto& s, auto& f) { f(1, s.open)(2, s.unheard)(3, s.serial)(4, s.holds)(5, s.unseen); }
};

}  // namespace allot::warden::guard
