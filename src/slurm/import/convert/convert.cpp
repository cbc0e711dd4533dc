#include "slurm/import/convert/parts.h"

namespace allot::slurm {

Result<Converted, BadSetting> convert(const Records& records) {
  Conversion conversion;
  conversion.records = &records;
  conversion.traits = traits_of(records.conf);
  Fields conf{conversion, Subject::Kind::cluster, records.conf};
  convert_nodes(conversion);
  const Regime regime = convert_settings(conversion, conf);
  convert_qos(conversion, regime);
  convert_associations(conversion, regime);
  convert_partitions(conversion, regime);
  convert_switches(conversion, conf);
  convert_upkeep(conversion, conf);
  convert_reservations(conversion);
  conf.finish();
  Fields{conversion, Subject::Kind::cgroups, records.cgroup}.finish();
  for (const auto& [setting, why] : records.leftovers) conf.omit(setting, Loss::behaviour, why);
  if (conversion.mistake) return tl::make_unexpected(std::move(*conversion.mistake));
  return Converted{std::move(conversion.site), std::move(conversion.traits), std::move(conversion.omissions)};
}

}  // namespace allot::slurm
