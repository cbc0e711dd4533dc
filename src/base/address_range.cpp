#include "base/address_range.h"

#include <arpa/inet.h>

#include <array>

#include "base/text/strings.h"

namespace allot {
namespace {

int family_of(const AddressRange& range) { return range.is_v6() ? AF_INET6 : AF_INET; }

std::string masked(std::string bytes, std::uint32_t prefix) {
  for (std::size_t bit = prefix; bit < bytes.size() * 8; ++bit)
    bytes[bit / 8] = static_cast<char>(bytes[bit / 8] & ~(0x80 >> (bit % 8)));
  return bytes;
}

}  // namespace

Result<AddressRange> AddressRange::parse(std::string_view text) {
  const auto slash = text.find('/');
  const std::string address{text.substr(0, slash)};
  AddressRange range{std::string(address.find(':') == std::string::npos ? 4 : 16, '\0')};
  if (address.find('\0') != std::string::npos ||
      ::inet_pton(family_of(range), address.c_str(), range.bytes.data()) != 1)
    return fail("it is not an IP address");
  const auto bits = static_cast<std::uint32_t>(range.bytes.size() * 8);
  const auto prefix = slash == std::string_view::npos ? bits : parse_u32(text.substr(slash + 1));
  if (!prefix || *prefix > bits) return fail("after the / goes a number up to " + std::to_string(bits));
  range.prefix = *prefix;
  const AddressRange whole{masked(range.bytes, range.prefix), range.prefix};
  if (whole != range) return fail("it could mean " + address + " alone or all of " + whole.text());
  return range;
}

bool AddressRange::contains(const AddressRange& other) const {
  return other.prefix >= prefix && masked(other.bytes, prefix) == bytes;
}

std::string AddressRange::text() const {
  std::array<char, INET6_ADDRSTRLEN> address{};
  ::inet_ntop(family_of(*this), bytes.data(), address.data(), address.size());
  return address.data() + (prefix == bytes.size() * 8 ? "" : '/' + std::to_string(prefix));
}

}  // namespace allot
