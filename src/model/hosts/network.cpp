#include "model/hosts/network.h"

namespace allot {

std::string text_of(const PortRange& ports) {
  return std::to_string(ports.first) + (ports.first == ports.last ? "" : '-' + std::to_string(ports.last));
}

std::string text_of(Protocol protocol) { return protocol == Protocol::tcp ? "tcp" : "udp"; }

}  // namespace allot
