#include "debug/resolved_trace.h"

#include <utility>

#include "debug/resources.h"
#include "debug/side_stack.h"
#include "debug/thread.h"
#include "limn/debug.hpp"

namespace limn::debug {
namespace {

struct CachedImage {
  explicit CachedImage(const Image& image) : symbols(arena, image), stamp(image.stamp()) {}

  Arena arena;
  ImageSymbols symbols;
  uint64_t stamp;
  const CachedImage* next = nullptr;  // Among the permanent ones.
  // For the others: the file, and the count of unloads at which it was last seen to be that one.
  FileVersion version;
  uint64_t unloads = 0;
};

// Guards the libraries that can be unloaded. `fork` waits for it, since its holder has the loader's
// lock too, which glibc would leave locked in the child.
constinit Lock unloadable_lock;

}  // namespace

class SymbolCache {
 public:
  SymbolCache() = default;
  SymbolCache(const SymbolCache&) = delete;
  SymbolCache& operator=(const SymbolCache&) = delete;

  ~SymbolCache() {
    for (const CachedImage* each = permanent_; each != nullptr;) {
      delete std::exchange(each, each->next);
    }
  }

  // Null if no image holds the address, or one that may be unloaded.
  const ImageSymbols* find_permanent(Address address) {
    const CachedImage* first = permanent_.load(std::memory_order_acquire);
    for (const CachedImage* each = first; each != nullptr; each = each->next) {
      if (each->symbols.image().range.contains(address)) {
        if (deserves_retry(*each)) {
          break;
        }
        return &each->symbols;
      }
    }
    const std::optional<Image> image = find_permanent_image(address);
    if (!image) {
      return nullptr;
    }
    std::unique_ptr<CachedImage> made = make(*image);
    made->next = first;
    if (!permanent_.compare_exchange_strong(first, made.get(), std::memory_order_release)) {
      return find_permanent(address);
    }
    return &made.release()->symbols;
  }

  std::shared_ptr<const ImageSymbols> find_unloadable(Address address, ImageSet images) {
    const Locked locked(unloadable_lock);
    std::shared_ptr<CachedImage> found;
    const size_t count_before = unloadable_.size();
    with_image(address, [&](const Image& image, uint64_t unloads) {
      found = images.may_have(image.stamp()) ? find_or_add(image, unloads) : nullptr;
    });
    if (unloadable_.size() > count_before) {
      std::erase_if(unloadable_, [&](const auto& each) { return each != found && is_gone(*each); });
    }
    return found ? std::shared_ptr<const ImageSymbols>(found, &found->symbols) : nullptr;
  }

 private:
  static std::unique_ptr<CachedImage> make(const Image& image) {
    std::unique_ptr<CachedImage> made;
    on_side_stack([&] { made = std::make_unique<CachedImage>(image); });
    return made;
  }

  // What was read during a shortage lacks names. It cannot be freed while other threads may use it,
  // so it is replaced only once the shortage is over, and only so often.
  bool deserves_retry(const CachedImage& cached) {
    constexpr int most_retries = 64;
    if (!cached.arena.was_starved() || retries_ >= most_retries || !has_resources()) {
      return false;
    }
    ++retries_;
    return true;
  }

  static bool is_gone(const CachedImage& cached) {
    bool is_there = false;
    with_image(cached.symbols.image().range.begin, [&](const Image& image, uint64_t /*unloads*/) {
      is_there = image.stamp() == cached.stamp;
    });
    return !is_there;
  }

  std::shared_ptr<CachedImage> find_or_add(const Image& image, uint64_t unloads) {
    auto known =
        std::ranges::find(unloadable_, image.stamp(), [](const auto& each) { return each->stamp; });
    if (known != unloadable_.end() && (*known)->unloads == unloads &&
        !(*known)->arena.was_starved()) {
      return *known;
    }
    const FileVersion version = FileVersion::of_mapping_at(image.range.begin);
    if (known == unloadable_.end()) {
      known = unloadable_.insert(known, make(image));
    } else if (version.is_later_than((*known)->version) || (*known)->arena.was_starved()) {
      *known = make(image);
    }
    (*known)->version = version;
    (*known)->unloads = unloads;
    return *known;
  }

  std::atomic<const CachedImage*> permanent_ = nullptr;
  std::atomic<int> retries_ = 0;
  std::vector<std::shared_ptr<CachedImage>> unloadable_;
};

namespace {

// It is never destroyed, so that traces can be resolved while the program exits.
struct CacheHolder {
  std::shared_ptr<SymbolCache> cache;
  const CacheHolder* parents = nullptr;  // Kept in reach of leak checkers.
};

// The lock guards the other two.
constinit Lock holder_lock;
constinit CacheHolder* cache_holder = nullptr;
constinit const CacheHolder* parents_holder = nullptr;

std::shared_ptr<SymbolCache> shared_cache() {
  const Locked locked(holder_lock);
  if (cache_holder == nullptr) {
    cache_holder = new CacheHolder{.parents = parents_holder};
  }
  if (!cache_holder->cache) {
    cache_holder->cache = std::make_shared<SymbolCache>();
  }
  return cache_holder->cache;
}

void lock_for_fork() {
  unloadable_lock.lock();
  holder_lock.lock();
}

void unlock_after_fork() {
  holder_lock.unlock();
  unloadable_lock.unlock();
}

// The parent's other threads may have been half-way through a table, so a child starts afresh.
void leave_parents_cache() {
  if (cache_holder != nullptr) {
    parents_holder = std::exchange(cache_holder, nullptr);
  }
  unlock_after_fork();
}

[[gnu::constructor(101)]] void prepare_for_forks() {
  watch_forks(lock_for_fork, unlock_after_fork, leave_parents_cache);
}

}  // namespace

void release_caches() noexcept {
  std::shared_ptr<SymbolCache> released;
  const Locked locked(holder_lock);
  if (cache_holder != nullptr) {
    released = std::move(cache_holder->cache);
  }
}

ResolvedTrace::ResolvedTrace(const limn_backtrace& raw, bool is_full)
    : trace_(Trace::of(raw)),
      storage_(trace_.addresses.size()),
      sites_(trace_, storage_, is_full),
      cache_(shared_cache()) {
  SymbolCache& cache = *cache_;
  sites_.resolve([&](Address address) {
    const ImageSymbols* symbols = cache.find_permanent(address);
    if (symbols == nullptr && trace_.images.bits() != 0) {
      symbols = held_.emplace_back(cache.find_unloadable(address, trace_.images)).get();
    }
    return symbols;
  });
}

}  // namespace limn::debug
