#include "cli/allot/line/subcommand.h"

#include "base/text/strings.h"

namespace allot::cli {

Parameter json_flag(Common& common, std::string_view help) {
  return {"--json", flag(), help, [&common](std::string_view) -> Result<> {
            common.style = Style::json;
            return {};
          }};
}

Parameter state_option(Common& common) {
  return {"--state", takes("DIR", Offer::folders), "The cluster whose state and socket are in this folder",
          stores_text(common.state_dir, "the folder's name is empty")};
}

Parameter slurm_flag(bool& wants_slurm) {
  return {"--slurm", flag(), "Ask Slurm, even if a cluster of allot's is there", sets(wants_slurm)};
}

OptionAction stores_text(std::string& target, std::string_view if_empty) {
  return [&target, if_empty](std::string_view text) -> Result<> {
    if (text.empty()) return fail(std::string(if_empty));
    target = text;
    return {};
  };
}

OptionAction appends(std::vector<std::string>& target) {
  return [&target](std::string_view text) -> Result<> {
    target.emplace_back(text);
    return {};
  };
}

Result<std::uint32_t> read_count(std::string_view text) {
  const auto count = parse_u32(text);
  if (!count || *count == 0) return fail("'" + printable(text) + "' is not a count of 1 or more");
  return *count;
}

}  // namespace allot::cli
