/* Where a kernel's parts go. `limn build` defines limn_detail_memory, the tile's size in bytes.
 *
 * Nothing is near address 0, so a null pointer faults. The stack is below the data and gets what
 * the data leaves, so it overflows into nothing, not into variables. */
ENTRY(_start)

PHDRS {
  code PT_LOAD;
  constants PT_LOAD;
  stack PT_LOAD;
  data PT_LOAD;
  thread_data PT_TLS;
}

SECTIONS {
  . = 0x10000;
  /* The checks tell the kernel's own code from the C library's, and that from libm and the
   * compiler's functions for arithmetic. */
  .text : {
    *(.text.limn_start)
    *(EXCLUDE_FILE(*libc.a:* *libgcc.a:*) .text EXCLUDE_FILE(*libc.a:* *libgcc.a:*) .text.*)
    limn_detail_library = ABSOLUTE(.);
    *libc.a:*(EXCLUDE_FILE(*libc.a:libm_*) .text EXCLUDE_FILE(*libc.a:libm_*) .text.*)
    limn_detail_arithmetic = ABSOLUTE(.);
    *(.text .text.*) *(.limn_arithmetic)
  } :code

  /* The C library may read up to 3 bytes beyond the last string among the constants or the data. */
  limn_detail_overread = limn_detail_arithmetic > limn_detail_library ? 3 : 0;

  . = ALIGN(0x1000);
  .rodata : {
    *(.rodata .rodata.* .srodata .srodata.*)
    . += limn_detail_overread;
    . = ALIGN(4);
    limn_detail_constructors = .;
    *(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array)
    limn_detail_constructors_end = .;
  } :constants
  .limn_tasks : { *(.limn_tasks) }
  .eh_frame : { *(.eh_frame) }

  limn_detail_stack_top = 0x10000000;
  .stack limn_detail_stack_top - limn_detail_stack_size (NOLOAD) : {
    *(.limn_stack)
    . += limn_detail_stack_size;
  } :stack

  . = limn_detail_stack_top;
  /* The C library's `errno` is thread-local. */
  .tdata : { *(.tdata .tdata.* .tbss .tbss.*) } :data :thread_data
  limn_detail_thread_data = ADDR(.tdata);
  .data : { *(.got .data .data.* .sdata .sdata.*) } :data
  .bss : { *(.sbss .sbss.* .bss .bss.* COMMON) }
  /* Variables in sections of their own, which the linker would otherwise put after the stack. */
  .other : { INPUT_SECTION_FLAGS(SHF_ALLOC & SHF_WRITE) *(*) }
  .limn_overread (NOLOAD) : { . += limn_detail_overread; } :data

  limn_detail_data_size = ABSOLUTE(ALIGN(16)) - limn_detail_stack_top;
  limn_detail_stack_size = MAX(limn_detail_memory, limn_detail_data_size + 16) - limn_detail_data_size;

  .limn_marks 0 (INFO) : { KEEP(*(.limn_marks)) KEEP(*(.limn_data_marks)) }
}
