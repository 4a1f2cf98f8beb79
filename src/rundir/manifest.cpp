#include "rundir/manifest.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/host/text.h"
#include "base/json/fields.h"
#include "debuginfo/model/read_tile_map.h"
#include "rundir/hash.h"

namespace limn::rundir {
namespace {

constexpr std::string_view format_name = "limn run directory";
constexpr uint64_t manifest_version = 2;
constexpr std::array<std::string_view, 6> writer_names = {"build", "dump_ir", "set",
                                                          "run",   "trace",   "import"};
// The other files' formats, with the newest version of each. A file says which one it is in.
using Format = std::pair<std::string_view, uint64_t>;
constexpr std::array<Format, 7> formats = {{{"trace", 3},
                                            {"debuginfo", 1},
                                            {"listing", 1},
                                            {"map", 1},
                                            {"image", 1},
                                            {"prints", 2},
                                            {"report", 2}}};

std::string rects_json(std::span<const TileRect> rects) {
  std::string text;
  JsonWriter json(text);
  write_rects(json, rects);
  return text;
}

void write_settings(JsonWriter& json, const GridSettings& grid) {
  json.begin_object().key("width").number(grid.width).key("height").number(grid.height);
  json.key("queue_depth").number(grid.queue_depth).key("link_latency").number(grid.link_latency);
  json.key("memory").number(grid.memory).key("print_buffer").number(grid.print_buffer).end_object();
}

void write_files(JsonWriter& json, const Manifest& manifest) {
  json.begin_object();
  for (const auto& [name, file] : manifest.files) {
    std::string line;
    JsonWriter(line)
        .begin_object()
        .key("written_by")
        .string(writer_names[static_cast<size_t>(file.writer)])
        .key("hash")
        .string(file.hash)
        .end_object();
    json.key(name).raw(line);
  }
  json.end_object();
}

uint32_t read_positive(const JsonField& field, uint32_t most) {
  if (field.count(most) == 0) {
    field.refuse("it cannot be 0");
  }
  return field.count(most);
}

// Version 1 has no latency, and ran as if it were 1.
GridSettings read_settings(const JsonField& field) {
  const std::optional<JsonField> latency = field.optional("link_latency");
  const GridSettings grid{
      .width = read_positive(field.required("width"), debuginfo::max_grid_side),
      .height = read_positive(field.required("height"), debuginfo::max_grid_side),
      .queue_depth = read_positive(field.required("queue_depth"), max_queue_depth),
      .link_latency = latency ? read_positive(*latency, max_link_latency) : 1,
      .memory = read_positive(field.required("memory"), max_tile_memory),
      .print_buffer = static_cast<uint32_t>(field.required("print_buffer").count(max_tile_memory))};
  if (grid.whole().area() > debuginfo::max_tiles) {
    field.refuse("it has too many tiles");
  }
  return grid;
}

TileRect read_rect(const JsonField& field, const GridSettings& grid) {
  const std::vector<JsonField> numbers = field.elements();
  if (numbers.size() != 4) {
    field.refuse_kind("[x, y, width, height]");
  }
  const TileRect rect{.x = static_cast<uint32_t>(numbers[0].count(grid.width)),
                      .y = static_cast<uint32_t>(numbers[1].count(grid.height)),
                      .width = read_positive(numbers[2], grid.width),
                      .height = read_positive(numbers[3], grid.height)};
  if (!grid.holds(rect)) {
    field.refuse("it leaves the grid");
  }
  return rect;
}

// A later build deletes these files, so none may be outside the directory.
bool stays_inside(const std::filesystem::path& name) {
  return name.is_relative() && name.has_filename() && !name.native().contains('\0') &&
         std::ranges::none_of(name, [](const auto& part) { return part == ".." || part == "."; });
}

void read_files(const JsonField& files, Manifest& manifest) {
  for (const JsonField& file : files.members()) {
    const JsonField writer = file.required("written_by");
    const auto* found = std::ranges::find(writer_names, writer.string());
    if (found == writer_names.end()) {
      writer.refuse_kind("one of " + joined(writer_names, ", "));
    }
    if (!stays_inside(file.key())) {
      file.refuse("the path leaves the directory");
    }
    manifest.files[std::string(file.key())] = {
        .writer = static_cast<Writer>(found - writer_names.begin()),
        .hash = std::string(file.required("hash").string())};
  }
}

void read_kernel(const JsonField& field, Manifest& manifest) {
  Manifest::Kernel kernel{.name = std::string(field.required("name").string()),
                          .elf = std::string(field.required("elf").string()),
                          .load_offset = field.required("load_offset").address()};
  if (manifest.kernels.size() == max_kernels) {
    field.refuse("there are too many kernels");
  }
  const JsonField rects = field.required("rects");
  for (const JsonField& rect : rects.elements()) {
    kernel.rects.push_back(read_rect(rect, manifest.grid.settings()));
    if (manifest.grid.place(manifest.kernels.size(), kernel.rects.back())) {
      rect.refuse("it overlaps another");
    }
  }
  manifest.kernels.push_back(std::move(kernel));
}

Manifest read_root(const JsonField& root) {
  if (!root.is(JsonNode::Kind::object) || root.added_string("format") != format_name) {
    root.refuse("this is not the manifest of a run directory of Limn's");
  }
  check_format_version(root.required("version"), manifest_version);
  const JsonField versions = root.required("formats");
  for (const JsonField& version : versions.members()) {
    const auto* known = std::ranges::find(formats, version.key(), &Format::first);
    check_format_version(version, known != formats.end() ? known->second : 1);
  }

  Manifest manifest{.is_imported = root.required("is_imported").boolean(),
                    .build_id = std::string(root.required("build_id").string()),
                    .layout = std::string(root.required("layout").string()),
                    .recipe = std::string(root.required("recipe").string()),
                    .grid = Grid(read_settings(root.required("grid"))),
                    .was_set_after_run = root.required("was_set_after_run").boolean()};
  const JsonField inputs = root.required("inputs");
  for (const JsonField& input : inputs.members()) {
    manifest.inputs.emplace(input.key(), input.string());
  }
  const JsonField kernels = root.required("kernels");
  for (const JsonField& kernel : kernels.elements()) {
    read_kernel(kernel, manifest);
  }
  const JsonField symbols = root.required("set_symbols");
  for (const JsonField& symbol : symbols.elements()) {
    manifest.set_symbols.push_back(
        {.name = std::string(symbol.required("name").string()),
         .rect = read_rect(symbol.required("rect"), manifest.grid.settings())});
  }
  read_files(root.required("files"), manifest);
  return manifest;
}

}  // namespace

void check_format_version(const JsonField& version, uint64_t newest) {
  if (version.integer() < 1 || std::cmp_greater(version.integer(), newest)) {
    version.refuse(
        fmt::format("format version {}; this Limn reads {}", version.integer(),
                    newest == 1 ? "version 1" : fmt::format("versions 1 to {}", newest)));
  }
}

bool Manifest::has_program_of(const Manifest& other) const {
  const auto is_same = [&](const Kernel& own, const Kernel& others) {
    return own.elf == others.elf && own.rects == others.rects && has(own.elf) &&
           other.has(own.elf) && files.at(own.elf).hash == other.files.at(own.elf).hash;
  };
  return grid.settings() == other.grid.settings() &&
         std::ranges::equal(kernels, other.kernels, is_same);
}

std::string Manifest::find_changed_input() const {
  for (const auto& [path, hash] : inputs) {
    if (hash.empty() || hash_file(path) != hash) {
      return path;
    }
  }
  return "";
}

std::string manifest_json(const Manifest& manifest) {
  std::string text;
  JsonWriter json(text, JsonStyle::indented);
  json.begin_object().key("format").string(format_name).key("version").number(manifest_version);
  json.key("formats").begin_object();
  for (const auto& [format, version] : formats) {
    json.key(format).number(version);
  }
  json.end_object()
      .key("is_imported")
      .boolean(manifest.is_imported)
      .key("build_id")
      .string(manifest.build_id);
  json.key("layout").string(manifest.layout).key("recipe").string(manifest.recipe);
  write_settings(json.key("grid"), manifest.grid.settings());
  json.key("kernels").begin_array();
  for (size_t id = 0; id < manifest.kernels.size(); ++id) {
    const Manifest::Kernel& kernel = manifest.kernels[id];
    json.begin_object().key("ucid").string(fmt::to_string(id)).key("name").string(kernel.name);
    json.key("elf").string(kernel.elf).key("load_offset").hex(kernel.load_offset);
    json.key("rects").raw(rects_json(kernel.rects)).end_object();
  }
  json.end_array().key("inputs").begin_object();
  for (const auto& [path, hash] : manifest.inputs) {
    json.key(path).string(hash);
  }
  json.end_object().key("set_symbols").begin_array();
  for (const auto& [name, rect] : manifest.set_symbols) {
    json.begin_object().key("name").string(name);
    json.key("rect").raw(bracketed(std::array{rect.x, rect.y, rect.width, rect.height}));
    json.end_object();
  }
  json.end_array().key("was_set_after_run").boolean(manifest.was_set_after_run);
  write_files(json.key("files"), manifest);
  json.end_object();
  return text + '\n';
}

Manifest read_manifest(std::string_view contents, const std::string& path) {
  Manifest manifest;
  read_json_fields(contents, path, [&](const JsonField& root) { manifest = read_root(root); });
  return manifest;
}

}  // namespace limn::rundir
