limn_core_library(limn_object
  archive.cpp
  coff.cpp
  debug_file.cpp
  decompressor.cpp
  dsym.cpp
  elf.cpp
  embedded.cpp
  mach_o.cpp
  mach_o_symbols.cpp
  object_file.cpp
  packed_file.cpp
  pe.cpp
  pe_symbols.cpp
  plt.cpp
  releasable_blocks.cpp
  relocate.cpp
  relocations.cpp
  section_data.cpp
  stored_section.cpp
  symbol_table.cpp
  symbols.cpp
  universal.cpp)
set_target_properties(limn_object PROPERTIES EXPORT_NAME internal_object)
target_link_libraries(limn_object PUBLIC limn_base)

set(formats zlib zstd xz lz4)
set(libraries z zstd lzma lz4)
foreach(format library IN ZIP_LISTS formats libraries)
  string(TOUPPER ${format} name)
  if(LIMN_HAVE_${name})
    target_sources(limn_object PRIVATE decompressor_${format}.cpp)
    limn_link_optional(limn_object ${name} ${library})
  endif()
endforeach()

if(LIMN_HAVE_ISAL)
  limn_core_library(limn_object_isal decompressor_isal.cpp)
  target_link_libraries(limn_object_isal PUBLIC limn_object)
  limn_link_optional(limn_object_isal ISAL isal)
endif()
