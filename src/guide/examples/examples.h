// The guide's job script, and the commands that submit it in other ways. Each is spelt from a request that
// admission has accepted.
#pragma once

#include "guide/examples/trials.h"

namespace allot::guide {

struct Command {
  std::string line;
  Text whom;  // "account research"; empty if it is for everybody
  Fit fit;
};

// Refers to the survey, which must outlive it.
class Examples {
 public:
  explicit Examples(const Survey& survey);

  // These two are empty if no job would be accepted.
  [[nodiscard]] std::string script() const;
  // The first submits it as it is. The others are for those who may not.
  [[nodiscard]] const std::vector<Command>& submissions() const { return submissions_; }

  // The script with other options, and a shell on a node. Nothing if the site would refuse it.
  [[nodiscard]] std::optional<Command> sbatch(Wish wish);
  [[nodiscard]] std::optional<Command> shell();

  // Adds "PURPOSE (for WHOM):" and the command, if there is one.
  void show(Section& section, const Text& purpose, const std::optional<Command>& command);
  // For one that is shown in another way. Gives "PURPOSE (for WHOM)".
  [[nodiscard]] Text note(const Text& purpose, const Command& command);
  [[nodiscard]] const std::vector<Example>& given() const { return given_; }

 private:
  void find_submissions(Members left);
  [[nodiscard]] const JobRequest& base() const { return submissions_.front().fit.request; }
  [[nodiscard]] Names options_of(const JobRequest& request) const;
  [[nodiscard]] Command command_of(Fit fit, std::string_view program, const Names& known,
                                   std::string_view operand) const;

  const Survey& survey_;
  Trials trials_;
  Members members_;
  std::vector<Command> submissions_;
  std::vector<Example> given_;
};

// Wishes that several sections have. An empty model stands for any.
[[nodiscard]] Wish with_gpu(const Survey& survey, const std::string& model);
[[nodiscard]] Wish as_array();
[[nodiscard]] Wish on_two_nodes();

}  // namespace allot::guide
