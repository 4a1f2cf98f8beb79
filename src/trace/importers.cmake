limn_library(limn_importers
  cerebras_log.cpp
  ibex_log.cpp
  jsonl_log.cpp
  log_bytes.cpp
  log_decoding.cpp
  log_import.cpp
  log_lines.cpp
  log_qemu_code.cpp
  log_qemu_dump.cpp
  log_qemu_traces.cpp
  log_tarmac_memory.cpp
  log_tarmac_registers.cpp
  qemu_log.cpp
  read_log.cpp
  spike_log.cpp
  tarmac_log.cpp)
target_link_libraries(limn_importers PUBLIC limn_base_hosted PRIVATE limn_debuginfo)
if(LIMN_HAVE_ZLIB)
  limn_link_optional(limn_importers ZLIB z)
endif()
if(LIMN_HAVE_ZSTD)
  limn_link_optional(limn_importers ZSTD zstd)
endif()
