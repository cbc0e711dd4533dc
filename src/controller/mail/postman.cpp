#include "controller/mail/postman.h"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include <deque>
#include <list>
#include <set>
#include <thread>

#include "base/text/strings.h"
#include "controller/mail/message.h"
#include "host/io/post.h"
#include "host/process/chore.h"
#include "words/slurm_words.h"

namespace allot::controller {
namespace {

constexpr Seconds kAppraisalPatience{60};
constexpr Seconds kSendmailPatience{60};
constexpr Seconds kClosingPatience{5};
constexpr std::size_t kSentAtOnce = 4;
// An array with ARRAY_TASKS can make mail faster than any mailer takes it. That must cost only its own
// owner's.
constexpr std::size_t kMostInHandForUser = 5000;
constexpr const char* kSystemPath = "/usr/sbin:/usr/lib:/usr/bin:/bin";

struct Item {
  Letter letter;
  std::shared_ptr<const Site> site;
  std::string appraisal;
};

}  // namespace

SiteCommand sendmail_of(const MailPolicy& policy) {
  if (!policy.enabled || !policy.sendmail.empty()) return policy.enabled ? policy.sendmail : SiteCommand{};
  const char* own = std::getenv("PATH");
  const std::string path = fmt::format("{}:{}", own != nullptr ? own : "", kSystemPath);
  for (const std::string_view folder : split(path, ':')) {
    std::string program = fmt::format("{}/sendmail", folder);
    if (folder.starts_with('/') && ::access(program.c_str(), X_OK) == 0) return {std::move(program)};
  }
  return {};
}

class Postman::Round {
 public:
  Round(host::EventLoop loop, wire::OrderSink& nodes)
      : loop_(std::move(loop)), nodes_(nodes), thread_([this] { serve(); }) {}

  ~Round() {
    post_([this] { close(); });
    thread_.join();
  }

  void post(Item item) {
    post_([this, item = std::move(item)] { begin(item); });
  }

  void take(std::string node, report::Appraised appraisal) {
    post_([this, key = Key{std::move(node), appraisal.run}, text = std::move(appraisal.text)] {
      release(key, text);
    });
  }

  [[nodiscard]] bool awaits(UserId user, const std::string& node) {
    const std::lock_guard lock{appraising_mutex_};
    return appraising_.contains({user, node});
  }

 private:
  using Key = std::pair<std::string, RunId>;
  struct Held {
    Held(host::EventLoop& loop, Item given) : item(std::move(given)), patience(loop) {}

    Item item;
    host::Timer patience;
  };

  void serve() {
    while (!is_closing_ || (!is_out_of_time_ && !sending_.empty())) loop_.turn();
    sending_.clear();
  }

  void close() {
    is_closing_ = true;
    while (!held_.empty()) release(Key{held_.begin()->first}, "");
    closing_timer_.set(kClosingPatience, [this] { is_out_of_time_ = true; });
  }

  void begin(Item item) {
    const Job& job = *item.letter.job;
    if (in_hand_[job.user()] == kMostInHandForUser)
      return spdlog::warn("no mail for job {}: its owner has too much waiting to be sent", job_id_text(job));
    ++in_hand_[job.user()];
    const Key key{job.run ? job.run->placement.front().node : "", job.run_id()};
    if (!wants_appraisal(item.letter) || held_.contains(key)) return enqueue(std::move(item));
    order::Appraise order{job.submission->owner, item.letter.whole_array
                                                     ? std::to_string(number(job.submission->id))
                                                     : job_id_text(job)};
    {
      const std::lock_guard lock{appraising_mutex_};
      appraising_.emplace(job.user(), key.first);
    }
    Held& held = held_.try_emplace(key, loop_, std::move(item)).first->second;
    held.patience.set(kAppraisalPatience, [this, key] { release(Key{key}, ""); });
    nodes_.send({Order{key.first, key.second, std::move(order)}});
  }

  void release(const Key& key, std::string appraisal) {
    const auto held = held_.extract(key);
    if (!held) return;
    Item item = std::move(held.mapped().item);
    {
      const std::lock_guard lock{appraising_mutex_};
      appraising_.erase(appraising_.find({item.letter.job->user(), key.first}));
    }
    item.appraisal = std::move(appraisal);
    enqueue(std::move(item));
  }

  void enqueue(Item item) {
    ready_.push_back(std::move(item));
    send_ready();
  }

  void send_ready() {
    for (; !ready_.empty() && sending_.size() < kSentAtOnce; ready_.pop_front()) {
      const Item& item = ready_.front();
      --in_hand_[item.letter.job->user()];
      const std::string name = "mail for job " + job_id_text(*item.letter.job);
      SiteCommand command = sendmail_of(item.site->mail);
      auto message = message_of(item.letter, *item.site, item.appraisal);
      if (!message) spdlog::warn("no {}: {}", name, message.error().message);
      if (!message || command.empty()) continue;
      command.insert(command.end(), {"-i", "-t"});
      const host::Chore chore{.name = name,
                              .command = std::move(command),
                              .environment = environment(),
                              .timeout = kSendmailPatience,
                              .input = std::move(*message)};
      const auto place = sending_.emplace(sending_.end());
      place->emplace(loop_, chore, [this, place](const std::optional<std::string>& failure) {
        if (failure) spdlog::warn("{}", *failure);
        sending_.erase(place);
        send_ready();
      });
    }
  }

  // A personal cluster's mailer keeps its settings in the home folder.
  static std::vector<std::string> environment() {
    const char* home = std::getenv("HOME");
    return {fmt::format("PATH=/usr/local/bin:{}", kSystemPath),
            fmt::format("HOME={}", home != nullptr ? home : "/")};
  }

  host::EventLoop loop_;
  wire::OrderSink& nodes_;
  host::Post post_{loop_};
  std::map<Key, Held> held_;
  std::deque<Item> ready_;
  std::list<std::optional<host::RunningChore>> sending_;
  std::map<UserId, std::size_t> in_hand_;
  host::Timer closing_timer_{loop_};
  bool is_closing_ = false;
  bool is_out_of_time_ = false;
  std::mutex appraising_mutex_;  // guards the next; all else belongs to the thread
  std::multiset<std::pair<UserId, std::string>> appraising_;
  std::thread thread_;  // last, since it uses the rest
};

Postman::Postman() = default;
Postman::~Postman() = default;

void Postman::start(wire::OrderSink& nodes) {
  const std::lock_guard lock{mutex_};
  nodes_ = &nodes;
}

void Postman::stop() {
  std::unique_lock lock{mutex_};
  nodes_ = nullptr;
  const std::unique_ptr<Round> last = std::move(round_);
  lock.unlock();
}

void Postman::post(std::vector<Letter> letters, const std::shared_ptr<const Site>& site) {
  const std::lock_guard lock{mutex_};
  if (nodes_ == nullptr || sendmail_of(site->mail).empty()) return;
  if (!round_) {
    auto loop = host::EventLoop::make();
    if (!loop) return spdlog::error("cannot send mail: {}", loop.error().message);
    try {
      round_ = std::make_unique<Round>(std::move(*loop), *nodes_);
    } catch (const std::system_error& lack) {
      return spdlog::error("cannot send mail: {}", lack.what());
    }
  }
  for (Letter& letter : letters) round_->post({std::move(letter), site});
}

void Postman::take(std::string node, report::Appraised appraisal) {
  const std::lock_guard lock{mutex_};
  if (round_) round_->take(std::move(node), std::move(appraisal));
}

bool Postman::awaits(UserId user, const std::string& node) {
  const std::lock_guard lock{mutex_};
  return round_ && round_->awaits(user, node);
}

}  // namespace allot::controller
