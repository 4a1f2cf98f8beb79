limn_core_library(limn_object
  debug_file.cpp
  decompressor.cpp
  elf.cpp
  embedded.cpp
  object_file.cpp
  relocate.cpp
  relocations.cpp
  section_data.cpp
  symbol_table.cpp
  symbols.cpp)
set_target_properties(limn_object PROPERTIES EXPORT_NAME internal_object)
target_link_libraries(limn_object PUBLIC limn_base)

if(LIMN_HAVE_ZLIB)
  target_sources(limn_object PRIVATE decompressor_zlib.cpp)
  limn_link_optional(limn_object ZLIB z)
endif()
if(LIMN_HAVE_ZSTD)
  target_sources(limn_object PRIVATE decompressor_zstd.cpp)
  limn_link_optional(limn_object ZSTD zstd)
endif()
if(LIMN_HAVE_XZ)
  target_sources(limn_object PRIVATE decompressor_xz.cpp)
  limn_link_optional(limn_object XZ lzma)
endif()
if(LIMN_HAVE_LZ4)
  target_sources(limn_object PRIVATE decompressor_lz4.cpp)
  limn_link_optional(limn_object LZ4 lz4)
endif()

if(LIMN_HAVE_ISAL)
  limn_core_library(limn_object_isal decompressor_isal.cpp)
  target_link_libraries(limn_object_isal PUBLIC limn_object)
  limn_link_optional(limn_object_isal ISAL isal)
endif()
