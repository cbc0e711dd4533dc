// Fills a table of the site file. Each adds nothing if the value is empty, absent or the `usual` one.
#pragma once

#include "model/site/site.h"
#include "slurm/import/write/document.h"

namespace allot::slurm {

class Entries {
 public:
  explicit Entries(Item& table) : table_(&table) {}

  void raw(std::string_view key, std::string toml);
  void text(std::string_view key, std::string_view value, std::string_view usual = "");
  void flag(std::string_view key, bool value, bool usual = false);
  void count(std::string_view key, std::optional<std::uint64_t> value,
             std::optional<std::uint64_t> usual = {});
  void factor(std::string_view key, double value, double usual);
  void size(std::string_view key, std::optional<std::uint64_t> mib);
  void duration(std::string_view key, std::optional<Seconds> value, std::optional<Seconds> usual = {});
  void names(std::string_view key, const std::vector<std::string>& values);
  void hosts(std::string_view key, const std::vector<std::string>& values);
  void command(std::string_view key, const SiteCommand& words);
  // Makes vital the entry that was added last, if it has that key.
  void vital(std::string_view key);

  // These are valid until the next entry is added to this table.
  [[nodiscard]] Entries table(std::string_view key);
  [[nodiscard]] Item& list(std::string_view key);

  void limits(const Limits& limits);
  void billing(const std::vector<Weight>& weights);

 private:
  // A figure for each resource, under the keys for CPUs, memory, nodes, billing, GPUs and licences.
  void by_resource(const std::vector<std::pair<Resource, std::string>>& figures, std::string_view keys);
  void quantities(const Quantities& amounts);

  Item* table_;
};

// The site file needs a model for each GPU.
[[nodiscard]] inline std::string model_name(const std::string& model) {
  return model.empty() ? "gpu" : model;
}

}  // namespace allot::slurm
