// The KEY=VALUE words of add and modify.
#pragma once

#include "cli/accounting/arguments.h"
#include "cli/sacctmgr/keywords.h"
#include "cli/sacctmgr/limit_keys.h"

namespace allot::cli::sacctmgr {

// "QOS=a,b", "QOS+=a" or "QOS=+a,-b".
struct ListEdit {
  bool replaces = false;
  accounting::Words added;
  accounting::Words removed;

  [[nodiscard]] accounting::Words applied_to(accounting::Words list) const;
  // "a,b" or "+a,-b".
  [[nodiscard]] std::string text() const;
};

// Absent if it was not given. The inner value of a nested one is absent if it was cleared.
template <class T>
using Given = std::optional<T>;

// Names of accounts and QOS are in lower case. Whether they exist is not checked here.
struct Settings {
  accounting::Words names;  // these three only say what to add, and where
  accounting::Words accounts;
  accounting::Words clusters;

  Given<std::string> description;
  std::vector<LimitEdit> limits;

  Given<std::string> organization;  // of an account
  Given<std::string> parent;

  Given<std::uint32_t> shares;  // of an account or a membership
  Given<ListEdit> qos;
  Given<std::string> default_qos;
  Given<std::optional<Instant>> until;  // of a membership

  Given<std::string> default_account;  // of a user
  Given<std::optional<std::string>> blocked;
  bool ends_exception = false;
  std::vector<LimitEdit> exception;
  Given<std::optional<Instant>> exception_until;

  Given<std::uint32_t> priority;  // of a QOS
  Given<ListEdit> preempts;
  Given<std::optional<PreemptMode>> preempt_mode;
  Given<Seconds> grace;
  Given<double> usage_factor;
  Given<ListEdit> flags;  // spelt as in kQosFlags

  [[nodiscard]] bool change_entitlement() const { return shares || qos || default_qos || !limits.empty(); }
  [[nodiscard]] bool change_membership() const { return change_entitlement() || until; }
  [[nodiscard]] bool change_user() const {
    return default_account || blocked || ends_exception || !exception.empty() || exception_until;
  }
};

enum class Verb : std::uint8_t { add, modify, remove };

// Refuses a key that the entity lacks, a value that is wrong in itself, and what allot does not have.
[[nodiscard]] Result<> read_setting(std::string_view word, Verb verb, Entity entity, Settings& settings);

}  // namespace allot::cli::sacctmgr
