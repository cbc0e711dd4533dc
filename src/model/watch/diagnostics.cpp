#include "model/watch/diagnostics.h"

#include <algorithm>

namespace allot {

void Histogram::add(double seconds) {
  const auto takes_it = [&](const Bucket& bucket) { return seconds <= bucket.most_s; };
  if (const auto bucket = std::find_if(buckets.begin(), buckets.end(), takes_it); bucket != buckets.end())
    ++bucket->count;
  ++count;
  sum_s += seconds;
  last_s = seconds;
  longest_s = std::max(longest_s, seconds);
}

}  // namespace allot
