// A range of IPv4 or IPv6 addresses, as in 10.0.0.0/8.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"

namespace allot {

struct AddressRange {
  std::string bytes;         // of its first address, in network order: 4 or 16
  std::uint32_t prefix = 0;  // how many leading bits all its addresses share

  // One address is a range too. Refuses host names, and bits that are set past the prefix.
  [[nodiscard]] static Result<AddressRange> parse(std::string_view text);

  [[nodiscard]] bool is_v6() const { return bytes.size() == 16; }
  [[nodiscard]] bool contains(const AddressRange& other) const;
  // Without the prefix if it is one address.
  [[nodiscard]] std::string text() const;

  [[nodiscard]] bool valid() const { return (bytes.size() == 4 || is_v6()) && prefix <= bytes.size() * 8; }
  friend bool operator==(const AddressRange&, const AddressRange&) = default;
  static void fields(auto& s, auto& f) { f(1, s.bytes)(2, s.prefix); }
};

}  // namespace allot
