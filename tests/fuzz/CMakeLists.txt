file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  limn_program(${name} ${source})
  target_link_libraries(${name} PRIVATE limn_cli limn_layout limn_protocol limn_summary)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()
target_link_libraries(kernels_fuzzer PRIVATE limn_engine)
# Only the library for RISC-V has these.
target_sources(frames_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/src/debug/linux/riscv_instruction.cpp
                                     ${PROJECT_SOURCE_DIR}/src/debug/linux/riscv_prologue.cpp)
