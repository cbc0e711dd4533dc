// Prints JSON as it is made, so that a long listing needs little memory.
#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace allot::cli::json {

// A member's name, as a literal that needs no escaping. "time/start" is the member "start" of the object
// "time", which stays open for as long as keys begin so: write the members of one such object in a row.
// Empty for an element of a list, and for the outermost value.
using Key = std::string_view;

enum class Spacing : std::uint8_t { indented, compact };

// Writes to stdout, some kilobytes at a time. Closing the outermost value writes the rest, and a newline.
class Writer {
 public:
  explicit Writer(Spacing spacing) : spacing_(spacing) {}

  // Any bytes will do. Those that are not UTF-8 become U+FFFD.
  void text(Key key, std::string_view value);
  void texts(Key key, const std::vector<std::string>& values);
  void integer(Key key, std::integral auto value) { literal(key, std::to_string(value)); }
  void real(Key key, double value);
  void flag(Key key, bool value) { literal(key, value ? "true" : "false"); }
  void null(Key key) { literal(key, "null"); }

  void open_object(Key key) { open(key, '{', '}'); }
  void open_list(Key key) { open(key, '[', ']'); }
  // Requires: an object or a list is open.
  void close();

  // `fill` writes the members or the elements.
  void object(Key key, const std::invocable auto& fill) {
    open_object(key);
    fill();
    close();
  }
  void list(Key key, const std::invocable auto& fill) {
    open_list(key);
    fill();
    close();
  }

 private:
  struct Level {
    char closer = '}';
    std::string_view implied_by;  // the part of a key that opened it; empty if open() did
    bool empty = true;
  };

  void literal(Key key, std::string_view value);
  void open(Key key, char opener, char closer);
  // Writes all that comes before the value of `key`.
  void lead_up_to(Key key);
  void begin_entry(std::string_view name);
  void end_level();
  void break_line();

  Spacing spacing_;
  std::vector<Level> levels_;
  std::string unwritten_;
};

}  // namespace allot::cli::json
