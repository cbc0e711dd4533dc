// Reads one record, and sees to it that each of its settings is either used or listed as omitted.
#pragma once

#include <map>
#include <set>

#include "slurm/import/convert/convert.h"

namespace allot::slurm {

using Names = std::set<std::string, std::less<>>;

// The work in hand.
struct Conversion : Converted {
  const Records* records = nullptr;
  std::optional<BadSetting> mistake;  // the first; the rest is then of no use
  Names nodes;                        // those that the site has so far
  Names qos;
  Names accounts;
  std::map<std::string, std::vector<std::string>> node_sets;
  std::size_t names_expanded = 0;
};

// Wherever `keys` are taken, spaces part several names of one setting.
class Fields {
 public:
  Fields(Conversion& conversion, Subject::Kind kind, const Record& record, const std::string& account = {});

  [[nodiscard]] const Record& record() const { return *record_; }

  // The last, or null. Earlier ones that differ are listed as overridden.
  const Setting* take(std::string_view keys);
  // For settings that add up.
  std::vector<const Setting*> take_all(std::string_view keys);

  // Returns whether it was there, and `parse` made a Result of it that is no error.
  template <class T, class Parse>
  bool read(std::string_view keys, T& into, Parse parse) {
    return read(take(keys), into, parse);
  }
  template <class T, class Parse>
  bool read(const Setting* setting, T& into, Parse parse) {
    if (setting == nullptr) return false;
    auto parsed = parse(setting->value);
    if (parsed) into = std::move(*parsed);
    if (!parsed) refuse(*setting, parsed.error().message);
    return parsed.has_value();
  }
  // Counts so many more names as written out. If that is too many in all, it refuses the setting.
  bool afford(const Setting& setting, std::size_t names);
  // Of a host list. Nothing if it is bad, or if too many names have been expanded in all.
  std::vector<std::string> expand(const Setting& list);
  // Removes from `names`, and lists, those that are not `known`.
  void keep_known(const Setting& setting, std::vector<std::string>& names, const Names& known,
                  std::string_view why);

  void refuse(const Setting& setting, std::string why);
  // `part` is the item of its value that is meant, if not all.
  void omit(const Setting& setting, Loss loss, std::string_view why, std::string_view part = {});
  // Those of the keys that have not been taken.
  void omit_all(std::string_view keys, Loss loss, std::string_view why);
  // Something that no setting says.
  void remark(std::string key, Loss loss, std::string_view why);
  // The whole record, in place of finish().
  void omit_record(Loss loss, std::string_view why) { remark("", loss, why); }

  // Lists the settings that have not been taken, each with what the catalogue says of it.
  void finish();

 private:
  Conversion* conversion_;
  Subject subject_;
  const Record* record_;
  std::vector<bool> taken_;
};

}  // namespace allot::slurm
