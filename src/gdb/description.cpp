#include "gdb/description.h"

#include <fmt/format.h>

#include <algorithm>

#include "gdb/connection.h"
#include "query/timeline/registers.h"

namespace limn::gdb {
namespace {

constexpr std::array own_registers = {"step",   "time",        "tile_x",
                                      "tile_y", "limn_thread", "limn_exact"};

// The members have the names that gdb gives them on x86.
std::string describe_vector_type() {
  constexpr size_t vector_size = 16;
  constexpr auto lanes = std::to_array<std::tuple<std::string_view, std::string_view, size_t>>(
      {{"float", "ieee_single", 4},
       {"double", "ieee_double", 8},
       {"int8", "int8", 1},
       {"int16", "int16", 2},
       {"int32", "int32", 4},
       {"int64", "int64", 8}});
  std::string types;
  std::string members;
  for (const auto& [name, type, size] : lanes) {
    const std::string id = fmt::format("v{}_{}", vector_size / size, name);
    types += fmt::format(R"(<vector id="{}" type="{}" count="{}"/>)", id, type, vector_size / size);
    members += fmt::format(R"(<field name="{0}" type="{0}"/>)", id);
  }
  return types + R"(<union id="vector">)" + members +
         R"(<field name="uint128" type="uint128"/></union>)";
}

std::string describe_type(std::string_view type) {
  if (type == "boxed") {
    return R"(<union id="boxed"><field name="float" type="ieee_single"/>)"
           R"(<field name="double" type="ieee_double"/></union>)";
  }
  return type == "vector" ? describe_vector_type() : "";
}

}  // namespace

arch::GdbTarget target_of(const query::Run& run) {
  const trace::Catalog& catalog = run.catalog();
  const bool is_microcontroller =
      catalog.registers().find("xpsr") ||
      std::ranges::count(catalog.sites(), trace::Flow::leave_either, &trace::Site::flow) != 0;
  std::optional<arch::GdbTarget> target =
      arch::gdb_target_of(catalog.processor(), {.is_microcontroller = is_microcontroller});
  if (!target) {
    throw Error(run.directory().path(),
                "gdb needs a trace of RISC-V, Arm, AArch64 or x86-64, and this is of none of them");
  }
  return std::move(*target);
}

std::string describe_target(const arch::GdbTarget& target) {
  std::string xml = fmt::format(
      R"(<?xml version="1.0"?><!DOCTYPE target SYSTEM "gdb-target.dtd"><target><architecture>{}</architecture>)",
      target.architecture);
  for (const arch::GdbFeature& feature : target.features) {
    xml += fmt::format(R"(<feature name="org.gnu.gdb.{}">)", feature.name);
    xml += describe_type(feature.registers[0].type);
    for (const arch::GdbRegister& each : feature.registers) {
      xml += fmt::format(R"(<reg name="{}" bitsize="{}" type="{}"/>)", each.name, 8 * each.size,
                         each.type);
    }
    xml += "</feature>";
  }
  xml += R"(<feature name="org.limn.trace">)";
  for (const char* name : own_registers) {
    xml += fmt::format(
        R"(<reg name="{}" bitsize="64" type="uint64" group="trace" save-restore="no"/>)", name);
  }
  return xml + "</feature></target>";
}

std::string describe_registers(const arch::GdbTarget& target, query::Timeline& timeline,
                               query::TileId tile, const StubRegisters& own) {
  const trace::Catalog& catalog = timeline.session().run().catalog();
  const query::TileView view = timeline.view_of(tile);
  std::string text;
  const auto append = [&](std::optional<Bytes> bytes, size_t size) {
    text += bytes ? hex_of(bytes->first(size)) : std::string(2 * size, 'x');
  };
  for (const arch::GdbFeature& feature : target.features) {
    for (const arch::GdbRegister& each : feature.registers) {
      append(each.own != nullptr ? query::read_register(catalog, view, *each.own) : std::nullopt,
             each.size);
    }
  }
  const auto time = catalog.properties().has_time ? std::optional(view.time) : std::nullopt;
  const std::array<std::optional<uint64_t>, own_registers.size()> values = {
      view.step, time, tile.x, tile.y, own.moved_thread, own.steps_exactly ? 1 : 0};
  for (const std::optional<uint64_t>& value : values) {
    append(value ? std::optional(as_bytes(text_of<uint64_t>({&*value, 1}))) : std::nullopt,
           sizeof(uint64_t));
  }
  return text;
}

uint64_t number_of_exactness_register(const arch::GdbTarget& target) {
  uint64_t count = own_registers.size();
  for (const arch::GdbFeature& feature : target.features) {
    count += feature.registers.size();
  }
  return count - 1;
}

std::string describe_threads(std::span<const query::TileId> tiles) {
  std::string xml = R"(<?xml version="1.0"?><threads>)";
  for (size_t index = 0; index < tiles.size(); ++index) {
    xml += fmt::format(R"(<thread id="{:x}" name="tile {}"/>)", index + 1,
                       tiles[index].rect().describe());
  }
  return xml + "</threads>";
}

}  // namespace limn::gdb
