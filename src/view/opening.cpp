#include "view/opening.h"

#include "protocol/handler.h"
#include "query/outcome.h"

namespace limn::view {
namespace {

using protocol::Request;

// A pane has at most this many rows on either side of its chosen one, on all but the tallest
// screens.
constexpr uint64_t rows_in_sight = 64;

query::CodePlace start_of_kernel(query::Session& session, size_t kernel) {
  query::KernelCode& code = session.kernels()[kernel];
  const debuginfo::Kernel& own = code.kernel();
  std::optional<query::InstructionId> entry;
  if (!own.tasks.empty()) {
    entry = code.index().find(own.tasks[0].entry);
  } else if (!own.handlers.empty()) {
    entry = code.index().find(own.handlers[0].entry);
  }
  return {.kernel = kernel, .instruction = entry.value_or(0)};
}

// Returns the instruction at the tile's first shown step, or else where the tile stopped.
std::optional<query::CodePlace> find_running_code(query::Session& session, query::TileId tile) {
  const std::optional<query::TileEnding> ending = query::find_ending(session, tile);
  if (session.find_trace(tile) != nullptr && (!ending || ending->is_last_step)) {
    query::StepStream steps(session.run(), tile, query::final_step(session, tile));
    if (const query::Step* step = steps.next()) {
      return session.kernels().find_code(tile, *step->site);
    }
  }
  if (ending && ending->instruction) {
    return query::CodePlace{.kernel = session.placement().kernels_on(tile)[0],
                            .instruction = *ending->instruction};
  }
  return std::nullopt;
}

void request_lines_around(size_t kernel, size_t file, uint64_t line,
                          std::vector<Request>& requests) {
  const Request source = Request("source").with("kernel", kernel).with("file", file);
  const uint64_t first = line - std::min(line, rows_in_sight);
  for (uint64_t page = first / protocol::text_page_size;
       page <= (line + rows_in_sight) / protocol::text_page_size; ++page) {
    requests.push_back(source.with("page", page));
  }
}

}  // namespace

std::optional<query::CodePlace> find_opening(query::Session& session) {
  if (!session.placement().has_grid()) {
    return start_of_kernel(session, 0);
  }
  const query::TileId tile = query::first_tile(session);
  const std::vector<size_t>& kernels = session.placement().kernels_on(tile);
  if (kernels.empty()) {
    return std::nullopt;
  }
  const std::optional<query::CodePlace> running = find_running_code(session, tile);
  return running ? running : start_of_kernel(session, kernels[0]);
}

std::vector<Request> request_opening(query::Session& session) {
  const std::optional<query::CodePlace> place = find_opening(session);
  if (!place) {
    return {};
  }
  const auto [kernel, instruction] = *place;
  query::KernelCode& code = session.kernels()[kernel];
  query::CodeIndex& index = code.index();
  std::vector<Request> requests =
      protocol::request_code(session, kernel,
                             {.begin = instruction - std::min<uint64_t>(instruction, rows_in_sight),
                              .end = instruction + rows_in_sight});
  requests.push_back(Request("kernel").with("kernel", kernel));
  const Request ids = Request("function_ids").with("kernel", kernel);
  requests.push_back(code.find_summary() == nullptr
                         ? ids
                         : ids.with("page", instruction / protocol::code_page_size));
  bool has_source = false;
  if (instruction < index.instruction_count()) {
    const auto shown = index.instruction(instruction);
    for (const debuginfo::Frame& frame : shown->chain.frames) {
      if (const std::optional<size_t> file = index.find_file(frame.file)) {
        request_lines_around(kernel, *file, frame.line, requests);
        has_source = true;
      }
    }
  }
  if (!has_source && !index.files().empty()) {
    request_lines_around(kernel, index.main_file(), 0, requests);
  }
  return requests;
}

}  // namespace limn::view
