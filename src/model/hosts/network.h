// [network]: what users' processes on compute nodes may connect to.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/address_range.h"
#include "base/time.h"

namespace allot {

enum class Protocol : std::uint8_t { tcp, udp };

struct PortRange {
  std::uint16_t first = 0;
  std::uint16_t last = 0;

  static void fields(auto& s, auto& f) { f(1, s.first)(2, s.last); }
};

// A service, or with an end an exception.
struct Destination {
  std::string name;
  std::vector<AddressRange> addresses;
  std::vector<PortRange> ports;  // these two: all if empty. There are no ports without a protocol.
  std::vector<Protocol> protocols;
  std::string reason;
  std::string contact;
  std::optional<Instant> until;

  [[nodiscard]] bool is_open_at(Instant now) const { return !until || now < *until; }
  static void fields(auto& s, auto& f) {
    f(1, s.name)(2, s.addresses)(3, s.ports)(4, s.protocols)(5, s.reason)(6, s.contact)(7, s.until);
  }
};

struct NetworkPolicy {
  std::vector<AddressRange> cluster;
  std::vector<Destination> destinations;
  std::vector<AddressRange> exception_ranges;

  static void fields(auto& s, auto& f) { f(1, s.cluster)(2, s.destinations)(3, s.exception_ranges); }
};

// As the site file and nftables spell them: "443", "27000-27009", "tcp".
[[nodiscard]] std::string text_of(const PortRange& ports);
[[nodiscard]] std::string text_of(Protocol protocol);
[[nodiscard]] inline std::string text_of(const AddressRange& range) { return range.text(); }

template <class Item>
[[nodiscard]] std::vector<std::string> texts_of(const std::vector<Item>& items) {
  std::vector<std::string> texts;
  texts.reserve(items.size());
  for (const Item& item : items) texts.push_back(text_of(item));
  return texts;
}

}  // namespace allot
