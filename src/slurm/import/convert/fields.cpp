#include "slurm/import/convert/fields.h"

#include "base/text/hostlist.h"
#include "base/text/strings.h"
#include "slurm/import/convert/catalogue.h"

namespace allot::slurm {
namespace {

constexpr std::size_t kNameBytes = 256;  // that each omission keeps
constexpr std::size_t kMostNames = 8'000'000;

}  // namespace

Fields::Fields(Conversion& conversion, Subject::Kind kind, const Record& record, const std::string& account)
    : conversion_(&conversion),
      subject_{kind, record.name.substr(0, kNameBytes), account.substr(0, kNameBytes)},
      record_(&record),
      taken_(record.settings.size()) {}

std::vector<const Setting*> Fields::take_all(std::string_view keys) {
  std::vector<const Setting*> found;
  for (std::size_t at = 0; at < taken_.size(); ++at) {
    if (taken_[at] || !is_among(record_->settings[at].key, keys, ' ')) continue;
    taken_[at] = true;
    found.push_back(&record_->settings[at]);
  }
  return found;
}

const Setting* Fields::take(std::string_view keys) {
  const auto all = take_all(keys);
  for (const Setting* each : all) {
    if (each->value != all.back()->value) omit(*each, Loss::none, kOverridden);
  }
  return all.empty() ? nullptr : all.back();
}

std::vector<std::string> Fields::expand(const Setting& list) {
  if (conversion_->mistake || list.value.empty()) return {};
  std::vector<std::string> names;
  read(&list, names, expand_hostlist);
  afford(list, names.size());
  return names;
}

bool Fields::afford(const Setting& setting, std::size_t names) {
  conversion_->names_expanded += names;
  if (conversion_->names_expanded > kMostNames)
    refuse(setting,
           "with its lists written out, the site has more than " + std::to_string(kMostNames) + " names");
  return !conversion_->mistake;
}

void Fields::keep_known(const Setting& setting, std::vector<std::string>& names, const Names& known,
                        std::string_view why) {
  std::vector<std::string> unknown;
  std::erase_if(names, [&](const std::string& name) {
    if (!known.contains(name)) unknown.push_back(name);
    return !known.contains(name);
  });
  if (!unknown.empty()) omit(setting, Loss::scheduling, why, compress_hostlist(unknown));
}

void Fields::refuse(const Setting& setting, std::string why) {
  if (!conversion_->mistake) conversion_->mistake = {setting, std::move(why)};
}

void Fields::omit(const Setting& setting, Loss loss, std::string_view why, std::string_view part) {
  const std::string_view value = part.empty() ? setting.value : part;
  conversion_->omissions.push_back(
      {loss, subject_, {setting.key, std::string{value}, setting.origin}, std::string{why}});
}

void Fields::omit_all(std::string_view keys, Loss loss, std::string_view why) {
  for (const Setting* setting : take_all(keys)) {
    if (loss != Loss::none || !conversion_->records->shows_defaults) omit(*setting, loss, why);
  }
}

void Fields::remark(std::string key, Loss loss, std::string_view why) {
  omit({std::move(key), "", record_->origin}, loss, why);
}

void Fields::finish() {
  for (std::size_t at = 0; at < taken_.size(); ++at) {
    if (taken_[at]) continue;
    const Setting& setting = record_->settings[at];
    const Verdict verdict = verdict_on(subject_.kind, setting);
    if (verdict.is_default && conversion_->records->shows_defaults) continue;
    omit({setting.key, verdict.shows_value ? setting.value : "", setting.origin}, verdict.loss, verdict.why);
  }
}

}  // namespace allot::slurm
