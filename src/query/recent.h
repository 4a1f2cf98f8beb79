#pragma once

#include <algorithm>
#include <list>
#include <memory>

namespace limn::query {

// The values that were asked for last. It suits a few dozen that are costly to make.
template <typename Key, typename Value>
class Recent {
 public:
  explicit Recent(size_t capacity) : capacity_(capacity) {}

  // `make()` gives a shared pointer.
  template <typename Make>
  std::shared_ptr<const Value> get(const Key& key, Make make) {
    const auto found = std::ranges::find(entries_, key, &Entry::first);
    if (found != entries_.end()) {
      entries_.splice(entries_.begin(), entries_, found);
    } else {
      if (entries_.size() == capacity_) {
        entries_.pop_back();
      }
      entries_.emplace_front(key, make());
    }
    return entries_.front().second;
  }

 private:
  using Entry = std::pair<Key, std::shared_ptr<const Value>>;

  size_t capacity_;
  std::list<Entry> entries_;
};

}  // namespace limn::query
