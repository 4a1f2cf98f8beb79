#include "dwarf/line_header.h"

#include <array>

#include "base/core/arena_list.h"
#include "base/core/path.h"
#include "dwarf/limits.h"

namespace limn::dwarf {
namespace {

constexpr uint64_t content_path = 1;
constexpr uint64_t content_folder = 2;

struct FileEntry {
  std::string_view name;
  uint64_t folder = 0;
};

class FileTableReader {
 public:
  FileTableReader(const File& file, const Unit* unit, Encoding encoding)
      : file_(file),
        unit_(unit),
        encoding_(encoding),
        folders_(file.arena()),
        files_(file.arena()) {}

  // Before version 5, folder 0 and file 0 are not listed: they are the unit's own.
  void read_lists(Cursor& cursor) {
    folders_.push_back({.name = unit_ != nullptr ? unit_->compile_folder() : ""});
    for (std::string_view name = cursor.c_string(); !name.empty(); name = cursor.c_string()) {
      folders_.push_back({.name = name});
    }
    files_.push_back({});
    for (std::string_view name = cursor.c_string(); !name.empty(); name = cursor.c_string()) {
      files_.push_back({.name = name, .folder = cursor.uleb()});
      cursor.uleb();  // The time of the last change.
      cursor.uleb();  // The size.
    }
  }

  void read_tables(Cursor& cursor) {
    read_table(cursor, folders_);
    read_table(cursor, files_);
  }

  std::span<const SourceFile> join_paths() const {
    const std::string_view compile_folder = unit_ != nullptr ? unit_->compile_folder() : "";
    const std::span<SourceFile> files = file_.arena().make_array<SourceFile>(files_.size());
    ScratchText path(file_.arena());
    for (size_t i = 0; i < files.size(); ++i) {
      const FileEntry& entry = files_[i];
      std::string_view folder = entry.folder < folders_.size() ? folders_[entry.folder].name : "";
      std::string_view root = is_absolute_path(folder) ? "" : compile_folder;
      if (entry.folder == 0) {
        root = std::exchange(folder, "");
      }
      files[i] = join(root, folder, entry.name, path);
    }
    return files;
  }

 private:
  struct Column {
    uint64_t content = 0;
    Form form = Form::none;
  };

  void read_table(Cursor& cursor, ArenaList<FileEntry>& entries) const {
    ScratchList<Column> columns(file_.arena());
    for (unsigned count = cursor.u8(); count > 0; --count) {
      columns.push_back({.content = cursor.uleb(), .form = static_cast<Form>(cursor.uleb())});
    }
    const uint64_t count = cursor.uleb();
    if (count > cursor.remaining()) {
      cursor.fail();
    }
    for (uint64_t i = 0; i < count && !cursor.failed(); ++i) {
      FileEntry entry;
      for (const Column& column : columns) {
        const Value value = read_value(cursor, column.form, encoding_);
        if (column.content == content_path) {
          entry.name = string(value);
        } else if (column.content == content_folder) {
          entry.folder = value.number;
        }
      }
      entries.push_back(entry);
    }
  }

  std::string_view string(const Value& value) const {
    if (unit_ != nullptr) {
      return unit_->string(value);
    }
    if (value.form == Form::line_strp || value.form == Form::strp) {
      const SectionId id = value.form == Form::strp ? SectionId::str : SectionId::line_str;
      return file_.section(id).string_at(value.number).value_or("");
    }
    return as_text(value.bytes);
  }

  SourceFile join(std::string_view root, std::string_view folder, std::string_view name,
                  ScratchText& path) const {
    if (name.empty() || is_absolute_path(name) ||
        root.size() + folder.size() + name.size() > max_path_size) {
      const std::string_view kept = file_.section(SectionId::line).keep(name, file_.arena());
      return {.path = kept, .relative_path = kept};
    }
    path.clear();
    add_folder(root, path);
    const size_t root_size = path.size();
    add_folder(folder, path);
    path.add(name);
    const std::string_view kept = file_.arena().copy(path.view());
    return {.path = kept, .relative_path = kept.substr(std::min(root_size, kept.size()))};
  }

  static void add_folder(std::string_view folder, ScratchText& path) {
    path.add(folder);
    if (!folder.empty() && !folder.ends_with('/') && !folder.ends_with('\\')) {
      path.add("/");
    }
  }

  const File& file_;
  const Unit* unit_;
  Encoding encoding_;
  ScratchList<FileEntry> folders_;
  ScratchList<FileEntry> files_;
};

void read_parameters(Cursor& cursor, LineHeader& header) {
  header.instruction_size = cursor.u8();
  if (header.encoding.version >= 4) {
    cursor.skip(1);  // Operations in an instruction word. Only Itanium has more than one.
  }
  cursor.skip(1);  // Whether rows start as statements.
  header.line_base = static_cast<int8_t>(cursor.u8());
  header.line_range = cursor.u8();
  header.opcode_base = cursor.u8();
  header.operand_counts = cursor.bytes(header.opcode_base - 1);
}

}  // namespace

Expected<LineHeader> read_line_header(const File& file, const Unit* unit, uint64_t offset) {
  constexpr uint64_t largest_length = 12;
  const Section& section = file.section(SectionId::line);
  section.restore(offset, offset + largest_length);
  Cursor start(section.through(offset + largest_length), file.order(), offset);
  const InitialLength length = read_initial_length(start);
  if (start.failed() || !fits(start.offset(), length.length, section.size())) {
    return fail("the line table passes the section's end at ", Hex{section.size()});
  }
  LineHeader header;
  header.end = start.offset() + length.length;
  section.restore(offset, header.end);
  Cursor cursor =
      Cursor(section.through(header.end), file.order(), start.offset()).take(length.length);
  header.encoding = {.version = cursor.u16(),
                     .address_size = file.object().address_size,
                     .offset_size = length.offset_size};
  if (header.encoding.version < 2 || header.encoding.version > 5) {
    return fail("line table version ", header.encoding.version, "; 2 to 5 are supported");
  }
  if (header.encoding.version >= 5) {
    header.encoding.address_size = cursor.u8();
    cursor.skip(1);  // The size of a segment selector.
  }
  Cursor fields = cursor.take(cursor.sized(length.offset_size));
  header.program = cursor;
  read_parameters(fields, header);
  FileTableReader files(file, unit, header.encoding);
  if (header.encoding.version >= 5) {
    files.read_tables(fields);
  } else {
    files.read_lists(fields);
  }
  if (fields.failed()) {
    return fail("the line table's header is damaged or cut short");
  }
  if (header.line_range == 0) {
    return fail("the line table's line range is 0");
  }
  if (fields.remaining() >= sizeof(uint32_t)) {
    header.cuda_names_base = fields.u32();
  }
  header.files = files.join_paths();
  return header;
}

}  // namespace limn::dwarf
