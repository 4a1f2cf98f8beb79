#include "summary/records/inputs.h"

#include <algorithm>
#include <filesystem>

#include "base/core/path.h"
#include "base/host/error.h"
#include "base/host/stream_input.h"
#include "base/host/text.h"
#include "debuginfo/model/read_json.h"
#include "object/archive.h"
#include "object/coff.h"
#include "summary/records/linked_file.h"
#include "summary/records/record_fields.h"
#include "summary/records/record_reader.h"

namespace limn::summary {
namespace {

constexpr std::string_view cure =
    "; compile it with Limn's plugin, and do not strip it with llvm-strip";

class InputReader {
 public:
  void read(const std::string& path) {
    Arena arena;
    const Bytes bytes = map_input(arena, path);
    if (debuginfo::looks_like_json(as_text(bytes))) {
      throw Error(path,
                  "is JSON, which the questions read as it is; to merge summaries, name the "
                  "binaries that they came from");
    }
    if (object::is_archive(bytes)) {
      read_archive(arena, path, bytes);
    } else if (const std::string problem = read_object(arena, bytes, path, ""); !problem.empty()) {
      note_omission(path, problem);
    }
    ++input_;
  }

  Inputs finish() && {
    if (inputs_.units.empty()) {
      throw inputs_.damage.empty() ? first_omission_ : Error(inputs_.damage[0]);
    }
    return std::move(inputs_);
  }

 private:
  void note_omission(const std::string& name, const std::string& problem) {
    inputs_.omissions.push_back(name + ": " + problem);
    if (first_omission_.message.empty()) {
      first_omission_ = problem == no_section
                            ? Error(error_code::not_summarized, name, problem + std::string(cure))
                            : Error(name, problem);
    }
  }

  void read_archive(Arena& arena, const std::string& path, Bytes bytes) {
    object::ArchiveReader archive(bytes);
    bool has_members = false;
    while (const std::optional<object::ArchiveMember> member = archive.next()) {
      has_members = true;
      const std::string name = path + "(" + std::string(member->name) + ")";
      try {
        const Bytes contents =
            archive.is_thin()
                ? map_input(arena, std::filesystem::path(path).parent_path() / member->name)
                : member->contents;
        if (const std::string problem = read_object(arena, contents, name, path, member->name);
            !problem.empty()) {
          note_omission(name, problem);
        }
      } catch (const Error& error) {
        inputs_.damage.emplace_back(error.what());
      }
    }
    if (!archive.fault().empty()) {
      inputs_.damage.push_back(path + ": " + std::string(archive.fault()));
    } else if (!has_members) {
      note_omission(path, "the archive is empty");
    }
  }

  // Returns why it has no summary, if it has none.
  std::string read_object(Arena& arena, Bytes bytes, const std::string& name,
                          const std::string& archive, std::string_view member = "") {
    if (as_text(bytes).starts_with("BC\xc0\xde")) {
      return "is LLVM bitcode, whose summary can be read once it is linked";
    }
    const auto opened = object::coff::is_object(bytes)
                            ? object::coff::read_sections(arena, bytes, name)
                            : object::read_object(arena, bytes, name);
    if (!opened) {
      throw error_in(name, opened.error());
    }
    const object::ObjectFile& file = **opened;
    if (file.format == object::Format::mach_o) {
      throw Error(name,
                  "is a Mach-O file, which can only be symbolized; this needs ELF, COFF or PE");
    }
    const object::Section* section = file.find_section(section_name);
    if (section == nullptr) {
      return std::string(no_section);
    }
    SectionContents contents = read_records(as_text(section->stored));
    if (contents.is_foreign) {
      return "its .IPXPORT section is foreign: it is not Limn's but another compiler's, such as "
             "PGI's, which `pgextract` reads";
    }
    for (const std::string& problem : contents.problems) {
      inputs_.damage.push_back((name + ": ").append(problem));
    }
    if (contents.problems.empty() && has_main_without_record(file, contents.units)) {
      inputs_.omissions.push_back(name + ": its `main` has no summary");
    }
    std::ranges::copy(code_without_record(file, contents.units, name),
                      std::back_inserter(inputs_.unsummarized));
    const bool is_shared = is_shared_library(file);
    const bool is_own_object = file.is_relocatable && contents.units.size() == 1;
    for (Unit& unit : contents.units) {
      std::string object(base_name(member.empty() ? name : member));
      if (!is_own_object) {
        object = std::filesystem::path(unit.paths[0]).stem().string() + ".o";
      }
      inputs_.units.push_back({.unit = std::move(unit),
                               .object = std::move(object),
                               .library = is_shared ? name : archive,
                               .input = input_,
                               .is_shared = is_shared});
    }
    add_imports_and_exports(file, inputs_);
    return "";
  }

  static constexpr std::string_view no_section = "has no .IPXPORT section";

  Inputs inputs_;
  size_t input_ = 0;
  Error first_omission_;
};

}  // namespace

Inputs read_inputs(std::span<const std::string> paths) {
  InputReader reader;
  for (const std::string& path : paths) {
    reader.read(path);
  }
  return std::move(reader).finish();
}

}  // namespace limn::summary
