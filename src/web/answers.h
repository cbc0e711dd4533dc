// Keeps responses, so that all the browsers of one server cost the cluster no more than one does.
//
// A response is made again only when it is asked for and its life is over. The dearer it was, the longer it
// lives, and a dear one is still served while the next is being made. Any thread may call these.
#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "base/time.h"
#include "web/http.h"

namespace allot::web {

using Clock = std::chrono::steady_clock;

class Answers {
 public:
  // Runs a task on another thread. False if it cannot.
  using Post = std::function<bool(std::function<void()>)>;

  // A response lives so many times as long as it took to make.
  static constexpr int kRest = 200;
  static constexpr Minutes kLongestLife{10};
  static constexpr std::size_t kMostKept = 256;

  struct Recipe {
    std::string key;
    Millis shortest_life{0};
    Post post;
    std::function<Response()> make;
    Millis longest_life = kLongestLife;
    bool is_basic = false;  // one of a fixed few, which are neither rationed nor pushed out by others
  };

  // If it is `rationed`, a tenth of the time goes into making responses, after a first few seconds' worth,
  // however many different ones are asked for. It must outlive the tasks that it has posted.
  explicit Answers(bool rationed, std::function<Clock::time_point()> clock = Clock::now)
      : rationed_(rationed), clock_(std::move(clock)) {}

  void get(Recipe recipe, Respond respond);
  // Those whose keys begin so. One that is being made goes only to those who wait for it.
  void forget(std::string_view prefix);

 private:
  struct Entry {
    std::optional<Response> response;
    Clock::time_point asked;
    Clock::time_point due;
    Clock::duration last_cost{0};
    Clock::duration cost{0};  // the lesser of the last two, so that one slow turn changes nothing
    bool is_being_made = false;
    bool is_basic = false;
    std::vector<Respond> waiting;
  };

  void make(const std::shared_ptr<Entry>& entry, const Recipe& recipe);
  // These require that the mutex is held.
  [[nodiscard]] std::shared_ptr<Entry> entry_for(const std::string& key);
  [[nodiscard]] bool begin(const std::shared_ptr<Entry>& entry, Recipe recipe);

  bool rationed_;
  std::function<Clock::time_point()> clock_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Entry>, std::less<>> entries_;
  Clock::time_point spent_until_;  // the ration
};

}  // namespace allot::web
