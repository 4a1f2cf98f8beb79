// Link-time optimisation keeps nothing of an object but its intermediate code, so there the record
// must be a top-level `asm`. GCC writes those with the first intermediate code that it writes,
// which is the accelerator's if there is one, and an accelerator's assembler would refuse the
// record.

#include "gcc/embed.h"

#include <context.h>
#include <output.h>
#include <target.h>

// Their header cannot be included with GCC 11, for want of another that is not installed.
extern bool lto_stream_offload_p;
void lto_output_toplevel_asms();

namespace limn::summary::gcc {
namespace {

#if defined(TARGET_PECOFF) && TARGET_PECOFF
constexpr ObjectFormat object_format = ObjectFormat::coff;
#else
constexpr ObjectFormat object_format = ObjectFormat::elf;
#endif

std::string assembly;

void add_top_level_assembly() {
  symtab->finalize_toplevel_asm(build_string(static_cast<int>(assembly.size()), assembly.c_str()));
}

#if BUILDING_GCC_MAJOR >= 16

// This GCC lists what it will write before the first section of the accelerator's code, and again
// before that of the host's.
void (*start_intermediate_code)() = nullptr;
void (*end_section)() = nullptr;

void end_section_and_add() {
  end_section();
  lang_hooks.lto.end_section = end_section;
  add_top_level_assembly();
}

void start_and_add() {
  start_intermediate_code();
  targetm.asm_out.lto_start = start_intermediate_code;
  if (g->have_offload) {
    end_section = std::exchange(lang_hooks.lto.end_section, end_section_and_add);
  } else {
    add_top_level_assembly();
  }
}

void add_to_intermediate_code() {
  start_intermediate_code = std::exchange(targetm.asm_out.lto_start, start_and_add);
}

#else

void (*begin_section)(const char*) = nullptr;
bool is_assembly_added = false;
bool is_assembly_written = false;

// By the first of the host's sections, the accelerator's are done with. GCC writes the host's `asm`
// just before its references, but older releases do not if there was an accelerator.
void add_and_begin_section(const char* name) {
  const std::string_view section = name;
  if (!lto_stream_offload_p) {
    if (!std::exchange(is_assembly_added, true)) {
      add_top_level_assembly();
    }
    is_assembly_written = is_assembly_written || section.rfind(".gnu.lto_.asm.", 0) == 0;
    if (!is_assembly_written && section.rfind(".gnu.lto_.refs.", 0) == 0) {
      lto_output_toplevel_asms();
    }
  }
  begin_section(name);
}

void add_to_intermediate_code() {
  begin_section = std::exchange(lang_hooks.lto.begin_section, add_and_begin_section);
}

#endif

}  // namespace

void embed(const std::string& record) {
  assembly = as_assembly(record, object_format);
  const bool is_lto = flag_generate_lto != 0;
  if (is_lto) {
    add_to_intermediate_code();
  }
  // A fat object gets its top-level `asm` as code too.
  if (!is_lto || flag_fat_lto_objects == 0) {
    fputs(assembly.c_str(), asm_out_file);
  }
}

}  // namespace limn::summary::gcc
