#include "slurm/import/records.h"

#include <algorithm>

#include "base/text/strings.h"

namespace allot::slurm {

std::string Origin::text() const { return printable(source) + (line > 0 ? ':' + std::to_string(line) : ""); }

const Setting* Record::find(std::string_view keys) const {
  const auto found = std::find_if(settings.rbegin(), settings.rend(),
                                  [&](const Setting& each) { return is_among(each.key, keys, ' '); });
  return found != settings.rend() ? &*found : nullptr;
}

std::string_view Record::value(std::string_view keys) const {
  const Setting* setting = find(keys);
  return setting != nullptr ? std::string_view{setting->value} : "";
}

bool is_among(std::string_view word, std::string_view list, char separator) {
  for (std::optional<std::string_view> rest = list; rest;) {
    const auto [item, more] = cut(*rest, separator);
    if (equals_ignoring_case(item, word)) return true;
    rest = more;
  }
  return false;
}

}  // namespace allot::slurm
