#include "slurm/import/omission.h"

#include "base/text/strings.h"
#include "base/text/utf8.h"

namespace allot::slurm {
namespace {

std::string shortened(const std::string& text) {
  const std::string shown{whole_characters(text, 100)};
  return shown.size() < text.size() ? shown + "..." : text;
}

}  // namespace

std::string Subject::text() const {
  const std::string shown = shortened(name);
  switch (kind) {
    case Kind::cluster:
    case Kind::cgroups: return "";
    case Kind::nodes: return (name.find_first_of("[,") == std::string::npos ? "node " : "nodes ") + shown;
    case Kind::node_set: return "node set " + shown;
    case Kind::gres: return "GRES " + shown;
    case Kind::partition: return "partition " + shown;
    case Kind::network_switch: return "switch " + shown;
    case Kind::qos: return "QOS " + shown;
    case Kind::account: return "account " + shown;
    case Kind::member: return "user " + shown + " in account " + shortened(account);
    case Kind::reservation: break;
  }
  return "reservation " + shown;
}

std::string Omission::what() const {
  const std::string whose = subject.text();
  if (setting.key.empty()) return printable(whose);
  return printable(shortened(setting.key) + (setting.value.empty() ? "" : '=' + shortened(setting.value)) +
                   (whose.empty() ? "" : " of " + whose));
}

}  // namespace allot::slurm
