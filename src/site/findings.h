// Collects what is wrong with a site file.
#pragma once

#include "base/result.h"
#include "site/site_file.h"

namespace allot::site {

struct Place {
  std::uint32_t line = 0;
  std::uint32_t column = 0;

  friend auto operator<=>(const Place&, const Place&) = default;
};

struct Mistake {
  std::string message;
  std::string fix;
};

template <class T>
using Parsed = Result<T, Mistake>;

[[nodiscard]] tl::unexpected<Mistake> mistake(std::string message, std::string fix);

// In double quotes, and cut short if it is long.
[[nodiscard]] std::string in_quotes(std::string_view text);

class Findings {
 public:
  // Each of these keeps only so many, and a finding that is repeated only once.
  void error(Place place, std::string_view message, std::string_view fix);
  void warning(Place place, std::string_view message, std::string_view fix);

  [[nodiscard]] bool any_error() const { return errors_ > 0; }
  // Further errors would not be shown, so their fixes are not worth a search.
  [[nodiscard]] bool full() const;

  // In the file's order, with a last one that counts those left out.
  [[nodiscard]] std::vector<Finding> in_order() const;

 private:
  void add(Finding finding, std::size_t& count);

  std::vector<Finding> kept_;
  std::size_t errors_ = 0;
  std::size_t warnings_ = 0;
};

}  // namespace allot::site
