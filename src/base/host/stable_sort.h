#pragma once

#include <algorithm>
#include <functional>
#include <type_traits>
#include <utility>
#include <vector>

namespace limn {

// Orders items by a key, and leaves those with equal keys in their order.
// `std::stable_sort` would, but libstdc++ 12's does not compile with Clang without a warning.
template <typename Item, typename Key>
void sort_stably(std::vector<Item>& items, Key key) {
  if (std::ranges::is_sorted(items, {}, key)) {
    return;
  }
  std::vector<std::pair<std::decay_t<std::invoke_result_t<Key, const Item&>>, size_t>> order;
  order.reserve(items.size());
  for (const Item& item : items) {
    order.emplace_back(std::invoke(key, item), order.size());
  }
  std::ranges::sort(order);
  std::vector<Item> sorted;
  sorted.reserve(items.size());
  for (const auto& each : order) {
    sorted.push_back(std::move(items[each.second]));
  }
  items = std::move(sorted);
}

}  // namespace limn
