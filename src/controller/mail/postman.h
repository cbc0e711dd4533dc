// Hands mail to the site's sendmail, on a thread of its own. Any thread may use it.
//
// The mail of a job's end first waits a while for its node's appraisal. Mail is not stored: what is in hand
// when the controller is killed is lost.
#pragma once

#include <memory>
#include <mutex>

#include "model/site/site.h"
#include "wire/links.h"

namespace allot::controller {

// Empty if the site sends no mail, or this host has nothing to send it with.
[[nodiscard]] SiteCommand sendmail_of(const MailPolicy& policy);

class Postman {
 public:
  Postman();
  ~Postman();

  // `nodes` must last until stop().
  void start(wire::OrderSink& nodes);
  // Waits a few seconds for what is in hand to be sent, with no appraisals.
  void stop();

  void post(std::vector<Letter> letters, const std::shared_ptr<const Site>& site);
  void take(std::string node, report::Appraised appraisal);
  // Whether that node is appraising a job of the user's.
  [[nodiscard]] bool awaits(UserId user, const std::string& node);

 private:
  class Round;

  std::mutex mutex_;
  wire::OrderSink* nodes_ = nullptr;
  std::unique_ptr<Round> round_;  // from the first letter on
};

}  // namespace allot::controller
