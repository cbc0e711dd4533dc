#include "site/node_entry.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <map>

#include "base/os/fd.h"
#include "base/text/strings.h"
#include "site/bounds.h"
#include "site/site_file.h"
#include "site/text/amounts.h"
#include "site/text/names.h"

namespace allot::site {
namespace {

constexpr std::size_t kHostNameBytes = 64;
constexpr std::array kRoles{"compute", "login", "interactive", "transfer"};

bool is_plain(std::string_view word) { return simple_name(word).value_or("") == word && !word.empty(); }

bool is_plain_path(std::string_view path) {
  const auto parts = split(path, '/');
  return path.starts_with('/') && std::all_of(parts.begin(), parts.end(), is_plain);
}

// The file counts GPUs by model, and lists their devices in that order.
Result<std::string> gpu_lines(const Node& node) {
  if (node.gpus.empty()) return "";
  const bool has_devices = node.gpu_devices.size() == node.gpus.size() &&
                           std::all_of(node.gpu_devices.begin(), node.gpu_devices.end(), is_plain_path);
  std::map<std::string, std::vector<std::size_t>> by_model;
  for (std::size_t gpu = 0; gpu < node.gpus.size(); ++gpu) by_model[node.gpus[gpu]].push_back(gpu);
  std::vector<std::string> counts;
  std::vector<std::string> devices;
  for (const auto& [model, gpus] : by_model) {
    if (!is_plain(model)) return fail("a GPU's model has a strange name");
    counts.push_back(fmt::format("\"{}\" = {}", model, gpus.size()));
    for (const std::size_t gpu : has_devices ? gpus : std::vector<std::size_t>{})
      devices.push_back('"' + node.gpu_devices[gpu] + '"');
  }
  return fmt::format("gpus = {{ {} }}\n", join(counts, ", ")) +
         (has_devices ? fmt::format("gpu_devices = [{}]\n", join(devices, ", ")) : "");
}

std::string with_windows_line_ends(std::string_view text) {
  std::string changed;
  for (const char c : text) changed += c == '\n' ? "\r\n" : std::string(1, c);
  return changed;
}

Result<> append(const std::string& path, std::size_t size_before, std::string_view text) {
  const Fd file{::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC)};
  if (file && write_all(file.get(), text) && ::fsync(file.get()) == 0) return {};
  auto failure = fail_errno("cannot write to " + path);
  if (file) std::ignore = ::ftruncate(file.get(), static_cast<off_t>(size_before));
  return failure;
}

}  // namespace

Result<> check_host_name(const std::string& name) {
  if (is_plain(name) && name.size() <= kHostNameBytes && plain(name) != "all") return {};
  return fail(fmt::format("'{}' cannot be a node's name; give --name up to {} letters, digits, - and _",
                          printable(name.substr(0, kHostNameBytes)), kHostNameBytes));
}

Result<std::string> entry_for(const Node& node) {
  ALLOT_TRY(check_host_name(node.name));
  const auto gpus = gpu_lines(node);
  ALLOT_TRY(gpus);
  std::string entry = fmt::format("[[nodes]]\nnames = \"{}\"\n", node.name);
  if (node.role != NodeRole::compute) entry += fmt::format("role = \"{}\"\n", kRoles.at(number(node.role)));
  if (node.sockets != 1) entry += fmt::format("sockets = {}\n", node.sockets);
  entry += fmt::format("cores = {}\n", node.cores());
  if (node.threads_per_core != 1) entry += fmt::format("threads_per_core = {}\n", node.threads_per_core);
  entry += fmt::format("memory = \"{}\"\n", spell_size(node.memory_mib));
  if (node.tmp_disk_mib > 0) entry += fmt::format("tmp_disk = \"{}\"\n", spell_size(node.tmp_disk_mib));
  return entry + *gpus;
}

Result<> append_node(const std::string& path, const Node& node) {
  const auto entry = entry_for(node);
  ALLOT_TRY(entry);
  const auto text = read_file(path, bounds::kFileBytes);
  ALLOT_TRY(text);
  std::string addition = '\n' + *entry;
  if (!text->ends_with('\n')) addition.insert(0, "\n");
  if (text->find("\r\n") != std::string::npos) addition = with_windows_line_ends(addition);
  if (read_site(*text + addition).site) return append(path, text->size(), addition);
  const Reading before = read_site(*text);
  if (!before.site) return fail("it has mistakes, which `allot site check " + path + "` lists");
  if (named(before.site->nodes, node.name) != nullptr) return {};
  return fail("it would have a mistake with one more [[nodes]] at its end");
}

}  // namespace allot::site
