#include "rundir/values.h"

#include <algorithm>

#include "base/host/error.h"

namespace limn::rundir {
namespace {

// A build, with what is needed to read and change its variables.
struct Variables {
  explicit Variables(Directory opened) : directory(std::move(opened)) {}

  SymbolArray array_of(const Manifest::SetSymbol& symbol) const {
    return {directory, map, symbol.name, symbol.rect};
  }

  Directory directory;
  MemoryMap map = load_memory_map(directory);
  Image image{directory, Image::Moment::initial};
};

// Puts the elements of a file into a symbol.
class FilePatch final : public Image::Patch {
 public:
  explicit FilePatch(const GivenValues& given) : array_(given.array), file_(given.file) {}

  Range range_on(uint32_t tile) const override { return array_.range_on(tile); }

  Bytes bytes_for(uint32_t tile) override {
    return array_.take_from_slab(tile, file_.slab(array_.slab_of(tile)), room_);
  }

 private:
  const SymbolArray& array_;
  ValueFile& file_;
  std::vector<uint8_t> room_;
};

// Puts a symbol's elements from an earlier build into the new one.
class CarriedPatch final : public Image::Patch {
 public:
  CarriedPatch(SymbolArray source, const Image& image, SymbolArray target)
      : source_(std::move(source)), image_(image), target_(std::move(target)) {}

  Range range_on(uint32_t tile) const override { return target_.range_on(tile); }

  // The two grids may differ in width.
  Bytes bytes_for(uint32_t tile) override {
    const TileRect place = rect_of_tile(tile, target_.grid().width());
    return source_.read_own(image_, source_.grid().index_of(place.x, place.y), room_);
  }

 private:
  SymbolArray source_;
  const Image& image_;
  SymbolArray target_;
  std::vector<uint8_t> room_;
};

std::optional<CarriedPatch> carry_symbol(const Manifest::SetSymbol& symbol, const Variables& from,
                                         const Variables& to) {
  try {
    SymbolArray source = from.array_of(symbol);
    SymbolArray target = to.array_of(symbol);
    target.check_is_variable();
    if (source.type() != target.type() || source.rect() != target.rect() ||
        source.gaps() != target.gaps()) {
      return std::nullopt;
    }
    return CarriedPatch(std::move(source), from.image, std::move(target));
  } catch (const Error&) {
    return std::nullopt;  // The new build has no such variable there.
  }
}

template <typename Patches>
void stage_image(const Image& image, Patches& patches, const Update& update, Manifest& manifest) {
  std::vector<Image::Patch*> pointers;
  pointers.reserve(patches.size());
  for (Image::Patch& patch : patches) {
    pointers.push_back(&patch);
  }
  update.write(initial_image_name, Writer::set, manifest,
               [&](Sink& out) { image.save(out, pointers); });
}

}  // namespace

Manifest stage_values(const Directory& directory, std::span<const GivenValues> given,
                      const Update& update) {
  Manifest manifest = directory.manifest();
  std::vector<FilePatch> patches;
  for (const GivenValues& each : given) {
    each.array.check_is_variable();
    each.file.begin(each.array);
    patches.emplace_back(each);
    const Manifest::SetSymbol symbol{.name = each.array.name(), .rect = each.array.rect()};
    std::erase(manifest.set_symbols, symbol);
    manifest.set_symbols.push_back(symbol);
  }
  manifest.was_set_after_run = directory.has_run();
  stage_image(Image(directory, Image::Moment::initial), patches, update, manifest);
  for (const GivenValues& each : given) {
    each.file.finish();
  }
  Interruption::throw_if_requested();
  return manifest;
}

void forget_values(Manifest& manifest) {
  manifest.set_symbols.clear();
  manifest.files.erase(std::string(initial_image_name));
}

CarriedValues carry_values(const Update& update, Manifest& manifest) {
  std::optional<Variables> from;
  try {
    from.emplace(Directory::open_unchecked(update.path()));
  } catch (const Error&) {
    from.reset();  // Damage to the earlier build must not stop the one that mends it.
  }
  update.stage(manifest);
  const Variables to(update.staged());
  CarriedValues carried;
  std::vector<CarriedPatch> patches;
  for (const Manifest::SetSymbol& symbol : update.earlier()->set_symbols) {
    std::optional<CarriedPatch> patch = from ? carry_symbol(symbol, *from, to) : std::nullopt;
    std::vector<std::string>& names = patch ? carried.kept : carried.dropped;
    if (std::ranges::find(names, symbol.name) == names.end()) {
      names.push_back(symbol.name);
    }
    if (patch) {
      patches.push_back(std::move(*patch));
      manifest.set_symbols.push_back(symbol);
    }
  }
  if (!carried.kept.empty()) {
    stage_image(to.image, patches, update, manifest);
  }
  return carried;
}

}  // namespace limn::rundir
