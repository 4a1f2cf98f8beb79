// Link-time optimisation keeps nothing of an object but its intermediate code, so there the record
// must be a top-level `asm`. GCC writes those with the first intermediate code that it writes,
// which is the accelerator's if there is one, and an accelerator's assembler would refuse the
// record.

#include "gcc/embed.h"

#include <context.h>
#include <output.h>

// Their header cannot be included with GCC 11, for want of another that is not installed.
extern bool lto_stream_offload_p;
void lto_output_toplevel_asms();

namespace limn::summary::gcc {
namespace {

std::string assembly;
void (*end_section)() = nullptr;

// After the first of the host's sections, the accelerator's are done with.
void end_section_and_add() {
  end_section();
  if (lto_stream_offload_p) {
    return;
  }
  lang_hooks.lto.end_section = end_section;
  symtab->finalize_toplevel_asm(build_string(static_cast<int>(assembly.size()), assembly.c_str()));
  if (g->have_offload) {
    lto_output_toplevel_asms();
  }
}

}  // namespace

void embed(const std::string& record) {
  assembly = as_assembly(record);
  const bool is_lto = flag_generate_lto != 0;
  if (is_lto) {
    end_section = std::exchange(lang_hooks.lto.end_section, end_section_and_add);
  }
  // A fat object gets its top-level `asm` as code too.
  if (!is_lto || flag_fat_lto_objects == 0) {
    fputs(assembly.c_str(), asm_out_file);
  }
}

}  // namespace limn::summary::gcc
