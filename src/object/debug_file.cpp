#include "object/debug_file.h"

#include <algorithm>
#include <array>
#include <optional>

#include "base/core/arena_list.h"
#include "base/core/cursor.h"
#include "base/core/path.h"
#include "object/dsym.h"
#include "object/section_data.h"
#include "object/symbols.h"

namespace limn::object {
namespace {

using system::Path;

constexpr std::array<uint32_t, 256> crc_table = [] {
  constexpr uint32_t polynomial = 0xedb88320;
  std::array<uint32_t, 256> table{};
  for (uint32_t byte = 0; byte < table.size(); ++byte) {
    uint32_t crc = byte;
    for (int bit = 0; bit < 8; ++bit) {
      crc = (crc >> 1) ^ ((crc & 1) != 0 ? polynomial : 0);
    }
    table[byte] = crc;
  }
  return table;
}();

// zlib has this too, but zlib is optional.
uint32_t crc32(Bytes bytes) {
  uint32_t crc = ~uint32_t{0};
  for (const uint8_t byte : bytes) {
    crc = crc_table[(crc ^ byte) & 0xff] ^ (crc >> 8);
  }
  return ~crc;
}

// The contents of DWARF 5's `.debug_sup`, or of the GNU section that came before it.
struct SupplementLink {
  std::string_view name;
  Bytes id;
};

SupplementLink read_supplement_link(const Environment& environment, const ObjectFile& file) {
  SupplementLink link;
  if (const Section* section = file.find_section(".gnu_debugaltlink")) {
    Cursor cursor(section->stored, file.order);
    link.name = cursor.c_string();
    link.id = cursor.bytes(cursor.remaining());
  } else if (const auto data = SectionData::open(environment, file, ".debug_sup")) {
    Cursor cursor((*data)->all(), file.order);
    cursor.skip(3);  // The version, and whether this file is itself the supplement.
    link.name = cursor.c_string();
    link.id = cursor.bytes(cursor.uleb());
  }
  return link;
}

class Search {
 public:
  Search(const Environment& environment, const ObjectFile& owner, Bytes wanted_id)
      : environment_(environment),
        owner_(owner),
        wanted_id_(wanted_id),
        attempts_(environment.arena) {}

  void want_checksum(uint32_t checksum) { wanted_checksum_ = checksum; }
  void want_supplement() { wants_supplement_ = true; }

  void try_path(const Path& path) {
    const auto same_path = [&](const Attempt& attempt) { return attempt.path == path.view(); };
    if (found_ != nullptr || path.was_cut() || std::ranges::any_of(attempts_, same_path)) {
      return;
    }
    const Expected<ObjectFile*> file =
        open_object(environment_.arena, path.view(), {.uuid = wanted_id_});
    const Expected<void> verdict = file ? verify(**file) : std::unexpected(file.error());
    if (verdict) {
      found_ = *file;
    } else {
      note(path.view(), is_missing_file(verdict.error()) ? "" : verdict.error().view());
    }
  }

  // Nothing says that a file is there, so it is worth no note.
  void try_guess(const Path& path) {
    const size_t noted = attempts_.size();
    try_path(path);
    attempts_.truncate(noted);
  }

  void try_build_id_folders() {
    if (wanted_id_.size() < 2) {
      return;
    }
    for (const std::string_view folder : environment_.debug_folders) {
      try_path(path_by_build_id(folder, wanted_id_));
    }
  }

  // A bundle that is only in the same folder is most likely another program's, and worth no note.
  void try_bundle(const Path& bundle, bool is_expected) {
    const size_t noted = attempts_.size();
    for_each_file_of_bundle(bundle.view(), [&](const Path& path) { try_path(path); });
    if (!is_expected) {
      attempts_.truncate(noted);
    } else if (found_ == nullptr && attempts_.size() == noted) {
      note(bundle.view(), "");
    }
  }

  void try_fetcher() {
    if (found_ != nullptr || environment_.fetcher == nullptr || wanted_id_.empty()) {
      return;
    }
    if (const Expected<Path> path = environment_.fetcher->fetch_debug_file(wanted_id_)) {
      try_path(*path);
      if (found_ == nullptr) {
        environment_.fetcher->discard(*path);
      }
    } else {
      note("debuginfod", path.error().view());
    }
  }

  DebugFileSearch result() const { return {.found = found_, .attempts = attempts_.keep()}; }

 private:
  void note(std::string_view path, std::string_view problem) {
    Arena& arena = environment_.arena;
    attempts_.push_back({.path = arena.copy(path), .problem = arena.copy(problem)});
  }

  Expected<void> verify(const ObjectFile& file) const {
    Bytes id = file.build_id;
    if (wants_supplement_ && id.empty()) {
      id = read_supplement_link(environment_, file).id;
    }
    if (!id.empty() && !wanted_id_.empty()) {
      if (!std::ranges::equal(id, wanted_id_)) {
        return fail("it is from another build: its build id is ", HexBytes{id}, ", not ",
                    HexBytes{wanted_id_});
      }
    } else if (!wanted_checksum_) {
      return fail("it has no build id to check");
    } else if (crc32(file.bytes) != *wanted_checksum_) {
      return fail("it is from another build: its checksum is not the one in ",
                  base_name(owner_.path));
    }
    if (!wants_supplement_ && !file.has_dwarf() && is_stripped(file)) {
      return fail("it is stripped too");
    }
    return {};
  }

  const Environment& environment_;
  const ObjectFile& owner_;
  Bytes wanted_id_;
  std::optional<uint32_t> wanted_checksum_;
  bool wants_supplement_ = false;
  const ObjectFile* found_ = nullptr;
  ScratchList<Attempt> attempts_;
};

void try_debug_link(const Environment& environment, const ObjectFile& program, Search& search) {
  const Section* section = program.find_section(".gnu_debuglink");
  if (section == nullptr) {
    return;
  }
  Cursor cursor(section->stored, program.order);
  const std::string_view name = cursor.c_string();
  cursor.skip(align_up(cursor.offset(), 4) - cursor.offset());
  search.want_checksum(cursor.u32());
  if (cursor.failed()) {
    return;
  }
  // If the program was named through a link, the debug file may be beside either.
  const Path real = system::real_path(program.path.data());
  const Path named_folder = system::real_path(Path::of(folder_of(program.path), ".").c_str());
  for (const Path& folder : {Path::of(folder_of(real.view())), Path::of(named_folder, "/")}) {
    if (const Path beside = Path::of(folder, name); beside.view() != real.view()) {
      search.try_path(beside);
    }
    search.try_path(Path::of(folder, ".debug/", name));
    for (const std::string_view debug_folder : environment.debug_folders) {
      search.try_path(Path::of(debug_folder, folder, name));
    }
  }
}

// Xcode names a bundle after the program, or after the application or framework that holds it.
void try_bundles(const Environment& environment, const ObjectFile& program, Search& search) {
  search.try_bundle(Path::of(program.path, ".dSYM"), /*is_expected=*/true);
  const auto try_all_in = [&](std::string_view folder) {
    for_each_bundle_in(folder, [&](const Path& bundle) { search.try_bundle(bundle, false); });
  };
  const Path real = system::real_path(program.path.data());
  try_all_in(folder_of(real.view()));
  for (std::string_view outer = folder_of(real.view()); outer.size() > 1;
       outer = folder_of(outer)) {
    outer.remove_suffix(1);
    search.try_bundle(Path::of(outer, ".dSYM"), /*is_expected=*/false);
  }
  for (const std::string_view folder : environment.debug_folders) {
    search.try_bundle(Path::of(folder), /*is_expected=*/false);
    try_all_in(folder);
  }
}

}  // namespace

DebugFileSearch find_debug_file(const Environment& environment, const ObjectFile& program) {
  Search search(environment, program, program.build_id);
  if (program.format == Format::mach_o) {
    try_bundles(environment, program, search);
    return search.result();
  }
  search.try_build_id_folders();
  try_debug_link(environment, program, search);
  search.try_guess(Path::of(program.path, debug_file_suffix));
  search.try_fetcher();
  return search.result();
}

DebugFileSearch find_supplementary_file(const Environment& environment, const ObjectFile& file) {
  const SupplementLink link = read_supplement_link(environment, file);
  if (link.name.empty()) {
    return {};
  }
  Search search(environment, file, link.id);
  search.want_supplement();
  // A relative name counts from the debug file itself, not from a build-id link to it.
  const Path real = system::real_path(file.path.data());
  const std::string_view folder = folder_of(real.view());
  search.try_path(Path::of(is_absolute_path(link.name) ? "" : folder, link.name));
  search.try_path(Path::of(folder, base_name(link.name)));
  search.try_build_id_folders();
  // An unpacked debug package keeps its `.dwz` folder, under another root.
  if (const size_t start = link.name.find("/.dwz/"); start != std::string_view::npos) {
    for (const std::string_view debug_folder : environment.debug_folders) {
      search.try_path(Path::of(debug_folder, link.name.substr(start)));
    }
  }
  search.try_fetcher();
  return search.result();
}

}  // namespace limn::object
