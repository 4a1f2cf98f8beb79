#include "symbolize/index/description.h"

#include "base/core/arena_list.h"

namespace limn::symbolize::index {
namespace {

std::string_view take_text(Cursor& cursor) {
  return as_text(cursor.bytes(cursor.uleb()));
}

}  // namespace

void write_description(const object::ObjectFile& file, std::string_view path, Encoder& out) {
  out.add_text(as_text(file.build_id));
  out.add_text(path);
  out.add(static_cast<uint64_t>(file.format));
  out.add(file.address_size);
  out.add(file.machine);
  out.add(file.is_relocatable ? 1 : 0);
  out.add(file.placed ? 1 : 0);
  out.add(file.sections.size());
  for (const object::Section& section : file.sections) {
    out.add_text(section.name);
    out.add(section.address);
    out.add(section.size);
    for (const bool flag : {section.is_loaded, section.is_code, section.is_thread_local}) {
      out.add(flag ? 1 : 0);
    }
  }
  out.add(file.segments.size());
  for (const object::Segment& segment : file.segments) {
    for (const uint64_t number :
         {segment.address, segment.memory_size, segment.file_offset, segment.file_size}) {
      out.add(number);
    }
    out.add(segment.is_code ? 1 : 0);
  }
}

Expected<object::ObjectFile*> read_description(Arena& arena, const CheckedFile& index) {
  Cursor cursor = index.read(description_part, 0, UINT64_MAX);
  object::ObjectFile file;
  file.build_id = as_bytes(take_text(cursor));
  file.path = arena.copy(take_text(cursor));
  const uint64_t format = cursor.uleb();
  file.format = static_cast<object::Format>(format);
  file.address_size = static_cast<uint8_t>(cursor.uleb());
  file.machine = static_cast<uint16_t>(cursor.uleb());
  file.is_relocatable = cursor.uleb() != 0;
  file.placed = cursor.uleb() != 0;
  ScratchList<object::Section> sections(arena);
  for (uint64_t count = cursor.uleb(); sections.size() < count && !cursor.failed();) {
    sections.push_back({.name = take_text(cursor),
                        .index = static_cast<uint32_t>(sections.size()),
                        .address = cursor.uleb(),
                        .size = cursor.uleb(),
                        .is_loaded = cursor.uleb() != 0,
                        .is_code = cursor.uleb() != 0,
                        .is_thread_local = cursor.uleb() != 0});
  }
  ScratchList<object::Segment> segments(arena);
  for (uint64_t count = cursor.uleb(); segments.size() < count && !cursor.failed();) {
    segments.push_back({.address = cursor.uleb(),
                        .memory_size = cursor.uleb(),
                        .file_offset = cursor.uleb(),
                        .file_size = cursor.uleb(),
                        .is_code = cursor.uleb() != 0});
  }
  if (cursor.failed() || format > static_cast<uint64_t>(object::Format::pe) ||
      file.address_size > sizeof(Address)) {
    return fail(damage_message);
  }
  file.sections = sections.keep();
  file.segments = segments.keep();
  file.code_sections = object::list_code(arena, file.sections);
  auto* kept = arena.make<object::ObjectFile>(file);
  if (arena.exhausted()) {
    return out_of_memory();
  }
  return kept;
}

}  // namespace limn::symbolize::index
