#include "layout/layout_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "base/host/error.h"
#include "base/host/text.h"
#include "debuginfo/model/read_tile_map.h"
#include "layout/parse_toml.h"

namespace limn::layout {
namespace {

namespace fs = std::filesystem;
using Kind = TomlValue::Kind;
using Names = std::initializer_list<std::string_view>;

constexpr uint32_t least_memory = 256;
constexpr size_t most_sources = 1024;
constexpr std::array<std::string_view, 5> extensions = {".c", ".cpp", ".cc", ".cxx", ".C"};

std::string_view name_of(Kind kind) {
  const std::map<Kind, std::string_view> names = {
      {Kind::table, "a table"},        {Kind::array, "an array"},
      {Kind::string, "a string"},      {Kind::integer, "a whole number"},
      {Kind::real, "a real number"},   {Kind::boolean, "true or false"},
      {Kind::time, "a date or a time"}};
  return names.at(kind);
}

// `48 KiB`. Nothing if it is not a size.
std::optional<uint64_t> parse_size(std::string_view text) {
  text = trimmed(text);
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  const std::map<std::string_view, uint64_t> units = {{"", 1}, {"KiB", 1 << 10}, {"MiB", 1 << 20}};
  const auto unit = units.find(trimmed({end, text.end()}));
  return error == std::errc() && unit != units.end()
             ? std::optional(saturated_product(number, unit->second))
             : std::nullopt;
}

std::string describe(const TileRect& rect) {
  return "rect " + bracketed(std::array{rect.x, rect.y, rect.width, rect.height});
}

class LayoutReader {
 public:
  LayoutReader(const std::string& path, const Overrides& overrides)
      : path_(path), overrides_(overrides) {
    std::error_code error;
    layout_.path = fs::absolute(path, error);
    layout_.folder = fs::weakly_canonical(layout_.path.parent_path(), error);
  }

  Layout read(const TomlValue& root) {
    check_table(root, "a layout", {"version", "grid", "parameters", "compiler", "kernel"});
    if (const TomlValue* version = root.find("version");
        version != nullptr && version->text != "1" && version->text != "2") {
      refuse(*version, "format version " + version->text + "; this Limn reads versions 1 and 2");
    }
    read_grid(required(root, "grid", "the layout has no [grid], with a width and a height"));
    read_parameters(root.find("parameters"), shared_.parameters);
    if (const TomlValue* compiler = root.find("compiler")) {
      check_table(*compiler, "[compiler]", {"flags"});
      read_flags(compiler->find("flags"), shared_.flags);
    }
    const TomlValue& kernels = required(root, "kernel", "the layout has no [[kernel]]");
    if (kernels.kind != Kind::array || kernels.children.empty()) {
      refuse(kernels, "each kernel starts with [[kernel]], in double brackets");
    }
    for (const TomlValue& kernel : kernels.children) {
      read_kernel(kernel);
    }
    return std::move(layout_);
  }

 private:
  [[noreturn]] void refuse(const TomlValue& value, const std::string& problem) const {
    throw Error({path_, value.line}, problem);
  }

  void expect(const TomlValue& value, Kind kind, std::string_view what) const {
    if (value.kind != kind) {
      refuse(value, std::string(what) + " must be " + std::string(name_of(kind)) + ", not " +
                        std::string(name_of(value.kind)));
    }
  }

  void check_table(const TomlValue& table, std::string_view what, Names keys) const {
    expect(table, Kind::table, what);
    for (const TomlValue& child : table.children) {
      if (std::ranges::find(keys, child.key) == keys.end()) {
        refuse(child, "unknown key '" + child.key + "'; " + std::string(what) + " takes " +
                          joined(keys, ", "));
      }
    }
  }

  const TomlValue& required(const TomlValue& table, std::string_view key,
                            const char* problem) const {
    const TomlValue* value = table.find(key);
    if (value == nullptr) {
      refuse(table, problem);
    }
    return *value;
  }

  uint32_t read_count(const TomlValue& value, uint32_t most) const {
    expect(value, Kind::integer, value.key);
    if (value.integer < 1 || value.integer > most) {
      refuse(value, fmt::format("{} is {}; it can be 1 to {}", value.key, value.text, most));
    }
    return value.integer;
  }

  uint32_t read_size(const TomlValue& value, uint32_t least, uint32_t multiple) const {
    const std::optional<uint64_t> size =
        value.kind != Kind::boolean ? parse_size(value.text) : std::nullopt;
    if (!size) {
      refuse(value, value.key + R"( must be a number of bytes, or such as "48 KiB" or "1 MiB")");
    }
    if (*size < least || *size > rundir::max_tile_memory || *size % multiple != 0) {
      refuse(value, fmt::format("{} is {}; it can be a multiple of {} from {} to 64 MiB", value.key,
                                counted(*size, "byte"), multiple, least));
    }
    return *size;
  }

  void read_grid(const TomlValue& table) {
    check_table(table, "[grid]",
                {"width", "height", "queue_depth", "link_latency", "memory", "print_buffer"});
    constexpr uint32_t side = debuginfo::max_grid_side;
    rundir::GridSettings grid{
        .width = read_count(required(table, "width", "[grid] has no width"), side),
        .height = read_count(required(table, "height", "[grid] has no height"), side)};
    if (grid.whole().area() > debuginfo::max_tiles) {
      refuse(table, "the " + grid.describe() + " grid has more than the limit of " +
                        counted(debuginfo::max_tiles, "tile"));
    }
    if (const TomlValue* depth = table.find("queue_depth")) {
      grid.queue_depth = read_count(*depth, rundir::max_queue_depth);
    }
    if (const TomlValue* latency = table.find("link_latency")) {
      grid.link_latency = read_count(*latency, rundir::max_link_latency);
    }
    if (const TomlValue* memory = table.find("memory")) {
      grid.memory = read_size(*memory, least_memory, 16);
    }
    if (const TomlValue* buffer = table.find("print_buffer")) {
      grid.print_buffer = read_size(*buffer, 0, 4);
    }
    layout_.grid = rundir::Grid(grid);
  }

  void read_parameters(const TomlValue* table, Parameters& parameters) const {
    if (table == nullptr) {
      return;
    }
    expect(*table, Kind::table, table->key);
    for (const TomlValue& value : table->children) {
      if (value.kind == Kind::table || value.kind == Kind::array || value.kind == Kind::time) {
        refuse(value, value.key + " must be a number, a string, true or false, not " +
                          std::string(name_of(value.kind)));
      }
      if (const std::string problem = check_parameter(value.key, value.text); !problem.empty()) {
        refuse(value, problem);
      }
      parameters[value.key] = value.text;
    }
  }

  const std::string& read_word(const TomlValue& value, std::string_view what) const {
    expect(value, Kind::string, what);
    if (value.text.empty() || value.text.contains('\0')) {
      refuse(value, std::string(what) + " is empty, or has a NUL in it");
    }
    return value.text;
  }

  void read_flags(const TomlValue* array, std::vector<std::string>& flags) const {
    if (array == nullptr) {
      return;
    }
    if (array->kind != Kind::array) {
      refuse(*array, R"(flags must be an array of single arguments, such as ["-O1", "-Wall"])");
    }
    for (const TomlValue& flag : array->children) {
      flags.push_back(read_word(flag, "a flag"));
    }
  }

  fs::path read_source(const TomlValue& value) const {
    const fs::path path = layout_.folder / read_word(value, "source");
    std::error_code error;
    if (!fs::is_regular_file(path, error)) {
      refuse(value, "the source '" + value.text + "' " +
                        (fs::exists(path, error) ? "is not a file"
                                                 : "does not exist; it would be " + path.string()));
    }
    if (std::ranges::find(extensions, path.extension().native()) == extensions.end()) {
      refuse(value, "the source '" + value.text + "' must end in " + joined(extensions, ", "));
    }
    return fs::canonical(path.parent_path(), error) / path.filename();
  }

  std::vector<fs::path> read_sources(const TomlValue& value) const {
    if (value.kind != Kind::array) {
      return {read_source(value)};
    }
    if (value.children.empty() || value.children.size() > most_sources) {
      refuse(value, fmt::format("a kernel has 1 to {} sources", most_sources));
    }
    std::vector<fs::path> sources;
    for (const TomlValue& each : value.children) {
      const fs::path source = read_source(each);
      if (std::ranges::count(sources, source) != 0) {
        refuse(each, "the source '" + each.text + "' is named twice");
      }
      sources.push_back(source);
    }
    return sources;
  }

  TileRect read_rect(const TomlValue& array) const {
    const auto is_number = [](const TomlValue& each) { return each.kind == Kind::integer; };
    if (array.kind != Kind::array || array.children.size() != 4 ||
        !std::ranges::all_of(array.children, is_number)) {
      refuse(array, "rect must be four whole numbers: [x, y, width, height]");
    }
    std::array<int64_t, 4> numbers{};
    std::ranges::transform(array.children, numbers.begin(), &TomlValue::integer);
    if (numbers[2] < 1 || numbers[3] < 1) {
      refuse(array, "rect " + bracketed(numbers) + " has no tiles; it is [x, y, width, height]");
    }
    const auto take = [&](size_t i) {
      return std::in_range<uint32_t>(numbers[i]) ? static_cast<uint32_t>(numbers[i]) : UINT32_MAX;
    };
    const TileRect rect{.x = take(0), .y = take(1), .width = take(2), .height = take(3)};
    if (const rundir::GridSettings& grid = layout_.grid.settings(); !grid.holds(rect)) {
      refuse(array, "rect " + bracketed(numbers) + " leaves the " + grid.describe() + " grid");
    }
    return rect;
  }

  size_t find_or_add(KernelPlan kernel, const TomlValue& table) {
    const auto [found, is_new] =
        ids_.try_emplace({kernel.sources, kernel.parameters, kernel.flags}, layout_.kernels.size());
    if (is_new && layout_.kernels.size() == rundir::max_kernels) {
      refuse(table, "a layout has at most " + counted(rundir::max_kernels, "distinct kernel") +
                        "; a kernel can ask where it is with limn_tile_x() and limn_tile_y()");
    }
    if (is_new) {
      layout_.kernels.push_back(std::move(kernel));
    }
    return found->second;
  }

  void place(size_t id, const TileRect& rect, const TomlValue& where) {
    if (const std::optional<uint32_t> taken = layout_.grid.place(id, rect)) {
      const TileRect tile = rect_of_tile(*taken, layout_.grid.width());
      const auto other = std::ranges::find_if(
          placed_, [&](const auto& each) { return each.first.contains(tile.x, tile.y); });
      refuse(where,
             fmt::format("{} overlaps {} of line {} at tile {}",
                         where.key == "rect" ? describe(rect) : "this kernel has no rect, so it",
                         describe(other->first), other->second, tile.describe()));
    }
    placed_.emplace_back(rect, where.line);
    layout_.kernels[id].rects.push_back(rect);
  }

  void read_kernel(const TomlValue& table) {
    check_table(table, "[[kernel]]", {"source", "rect", "set", "flags"});
    KernelPlan kernel = shared_;
    kernel.sources = read_sources(required(table, "source", "[[kernel]] has no source"));
    read_parameters(table.find("set"), kernel.parameters);
    read_flags(table.find("flags"), kernel.flags);
    for (const auto& [name, text] : overrides_.parameters) {
      kernel.parameters[name] = text;
    }
    kernel.flags.insert(kernel.flags.end(), overrides_.flags.begin(), overrides_.flags.end());
    const TomlValue* rect = table.find("rect");
    place(find_or_add(std::move(kernel), table),
          rect != nullptr ? read_rect(*rect) : layout_.grid.settings().whole(),
          rect != nullptr ? *rect : table);
  }

  const std::string& path_;
  const Overrides& overrides_;
  Layout layout_;
  KernelPlan shared_;  // What all kernels start from.
  std::map<std::tuple<std::vector<fs::path>, Parameters, std::vector<std::string>>, size_t> ids_;
  std::vector<std::pair<TileRect, uint32_t>> placed_;  // With their lines.
};

}  // namespace

std::string check_parameter(std::string_view name, std::string_view text) {
  const auto is_word = [](unsigned char each) { return std::isalnum(each) != 0 || each == '_'; };
  if (name.empty() || !std::ranges::all_of(name, is_word) || std::isdigit(name[0]) != 0) {
    return "'" + std::string(name) + "' cannot be the name of a macro";
  }
  // The compiler would silently cut the value there.
  if (text.find_first_of(std::string_view("\n\r\0", 3)) != std::string_view::npos) {
    return "the value of " + std::string(name) + " must be one line of text";
  }
  return "";
}

Layout read_layout(std::string_view contents, const std::string& path, const Overrides& overrides) {
  if (std::ranges::find(extensions, fs::path(path).extension().native()) != extensions.end()) {
    throw Error(path, "this is a source; name a layout, the TOML file that places it on tiles");
  }
  return LayoutReader(path, overrides).read(parse_toml(contents, path));
}

}  // namespace limn::layout
