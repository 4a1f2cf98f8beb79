#pragma once

#include "limn/error_code.hpp"

// The errors that some caller treats in a way of its own, or has a hint for. All others have the
// default code, `bad_input`.
namespace limn::error_code {

// How a command or a question ended.
inline constexpr ErrorCode wrong_usage{"wrong_usage"};
inline constexpr ErrorCode cancelled{"cancelled"};
inline constexpr ErrorCode already_reported{"already_reported"};

// The protocol.
inline constexpr ErrorCode no_such_request{"no_such_request"};
inline constexpr ErrorCode files_changed{"files_changed"};

// The system.
inline constexpr ErrorCode no_such_file{"no_such_file"};
inline constexpr ErrorCode is_directory{"is_directory"};
inline constexpr ErrorCode is_index{"is_index"};
inline constexpr ErrorCode out_of_memory{"out_of_memory"};
inline constexpr ErrorCode too_many_open_files{"too_many_open_files"};
inline constexpr ErrorCode output_in_the_way{"output_in_the_way"};
inline constexpr ErrorCode cannot_listen{"cannot_listen"};

// JSON. The place has an offset, and no file until `with_json_text` has given it one.
inline constexpr ErrorCode bad_json{"bad_json"};

// Binaries, and the reasons why an address has no source line.
inline constexpr ErrorCode several_archs{"several_archs"};
inline constexpr ErrorCode needless_arch{"needless_arch"};
inline constexpr ErrorCode several_places{"several_places"};
inline constexpr ErrorCode only_ptx{"only_ptx"};
inline constexpr ErrorCode no_dsym{"no_dsym"};
inline constexpr ErrorCode past_the_code{"past_the_code"};
inline constexpr ErrorCode no_such_build{"no_such_build"};
inline constexpr ErrorCode mapped_file_unreadable{"mapped_file_unreadable"};
inline constexpr ErrorCode mapped_file_deleted{"mapped_file_deleted"};
inline constexpr ErrorCode mapped_file_replaced{"mapped_file_replaced"};

// Run directories.
inline constexpr ErrorCode cannot_compile{"cannot_compile"};
inline constexpr ErrorCode no_run_directory{"no_run_directory"};
inline constexpr ErrorCode file_for_run_directory{"file_for_run_directory"};
inline constexpr ErrorCode not_a_run_directory{"not_a_run_directory"};
inline constexpr ErrorCode not_a_run{"not_a_run"};
inline constexpr ErrorCode not_run_yet{"not_run_yet"};
inline constexpr ErrorCode damaged_results{"damaged_results"};
inline constexpr ErrorCode no_trace{"no_trace"};
inline constexpr ErrorCode no_prints{"no_prints"};
inline constexpr ErrorCode no_source{"no_source"};

// Symbols in a run's memory.
inline constexpr ErrorCode no_symbols{"no_symbols"};
inline constexpr ErrorCode no_such_symbol{"no_such_symbol"};
inline constexpr ErrorCode no_such_variable{"no_such_variable"};
inline constexpr ErrorCode symbol_elsewhere{"symbol_elsewhere"};
inline constexpr ErrorCode symbol_differs{"symbol_differs"};
inline constexpr ErrorCode too_many_tiles{"too_many_tiles"};
inline constexpr ErrorCode array_does_not_fit{"array_does_not_fit"};
inline constexpr ErrorCode unknown_values{"unknown_values"};

// Prints.
inline constexpr ErrorCode prints_lost{"prints_lost"};
inline constexpr ErrorCode prints_make_no_array{"prints_make_no_array"};
inline constexpr ErrorCode kernel_failed{"kernel_failed"};

// Importing logs.
inline constexpr ErrorCode log_does_not_fit{"log_does_not_fit"};
inline constexpr ErrorCode misplaced_cores{"misplaced_cores"};
inline constexpr ErrorCode no_cycles{"no_cycles"};
inline constexpr ErrorCode unordered_tiles{"unordered_tiles"};

// Summaries and exports.
inline constexpr ErrorCode not_summarized{"not_summarized"};
inline constexpr ErrorCode not_a_summary{"not_a_summary"};
inline constexpr ErrorCode clang_for_gcc{"clang_for_gcc"};
inline constexpr ErrorCode library_not_summarized{"library_not_summarized"};
inline constexpr ErrorCode export_too_large{"export_too_large"};

}  // namespace limn::error_code
