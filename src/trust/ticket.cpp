#include "trust/ticket.h"

#include "base/codec.h"

namespace allot::trust {
namespace {

struct Sealed {
  std::string ticket;
  std::string signature;

  static void fields(auto& s, auto& f) { f(1, s.ticket)(2, s.signature); }
};

// The same key signs certificates, and nothing that begins so can be taken for one.
std::string signed_text(const std::string& ticket) { return "allot ticket\n" + ticket; }

}  // namespace

std::string seal_ticket(const Ticket& ticket, const PrivateKey& authority) {
  const std::string encoded = codec::encode(ticket);
  return codec::encode(Sealed{encoded, authority.sign(signed_text(encoded))});
}

Result<Ticket> open_ticket(std::string_view sealed, const PublicKey& authority) {
  const auto parts = codec::decode<Sealed>(sealed);
  if (!parts || !authority.has_signed(signed_text(parts->ticket), parts->signature))
    return fail("the ticket is not from this cluster's controller");
  return codec::decode<Ticket>(parts->ticket);
}

}  // namespace allot::trust
