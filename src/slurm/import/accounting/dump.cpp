// What sacctmgr writes: a dump, or a table of QOS with its heading.
#include <algorithm>

#include "base/text/printed.h"
#include "base/text/strings.h"
#include "slurm/import/accounting/keys.h"
#include "slurm/import/accounting/ledger.h"
#include "slurm/import/read/text.h"

namespace allot::slurm {
namespace {

// The colon in "gres/gpu:a100=2" parts nothing, though sacctmgr does not quote it.
bool ends_in_gres_name(std::string_view piece) {
  const std::size_t item = piece.find_last_of("=,");
  return item != std::string_view::npos && starts_with_ignoring_case(piece.substr(item + 1), "gres/");
}

// Takes a line off `rest`, and splits it at its colons. A quoted text may span lines.
Result<std::vector<std::string>> take_pieces(std::string_view& rest, Origin& here) {
  const Origin start = here;
  std::vector<std::string> pieces{""};
  char quote = 0;
  while (!rest.empty()) {
    const char c = rest.front();
    if (quote == 0 && (c == '\n' || c == '#')) break;
    const bool is_escape = rest.starts_with("\\#") || rest.starts_with("\\\\");
    if (is_escape) {
      pieces.back() += rest[1];
    } else if (c == quote || (quote == 0 && (c == '\'' || c == '"'))) {
      quote = quote == 0 ? c : '\0';
    } else if (c == ':' && quote == 0 && !ends_in_gres_name(pieces.back())) {
      pieces.emplace_back();
    } else {
      pieces.back() += c;
    }
    here.line += c == '\n' ? 1 : 0;
    rest.remove_prefix(is_escape ? 2 : 1);
  }
  if (quote != 0) return fail_at(start, "a quote is not closed");
  std::ignore = next_line(rest);
  ++here.line;
  return pieces;
}

struct Entry {
  std::string kind;  // in lower case
  Record record;
};

Result<Entry> entry_of(const std::vector<std::string>& pieces, const Origin& origin) {
  const auto [kind, name] = cut(pieces[0], '-');
  Entry entry{to_lower(trim(kind)), {std::string{trim(name.value_or(""))}, origin}};
  if (entry.record.name.empty() || !is_among(entry.kind, "cluster,qos,parent,account,user"))
    return fail_at(origin,
                   "a line of a dump begins as in Account - 'NAME', or with Cluster, QOS, Parent or User");
  for (std::size_t at = 1; at < pieces.size(); ++at) {
    const auto [key, value] = cut(pieces[at], '=');
    if (value) entry.record.settings.push_back(accounting_setting(key, *value, origin));
    if (!value && !trim(key).empty())
      return fail_at(origin, "a setting is not KEY=VALUE; put a text that has a colon in quotes");
  }
  return entry;
}

// Where in the tree the next line stands.
struct Position {
  std::string cluster;
  std::string parent = "root";
};

Result<> enter_cluster(const Record& line, Position& position, Ledger& ledger) {
  if (!position.cluster.empty() && position.cluster != line.name)
    return fail_at(line.origin, "this is a second cluster; give the dump of one");
  position = {line.name};
  Records& records = ledger.records();
  if (const Setting* own = records.conf.find("ClusterName");
      own != nullptr && !equals_ignoring_case(own->value, line.name))
    records.leftovers.push_back(
        {{"Cluster", line.name, line.origin}, "slurm.conf names another cluster; is this the right dump?"});
  return ledger.add(ledger.account("root", line.origin), line.settings);
}

Result<> enter(Entry entry, Position& position, Ledger& ledger) {
  Record& line = entry.record;
  if (entry.kind == "cluster") return enter_cluster(line, position, ledger);
  if (entry.kind == "qos") return ledger.add(ledger.qos(line.name, line.origin), line.settings);
  if (entry.kind == "parent") {
    position.parent = line.name;
    return ledger.add(ledger.account(line.name, line.origin), line.settings);
  }
  if (entry.kind == "account") {
    line.settings.push_back({"Parent", position.parent, line.origin});
    return ledger.add(ledger.account(line.name, line.origin), line.settings);
  }
  const std::string partition{line.value("Partition")};
  std::erase_if(line.settings, [](const Setting& each) { return each.key == "Partition"; });
  return ledger.add(ledger.member(position.parent, line.name, partition, line.origin), line.settings);
}

}  // namespace

Result<> read_dump(std::string_view text, const std::string& path, Ledger& ledger) {
  Position position;
  for (Origin here{path, 1}; !text.empty();) {
    const Origin origin = here;
    const auto pieces = take_pieces(text, here);
    ALLOT_TRY(pieces);
    if (pieces->size() == 1 && trim(pieces->front()).empty()) continue;
    auto entry = entry_of(*pieces, origin);
    ALLOT_TRY(entry);
    ALLOT_TRY(enter(std::move(*entry), position, ledger));
  }
  return {};
}

Result<> read_qos_table(std::string_view text, const std::string& path, Ledger& ledger) {
  std::vector<std::string_view> keys;
  std::size_t name = 0;  // its column
  for (Origin here{path, 1}; !text.empty(); ++here.line) {
    const std::string_view line = trim(next_line(text));
    if (line.empty() || line.starts_with('#')) continue;
    const auto cells = cells_of(line);
    if (keys.empty()) {
      keys = cells;
      name = static_cast<std::size_t>(std::ranges::find(keys, "Name") - keys.begin());
      if (name == keys.size())
        return fail_at(here, "a table must be of QOS, and begin with the heading that has Name");
      continue;
    }
    if (cells.size() != keys.size() || cells[name].empty())
      return fail_at(here, "this line does not have the columns of the heading");
    std::vector<Setting> settings;
    for (std::size_t at = 0; at < keys.size(); ++at) {
      if (at != name && !cells[at].empty()) settings.push_back(accounting_setting(keys[at], cells[at], here));
    }
    ALLOT_TRY(ledger.add(ledger.qos(cells[name], here), settings));
  }
  return {};
}

}  // namespace allot::slurm
