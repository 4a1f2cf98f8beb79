limn_library(limn_cli
  arguments/binary_options.cpp
  arguments/option_values.cpp
  overwritten_files.cpp
  stand_ins/frame_locals.cpp
  stand_ins/llvm_format.cpp
  stand_ins/llvm_options.cpp
  stand_ins/markup_filter.cpp
  stand_ins/nearest_line.cpp
  stand_ins/options.cpp
  stand_ins/source_context.cpp
  terminal/answer_format.cpp
  terminal/client.cpp
  terminal/console.cpp
  terminal/hints.cpp
  terminal/line_input.cpp
  terminal/log_filter.cpp
  terminal/pasted.cpp
  terminal/progress_line.cpp
  terminal/responder.cpp)
target_link_libraries(limn_cli PUBLIC limn_symbolize_process)
target_compile_definitions(limn_cli PUBLIC LIMN_VERSION="${PROJECT_VERSION}")

# This library has `main`, which runs one of the commands that its program's `make_commands` gives.
limn_library(limn_cli_main command_names.cpp completion.cpp limn_main.cpp manual_page.cpp)
target_link_libraries(limn_cli_main PUBLIC limn_cli PRIVATE CLI11::CLI11)

limn_program(limn_symbolize_only commands/symbolize.cpp symbolize_only.cpp)
limn_compile_in_batches(limn_symbolize_only)
target_link_libraries(limn_symbolize_only PRIVATE limn_cli_main)
set_target_properties(limn_symbolize_only PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
if(LIMN_SANITIZERS OR NOT LIMN_BUILD_TESTS)
  set_target_properties(limn_symbolize_only PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

limn_program(limn
  arguments/kernel_input.cpp
  arguments/layout_input.cpp
  arguments/output_guard.cpp
  arguments/print_filter.cpp
  arguments/query_values.cpp
  arguments/run_options.cpp
  arguments/summary_input.cpp
  arguments/symbol_input.cpp
  arguments/timeline_input.cpp
  arguments/tolerance_input.cpp
  arguments/trace_input.cpp
  arguments/value_input.cpp
  command_list.cpp
  commands/build.cpp
  commands/debuginfo.cpp
  commands/gdb.cpp
  commands/gdbserver.cpp
  commands/index.cpp
  commands/launch.cpp
  commands/listing.cpp
  commands/mem_check.cpp
  commands/mem_files.cpp
  commands/mem_list.cpp
  commands/mem_show.cpp
  commands/print.cpp
  commands/run.cpp
  commands/serve.cpp
  commands/summary_calls.cpp
  commands/summary_check.cpp
  commands/summary_files.cpp
  commands/summary_graph.cpp
  commands/summary_loops.cpp
  commands/summary_offload.cpp
  commands/summary_uses.cpp
  commands/symbolize.cpp
  commands/trace_critical_path.cpp
  commands/trace_diff.cpp
  commands/trace_export.cpp
  commands/trace_import.cpp
  commands/trace_origin.cpp
  commands/trace_profile.cpp
  commands/trace_show.cpp
  commands/trace_state.cpp
  commands/trace_writes.cpp
  commands/triton.cpp
  commands/view.cpp
  serve/connection.cpp
  serve/splicer.cpp
  terminal/monitor.cpp
  terminal/origin_text.cpp
  terminal/print_findings.cpp
  terminal/print_view.cpp
  terminal/table_text.cpp
  terminal/verdict_text.cpp
  terminal/update_notes.cpp
  terminal/value_diff_text.cpp
  terminal/wait_text.cpp)
limn_compile_in_batches(limn)
target_link_libraries(limn PRIVATE limn_cli_main limn_gdb limn_index_writer limn_launch limn_layout
                                   limn_sim limn_view)
# The Python package has the same digest, and refuses a program that was built with another schema.
set(schema ${PROJECT_SOURCE_DIR}/schemas/protocol.schema.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${schema})
file(SHA256 ${schema} digest)
set_property(SOURCE commands/serve.cpp PROPERTY COMPILE_DEFINITIONS LIMN_PROTOCOL="${digest}")

limn_program(limn-addr2line stand_ins/addr2line_main.cpp)
target_link_libraries(limn-addr2line PRIVATE limn_cli)

limn_program(limn-symbolizer stand_ins/symbolizer_main.cpp)
target_link_libraries(limn-symbolizer PRIVATE limn_cli)
