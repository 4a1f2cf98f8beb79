#include "query/memory/reference_check.h"

#include <cmath>

#include "debuginfo/values/type_parts.h"
#include "query/inquiry.h"
#include "rundir/value_file.h"

namespace limn::query {
namespace {

// Returns the order in which the array has the file's shape, if that is one matrix or vector of
// blocks.
std::string order_of_blocks(const rundir::SymbolArray& array, std::span<const uint64_t> shape) {
  const std::vector<uint64_t>& own = array.shape();
  if (array.axes().empty() || array.axes()[0] != "y") {
    return "";
  }
  if (own.size() == 4 && std::ranges::equal(shape, std::array{own[0] * own[2], own[1] * own[3]})) {
    return "y*n0,x*n1";
  }
  const bool is_one_row = own.size() == 3 && (own[0] == 1 || own[1] == 1);
  return is_one_row && std::ranges::equal(shape, std::array{own[0] * own[1] * own[2]}) ? "y*x*n0"
                                                                                       : "";
}

class ReferenceChecker {
 public:
  ReferenceChecker(const ReferenceQuestion& question, const rundir::SymbolArray& array,
                   ReferenceCheck& result)
      : question_(question), array_(array), result_(result) {}

  // Returns whether the tile has a wrong element. Padding is passed over.
  bool compare(TileId tile, const KnownBytes& found, Bytes expected) {
    const uint64_t before = result_.wrong;
    const debuginfo::ValueType& type = array_.type();
    for (uint64_t offset = 0; offset < expected.size();) {
      const debuginfo::TypePart part = debuginfo::part_at(type, offset);
      const size_t size = size_of(part.type);
      const auto read = [&](Bytes bytes) {
        return Element{.type = part.type,
                       .bits = Cursor(bytes, ByteOrder::little, part.offset).sized(size)};
      };
      const bool is_padding = part.is_raw && type.kind == debuginfo::ValueType::Kind::structure;
      if (!is_padding && !found.knows(part.offset, size)) {
        ++result_.unknown;
      } else if (!is_padding) {
        compare_number(tile, part.offset, read(found.bytes), read(expected));
      }
      offset = part.offset + size;
    }
    return result_.wrong != before;
  }

 private:
  void compare_number(TileId tile, uint64_t offset, Element value, Element expected) {
    ++result_.compared;
    if (value.bits == expected.bits) {
      return;
    }
    const auto error = static_cast<double>(std::abs(exact_value(value) - exact_value(expected)));
    if (std::isfinite(error) && !is_pointer(value.type)) {
      result_.largest_error = std::max(result_.largest_error, error);
    }
    if (are_alike(value, expected, question_.tolerance) ||
        result_.wrong++ >= question_.most_listed) {
      return;
    }
    WrongElement& wrong = result_.first_wrong.emplace_back(
        WrongElement{.tile = tile, .name = array_.name(), .value = value, .expected = expected});
    debuginfo::part_at(array_.type(), offset, &wrong.name);
  }

  const ReferenceQuestion& question_;
  const rundir::SymbolArray& array_;
  ReferenceCheck& result_;
};

}  // namespace

ReferenceCheck check_against_reference(Session& session, const ReferenceQuestion& question) {
  rundir::SymbolArray array(session.directory(), session.memory_map(), question.symbol,
                            question.tiles);
  rundir::ValueFile file(question.path, question.path, rundir::ValueFile::Format::npy);
  const std::string order =
      question.order.empty() ? order_of_blocks(array, file.shape()) : question.order;
  if (const auto done = order.empty() ? std::expected<void, std::string>() : array.reorder(order);
      !done) {
    throw Error(error_code::wrong_usage, "the order of the axes: " + done.error());
  }
  file.allow_conversion();
  file.begin(array);
  MemoryReader memory(session, question.when);
  ReferenceCheck result{.symbol = array.name(), .warnings = memory.doubts()};
  if (memory.lacks_run()) {
    result.warnings.push_back(session.path() +
                              ": no run has left results, so these are the initial values");
  }
  ReferenceChecker checker(question, array, result);
  std::vector<uint32_t> wrong_tiles;
  std::vector<uint8_t> room;
  const TileRect rect = array.rect();
  for (uint64_t index = 0; index < rect.area(); ++index) {
    Inquiry::advance();
    const TileId tile{.y = static_cast<uint16_t>(rect.y + (index / rect.width)),
                      .x = static_cast<uint16_t>(rect.x + (index % rect.width))};
    const uint32_t number = array.grid().index_of(tile.x, tile.y);
    const Bytes slab = file.slab(array.slab_of(number));
    const Range range = array.range_on(number);
    result.tiles += range.empty() ? 0 : 1;
    if (!range.empty() &&
        checker.compare(tile, memory.read(tile, range), array.take_from_slab(number, slab, room))) {
      wrong_tiles.push_back(number);
    }
  }
  file.finish();
  result.wrong_tile_count = wrong_tiles.size();
  result.wrong_tiles = rects_of_tiles(wrong_tiles, array.grid().width());
  return result;
}

}  // namespace limn::query
