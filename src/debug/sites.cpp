#include "debug/sites.h"

#include <algorithm>

namespace limn::debug {
namespace {

constexpr ResolvedFrame unknown_frame;
constexpr ResolvedFrame signal_frame{.text = {.function = "<signal handler called>"}};

bool is_runtime_site(const Site& site) {
  return site.is_runtime || std::ranges::all_of(site.frames, &ResolvedFrame::is_runtime);
}

void resolve_site(Site& site) {
  if (site.symbols != nullptr && !site.is_signal_return) {
    const std::span<const ResolvedFrame> frames = site.symbols->resolve(site.address);
    site.frames = frames.empty() ? site.frames : frames;
  }
}

}  // namespace

Sites::Sites(const Trace& trace, std::span<Site> storage, bool is_full)
    : trace_(trace), all_(storage.first(trace.addresses.size())), is_full_(is_full) {
  for (size_t i = 0; i < all_.size(); ++i) {
    const bool is_signal = is_signal_return(trace.addresses[i]);
    all_[i] = {.address = trace.addresses[i],
               .frames = {is_signal ? &signal_frame : &unknown_frame, 1},
               .is_runtime = is_signal || i < trace.own_count,
               .is_signal_return = is_signal};
  }
  if (!all_.empty() && is_program_entry(all_.back().address)) {
    all_.back().is_runtime = true;
  }
}

void Sites::resolve(FindSymbols find) {
  const ImageSymbols* last = nullptr;
  for (Site& site : all_) {
    site.symbols =
        last != nullptr && last->image().range.contains(site.address) ? last : find(site.address);
    site.is_runtime =
        site.is_runtime || (site.symbols != nullptr && site.symbols->image().is_runtime);
    last = site.symbols;
  }
  for (Site& site : all_) {
    if (!site.is_runtime) {
      resolve_site(site);
    }
  }
  for (Site& site : choose()) {
    if (site.is_runtime) {
      resolve_site(site);
    }
  }
}

// If nothing is the user's, the runtime's frames are all there is to show.
std::span<Site> Sites::choose() const {
  if (is_full_) {
    return all_;
  }
  const auto first = std::ranges::find_if_not(all_, is_runtime_site);
  if (first == all_.end()) {
    return all_.subspan(trace_.own_count);
  }
  auto end = all_.end();
  while (trace_.ending == Ending::complete && is_runtime_site(end[-1])) {
    --end;
  }
  return {first, end};
}

std::span<const Site> Sites::shown() {
  const std::span<Site> sites = choose();
  if (is_full_ || sites.empty()) {
    return sites;
  }
  const auto is_hidden =
      is_runtime_site(sites.front()) ? &ResolvedFrame::is_own : &ResolvedFrame::is_runtime;
  std::span<const ResolvedFrame>& top = sites.front().frames;
  while (top.size() > 1 && top.front().*is_hidden) {
    top = top.subspan(1);
  }
  // A thread's function may have been inlined into the library's code that starts it.
  std::span<const ResolvedFrame>& bottom = sites.back().frames;
  while (trace_.ending == Ending::complete && bottom.size() > 1 && bottom.back().*is_hidden) {
    bottom = bottom.first(bottom.size() - 1);
  }
  return sites;
}

void ArenaSymbols::resolve(Sites& sites) {
  sites.resolve([&](Address address) {
    const std::optional<Image> image = find_image_of(sites.trace().images, address);
    return image ? find(*image) : nullptr;
  });
}

const ImageSymbols* ArenaSymbols::find(const Image& image) {
  for (const ImageSymbols* symbols : known_) {
    if (symbols->image().range.begin == image.range.begin) {
      return symbols;
    }
  }
  const ImageSymbols* symbols = known_.arena().make<ImageSymbols>(known_.arena(), image);
  if (symbols != nullptr) {
    known_.push_back(symbols);
  }
  return symbols;
}

}  // namespace limn::debug
