// The expected values follow docs/run-directory.md and NumPy's description of `.npy` files.

#include <gtest/gtest.h>

#include <array>

#include "base/host/error.h"
#include "base/host/string_sink.h"
#include "rundir/manifest.h"
#include "rundir/npy_layout.h"
#include "rundir/paged_memory.h"

namespace limn::rundir {
namespace {

using namespace std::string_view_literals;
using debuginfo::ValueType;

TEST(Grid, NumbersItsTilesRowByRow) {
  const Grid grid({.width = 4, .height = 3});
  std::vector<uint32_t> tiles;
  grid.for_each_tile({1, 1, 2, 2}, [&](uint32_t tile) { tiles.push_back(tile); });
  EXPECT_EQ(tiles, (std::vector<uint32_t>{5, 6, 9, 10}));
  EXPECT_EQ(grid.tile_count(), 12U);
}

TEST(Grid, HoldsNoRectangleThatLeavesIt) {
  const GridSettings settings{.width = 4, .height = 3};
  EXPECT_TRUE(settings.holds({3, 2, 1, 1}));
  EXPECT_FALSE(settings.holds({3, 0, 2, 1}));
  EXPECT_FALSE(settings.holds({0, 2, 1, 2}));
  EXPECT_FALSE(settings.holds({2, 0, UINT32_MAX, 1}));
}

TEST(Grid, NamesTheFirstTileThatIsTakenAndKeepsItsKernel) {
  Grid grid({.width = 4, .height = 3});
  EXPECT_EQ(grid.place(0, {2, 1, 2, 2}), std::nullopt);
  EXPECT_EQ(grid.place(1, {0, 0, 3, 3}), 6U);
  EXPECT_EQ(grid.kernel_on(6), 0);
  EXPECT_EQ(grid.kernel_on(3), Grid::no_kernel);
}

constexpr std::string_view sample_manifest = R"({
  "format": "limn run directory", "version": 1, "formats": {"trace": 2, "map": 1},
  "is_imported": false, "build_id": "b1", "layout": "/src/heat.toml", "recipe": "r1",
  "grid": {"width": 3, "height": 2, "queue_depth": 8, "memory": 4096, "print_buffer": 0},
  "kernels": [
    {"name": "edge", "elf": "edge0.elf", "load_offset": "0x0", "rects": [[0, 0, 1, 2]]},
    {"name": "heat", "elf": "heat1.elf", "load_offset": "0x100", "rects": [[1, 1, 2, 1]]}],
  "inputs": {"/src/heat.c": "0123456789abcdef"},
  "set_symbols": [{"name": "field", "rect": [1, 1, 2, 1]}], "was_set_after_run": true,
  "files": {"final.image": {"written_by": "run", "hash": "fedcba9876543210"}}
})";

TEST(Manifest, KeepsEveryFieldWhenItIsWrittenAndReadAgain) {
  const Manifest manifest =
      read_manifest(manifest_json(read_manifest(sample_manifest, "first")), "second");
  EXPECT_FALSE(manifest.is_imported);
  EXPECT_EQ(manifest.build_id, "b1");
  EXPECT_EQ(manifest.layout, "/src/heat.toml");
  EXPECT_EQ(manifest.recipe, "r1");
  EXPECT_EQ(manifest.grid.settings(), (GridSettings{3, 2, 8, 1, 4096, 0}));
  EXPECT_EQ(manifest.grid.kernel_on(3), 0);
  EXPECT_EQ(manifest.grid.kernel_on(2), Grid::no_kernel);
  EXPECT_EQ(manifest.grid.kernel_on(5), 1);
  ASSERT_EQ(manifest.kernels.size(), 2U);
  EXPECT_EQ(manifest.kernels[1].name, "heat");
  EXPECT_EQ(manifest.kernels[1].elf, "heat1.elf");
  EXPECT_EQ(manifest.kernels[1].load_offset, 0x100U);
  EXPECT_EQ(manifest.inputs.at("/src/heat.c"), "0123456789abcdef");
  EXPECT_EQ(manifest.set_symbols, (std::vector<Manifest::SetSymbol>{{"field", {1, 1, 2, 1}}}));
  EXPECT_TRUE(manifest.was_set_after_run);
  EXPECT_EQ(manifest.files.at("final.image").writer, Writer::run);
  EXPECT_EQ(manifest.files.at("final.image").hash, "fedcba9876543210");
  EXPECT_TRUE(manifest.has_results());
}

// Returns where the sample is refused once `part` has been replaced, or nothing if it is not.
std::string place_of_refusal(std::string_view part, std::string_view replacement) {
  std::string text(sample_manifest);
  text.replace(text.find(part), part.size(), replacement);
  try {
    read_manifest(text, "manifest");
  } catch (const Error& error) {
    return error.place.to_string();
  }
  return "";
}

TEST(Manifest, IsRefusedAtTheLineOfAVersionThatIsTooNew) {
  EXPECT_EQ(place_of_refusal(R"("version": 1)", R"("version": 3)"), "manifest:2");
  EXPECT_EQ(place_of_refusal(R"("trace": 2)", R"("trace": 4)"), "manifest:2");
  EXPECT_EQ(place_of_refusal(R"("trace": 2)", R"("trace": 1)"), "");
}

TEST(Manifest, IsRefusedIfKernelsOverlapOrLeaveTheGrid) {
  EXPECT_EQ(place_of_refusal("[[1, 1, 2, 1]]", "[[0, 1, 2, 1]]"), "manifest:7");
  EXPECT_EQ(place_of_refusal("[[1, 1, 2, 1]]", "[[2, 1, 2, 1]]"), "manifest:7");
}

TEST(Manifest, ListsNoFileOutsideItsDirectory) {
  for (const std::string_view name : {"../final.image", "/final.image", "a/../../b", "a/"}) {
    EXPECT_EQ(place_of_refusal("final.image", name), "manifest:10") << name;
  }
}

TEST(PagedMemory, CopiesOnlyThePagesThatAreWritten) {
  Arena arena;
  const std::vector<uint8_t> base(4096, 7);
  PagedMemory memory(arena, base);
  const PagedMemory other(arena, base);
  memory.write(2047, std::array<uint8_t, 2>{1, 2});

  std::array<uint8_t, 4> bytes{};
  memory.read(2046, bytes);
  EXPECT_EQ(bytes, (std::array<uint8_t, 4>{7, 1, 2, 7}));
  other.read(2046, bytes);
  EXPECT_EQ(bytes, (std::array<uint8_t, 4>{7, 7, 7, 7}));
  std::vector<bool> is_own;
  for (const uint8_t* page : memory.own_pages()) {
    is_own.push_back(page != nullptr);
  }
  EXPECT_EQ(is_own, (std::vector{false, true, true, false}));
}

ValueType number_type(ElementType element, uint64_t size) {
  return {.kind = ValueType::Kind::number, .size = size, .element = element};
}

// This is `struct { int8_t a; int16_t b; }`, which has a byte of padding after `a`.
ValueType padded_structure() {
  return {.kind = ValueType::Kind::structure,
          .size = 4,
          .members = {{.name = "a", .offset = 0, .type = number_type(ElementType::i8, 1)},
                      {.name = "b", .offset = 2, .type = number_type(ElementType::i16, 2)}}};
}

std::string npy_file_of_two(const ValueType& type, std::string_view elements) {
  StringSink file;
  write_npy(type, std::array<uint64_t, 1>{2}, as_bytes(elements), file);
  return file.text;
}

std::string tile_bytes_of(const ValueType& type, const NpyArray& array) {
  return std::string(as_text(from_npy_elements(type, array, "in.npy")));
}

TEST(NpyLayout, AStructureBecomesARecordWithoutPadding) {
  const std::string file = npy_file_of_two(padded_structure(), "a_bbA_BB");
  EXPECT_TRUE(file.starts_with("\x93NUMPY"));
  EXPECT_TRUE(file.contains("[('a', '|i1'), ('b', '<i2')]")) << file;
  EXPECT_TRUE(file.ends_with("\nabbABB"));
  EXPECT_EQ((file.size() - 6) % 64, 0U);
  EXPECT_EQ(tile_bytes_of(padded_structure(), read_npy(as_bytes(file), "in.npy")), "a\0bbA\0BB"sv);
}

TEST(NpyLayout, ABfloat16IsTheHighHalfOfAFloat) {
  const std::string file = npy_file_of_two(number_type(ElementType::bf16, 2), "\x80\x3f\x20\xc0");
  const std::array expected = {1.0F, -2.5F};
  EXPECT_TRUE(file.contains("'<f4'"));
  EXPECT_TRUE(file.ends_with({reinterpret_cast<const char*>(expected.data()), sizeof(expected)}));
}

TEST(NpyLayout, AFloatThatIsNoBfloat16IsRefusedAndNotRounded) {
  const NpyArray array{.type = {.kind = 'f', .size = 4}, .elements = as_bytes("\x01\0\x80\x3f"sv)};
  EXPECT_THROW(tile_bytes_of(number_type(ElementType::bf16, 2), array), Error);
}

TEST(NpyLayout, BigEndianColumnsBecomeLittleEndianRows) {
  const NpyArray array{.type = {.kind = 'u', .size = 2, .order = ByteOrder::big},
                       .shape = {2, 3},
                       .is_column_major = true,
                       .elements = as_bytes("AaDdBbEeCcFf"sv)};
  EXPECT_EQ(tile_bytes_of(number_type(ElementType::u16, 2), array), "aAbBcCdDeEfF");
}

}  // namespace
}  // namespace limn::rundir
