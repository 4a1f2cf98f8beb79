limn_library(limn_importers
  import/formats/cerebras.cpp
  import/formats/cva6.cpp
  import/formats/execlog.cpp
  import/formats/gem5/gem5.cpp
  import/formats/gem5/line.cpp
  import/formats/gem5/pipeline.cpp
  import/formats/ibex/ibex.cpp
  import/formats/ibex/line.cpp
  import/formats/jsonl.cpp
  import/formats/qemu/code.cpp
  import/formats/qemu/dialect.cpp
  import/formats/qemu/dump.cpp
  import/formats/qemu/qemu.cpp
  import/formats/qemu/traces.cpp
  import/formats/qemu/traps.cpp
  import/formats/snitch/line.cpp
  import/formats/snitch/sequencer.cpp
  import/formats/snitch/snitch.cpp
  import/formats/spike.cpp
  import/formats/tarmac/cpu.cpp
  import/formats/tarmac/event.cpp
  import/formats/tarmac/memory.cpp
  import/formats/tarmac/registers.cpp
  import/formats/tarmac/tarmac.cpp
  import/log_import.cpp
  import/log_lines.cpp
  import/processor_votes.cpp
  import/read_log.cpp
  import/unpacking.cpp)
target_link_libraries(limn_importers PUBLIC limn_arch)
limn_link_optional(limn_importers ZLIB z)
# libarchive is not linked. It is loaded when a log needs it.
target_include_directories(limn_importers SYSTEM PRIVATE ${LIMN_ARCHIVE_INCLUDE_DIR})
