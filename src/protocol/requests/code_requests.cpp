// A kernel's instructions, sources and names, and how often its code has run.

#include <fmt/format.h>

#include <algorithm>

#include "base/host/text.h"
#include "protocol/handler.h"
#include "protocol/json/step_json.h"
#include "query/code/counts.h"
#include "query/code/names.h"

namespace limn::protocol {
namespace {

using query::CodeIndex;
using query::KernelCode;
using query::RowTable;
using RowKind = debuginfo::ListingRow::Kind;

constexpr size_t longest_line = 1000;
constexpr size_t most_narrowed_names = 2000;

// A page of text comes with some lines before it, from which colouring can tell that a comment is
// open.
constexpr uint32_t context_lines = 60;

constexpr std::array<std::pair<std::string_view, RowTable::Layout>, 2> layouts = {
    {{"plain", RowTable::Layout::plain}, {"interleaved", RowTable::Layout::interleaved}}};

KernelCode& code_of(query::Session& session, const Request& request) {
  return session.kernels()[request.kernel(session)];
}

const CodeIndex::File& file_of(KernelCode& code, const Request& request) {
  return code.index().files()[request.index("file", code.index().files().size())];
}

std::string shown_text(std::string_view line) {
  std::string text;
  append_printable_lines(text, line.substr(0, longest_line));
  return text + (line.size() > longest_line ? "…" : "");
}

void write_entry(JsonWriter& json, std::string_view name, std::string_view role,
                 std::optional<query::InstructionId> instruction) {
  json.begin_object().key("name").string(name).key("role").string(role);
  if (instruction) {
    json.key("instruction").number(*instruction);
  }
  json.end_object();
}

void write_entries(JsonWriter& json, KernelCode& code) {
  json.key("entries").begin_array();
  for (const debuginfo::Task& task : code.kernel().tasks) {
    const std::string role = fmt::format("task {}, {}", task.id, name_of(task.status));
    write_entry(json, task.name, role, code.index().find(task.entry));
  }
  for (const debuginfo::Handler& handler : code.kernel().handlers) {
    write_entry(json, handler.name, "handler", code.index().find(handler.entry));
  }
  json.end_array();
}

// With each page's first instruction, a client can find any instruction's row.
void write_layout(JsonWriter& json, const RowTable& rows, RowTable::Layout layout) {
  json.begin_object().key("rows").number(rows.size(layout)).key("pages").begin_array();
  for (size_t row = 0; row < rows.size(layout); row += code_page_size) {
    json.number(rows.at(layout, row).instruction);
  }
  json.end_array().end_object();
}

void answer_kernel(query::Session& session, const Request& request, Reply& reply) {
  JsonWriter& json = reply.json();
  KernelCode& code = code_of(session, request);
  const CodeIndex& index = code.index();
  json.key("id").number(request.kernel(session)).key("arch").string(code.kernel().arch);
  json.key("parameters").begin_array();
  for (const auto& [name, value] : code.kernel().parameters.value_or(debuginfo::Parameters())) {
    json.string(fmt::format("{}={}", name, value));
  }
  json.end_array().key("files").begin_array();
  for (const CodeIndex::File& file : index.files()) {
    json.string(file.path);
  }
  json.end_array().key("main_file").number(index.main_file()).key("passes").begin_array();
  for (const debuginfo::IrPass& pass : code.ir_passes()) {
    json.begin_object().key("name").string(pass.name).key("file").string(pass.file).end_object();
  }
  write_entries(json.end_array(), code);
  const rundir::Directory* directory = session.find_directory();
  const bool is_imported = directory != nullptr && directory->manifest().is_imported;
  json.key("is_from_log").boolean(is_imported && code.setting().elf.empty());
  json.key("instruction_count").number(index.instruction_count());
  json.key("function_count").number(index.outline().size());
  for (const auto& [name, layout] : layouts) {
    write_layout(json.key(name), index.rows(), layout);
  }
  reply.link(Request("symbols", request.parameters()));
  reply.link(Request("functions", request.parameters()).with("page", 0));
  reply.link(Request("names", request.parameters()), Link::Kind::extra);
}

void write_source_row(JsonWriter& json, KernelCode& code, const debuginfo::Chain& chain,
                      size_t index) {
  const debuginfo::Frame& frame = chain.frames[index];
  const size_t depth = chain.inline_stack().size() - index;
  symbolize::write_frame_members(json.key("kind").string("source").key("depth").number(depth),
                                 frame);
  const auto text = debuginfo::find_line(code.source(frame.file).lines, frame.line);
  json.key("line_text").string(shown_text(trimmed(text.value_or(""))));
}

void write_code_row(JsonWriter& json, KernelCode& code, const RowTable::Row& row) {
  const auto instruction = code.index().instruction(row.instruction);
  json.begin_object().key("instruction").number(row.instruction);
  switch (row.kind) {
    case RowKind::function:
      json.key("kind").string("function");
      json.key("name").string(code.index().heading_of(row.instruction).label());
      json.key("role").string(code.index().heading_of(row.instruction).role);
      break;
    case RowKind::block:
      json.key("kind").string("block").key("name").string(instruction->block.value_or(""));
      break;
    case RowKind::source:
      write_source_row(json, code, instruction->chain, row.frame);
      break;
    case RowKind::instruction:
      json.key("kind").string("instruction").key("addr");
      json.hex(instruction->place.address + code.setting().load_offset,
               debuginfo::least_address_digits);
      json.key("asm").string(shown_text(instruction->assembly));
      json.key("block").string(instruction->block.value_or(""));
      if (instruction->task_id) {
        json.key("task_id").raw(fmt::to_string(*instruction->task_id));
      }
      write_source_frames(json, instruction->chain.frames);
  }
  json.end_object();
}

void answer_code(query::Session& session, const Request& request, Reply& reply) {
  KernelCode& code = code_of(session, request);
  const RowTable& rows = code.index().rows();
  const RowTable::Layout layout = request.choice("layout", {layouts[0], layouts[1]});
  const Range page = request.page(rows.size(layout), code_page_size);
  JsonWriter& json = reply.json().key("rows").begin_array();
  for (size_t row = page.begin; row < page.end; ++row) {
    write_code_row(json, code, rows.at(layout, row));
  }
  json.end_array();
}

// Returns the first line after `line` that has text or code; 0 if there is none.
uint64_t next_known_line(const query::SourceText& text, const CodeIndex::File& file,
                         uint64_t line) {
  const auto in_text =
      std::ranges::upper_bound(text.lines, line, {}, &debuginfo::SourceLine::number);
  const auto in_code = file.lines.upper_bound(line);
  if (in_text == text.lines.end()) {
    return in_code != file.lines.end() ? in_code->first : 0;
  }
  return in_code != file.lines.end() ? std::min(in_text->number, in_code->first) : in_text->number;
}

// Lines count from 1, and pages from 0.
void write_text_page(const Request& request, const query::SourceText& text,
                     const CodeIndex::File& file, Reply& reply) {
  JsonWriter& json = reply.json();
  const uint32_t count = std::max(text.lines.empty() ? 0 : text.lines.back().number,
                                  file.lines.empty() ? 0 : file.lines.rbegin()->first);
  const Range page = request.page(count, text_page_size);
  const uint64_t context = std::min<uint64_t>(page.begin, context_lines);
  reply.write_error("doubt", text.doubt);
  json.key("line_count").number(count).key("context").number(context).key("lines").begin_array();
  for (uint64_t number = page.begin - context + 1; number <= page.end; ++number) {
    const auto line = debuginfo::find_line(text.lines, number);
    line ? json.string(shown_text(*line)) : json.null();
  }
  json.end_array().key("code").begin_object();
  for (auto line = file.lines.upper_bound(page.begin);
       line != file.lines.end() && line->first <= page.end; ++line) {
    write_numbers(json.key(fmt::to_string(line->first)), line->second);
  }
  json.end_object();
  if (const uint64_t next = next_known_line(text, file, page.end); next != 0) {
    reply.link(request.with("page", (next - 1) / text_page_size), Link::Kind::extra);
  }
}

void answer_source(query::Session& session, const Request& request, Reply& reply) {
  KernelCode& code = code_of(session, request);
  const CodeIndex::File& file = file_of(code, request);
  write_text_page(request, code.source(file.path), file, reply);
}

void answer_ir(query::Session& session, const Request& request, Reply& reply) {
  KernelCode& code = code_of(session, request);
  const debuginfo::IrPass& pass = code.ir_passes()[request.index("pass", code.ir_passes().size())];
  write_text_page(request, code.ir_text(pass), {}, reply);
}

void answer_functions(query::Session& session, const Request& request, Reply& reply) {
  const std::span functions = code_of(session, request).index().outline();
  const Range page = request.page(functions.size(), function_page_size);
  JsonWriter& json = reply.json().key("rows").begin_array();
  for (const query::FunctionEntry& function : functions.subspan(page.begin, page.size())) {
    write_entry(json, function.label(), function.role, function.instruction);
  }
  json.end_array();
  if (page.end < functions.size()) {
    reply.link(request.with("page", request.number("page") + 1), Link::Kind::extra);
  }
}

// Where there are too many names, the shortest are kept, since they are the closest to what was
// asked for.
void answer_names(query::Session& session, const Request& request, Reply& reply) {
  const std::string part = request.text_or_empty("part");
  std::vector<query::Name> names = query::list_names(session, request.kernel(session), part);
  JsonWriter& json = reply.json().key("count").number(names.size());
  if (request.has("part") && names.size() > most_narrowed_names) {
    if (!part.empty()) {
      std::ranges::sort(names, {}, [](const query::Name& each) {
        return std::tuple(each.name.size(), std::string_view(each.name), each.target);
      });
    }
    names.resize(most_narrowed_names);
  }
  json.key("names").begin_array();
  for (const query::Name& name : names) {
    json.begin_object().key("kind").string(name.kind).key("name").string(name.name);
    json.key("detail").string(name.detail).key("target").number(name.target).end_object();
  }
  json.end_array();
}

void write_counts(JsonWriter& json, const query::Counts& counts, Range wanted) {
  uint64_t most = 0;
  json.key("counts").begin_object();
  for (const auto& [place, count] : counts) {
    most = std::max(most, count);
    if (wanted.contains(place)) {
      json.key(fmt::to_string(place)).number(count);
    }
  }
  json.end_object().key("most").number(most);
}

void answer_counts(query::Session& session, const Request& request, Reply& reply) {
  const size_t count = code_of(session, request).index().instruction_count();
  write_counts(
      reply.json(),
      query::count_instructions(session, request.traced_tile(session), request.kernel(session)),
      request.page(count, code_page_size));
}

void answer_line_counts(query::Session& session, const Request& request, Reply& reply) {
  const std::string_view path = file_of(code_of(session, request), request).path;
  const Range page = request.page(UINT32_MAX, text_page_size);
  write_counts(
      reply.json(),
      query::count_lines(session, request.traced_tile(session), request.kernel(session), path),
      {.begin = page.begin + 1, .end = page.end + 1});
}

}  // namespace

std::vector<Request> request_code(query::Session& session, size_t kernel, Range instructions) {
  std::vector<Request> pages;
  for (const auto& [name, layout] : layouts) {
    const RowTable& rows = session.kernels()[kernel].index().rows();
    const size_t end = rows.first_row_of(layout, instructions.end);
    for (size_t page = rows.first_row_of(layout, instructions.begin) / code_page_size;
         page * code_page_size < end; ++page) {
      pages.push_back(
          Request("code").with("kernel", kernel).with("layout", name).with("page", page));
    }
  }
  return pages;
}

std::vector<Handler> code_handlers() {
  return {{"kernel", {"kernel"}, answer_kernel},
          {"code", {"kernel", "layout", "page"}, answer_code},
          {"source", {"kernel", "file", "page"}, answer_source},
          {"ir", {"kernel", "pass", "page"}, answer_ir},
          {"functions", {"kernel", "page"}, answer_functions},
          {"names", {"kernel", "part"}, answer_names},
          {"counts", {"kernel", "tile", "page"}, answer_counts},
          {"line_counts", {"kernel", "tile", "file", "page"}, answer_line_counts}};
}

}  // namespace limn::protocol
