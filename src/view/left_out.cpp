#include "view/left_out.h"

#include <fmt/format.h>

#include "protocol/handler.h"

namespace limn::view {
namespace {

using protocol::Request;
using Layout = query::RowTable::Layout;

// Returns how many instructions have their rows in the pages that the pack has of a listing.
uint64_t count_listed(query::CodeIndex& index, Layout layout, const Request& listing,
                      const AnswerPack& pack) {
  const query::RowTable& rows = index.rows();
  const auto first_at = [&](size_t row) {
    return row < rows.size(layout) ? rows.at(layout, row).instruction : index.instruction_count();
  };
  uint64_t count = 0;
  for (size_t row = 0; row < rows.size(layout); row += protocol::code_page_size) {
    if (pack.has(listing.with("page", row / protocol::code_page_size))) {
      count += first_at(row + protocol::code_page_size) - first_at(row);
    }
  }
  return count;
}

}  // namespace

void Tallies::add(const std::string& what, uint64_t all, uint64_t kept) {
  tallies_[what].all += all;
  tallies_[what].kept += kept;
}

void Tallies::add_kernel(query::KernelCode& code, size_t kernel, const AnswerPack& pack) {
  const auto about = [&](const char* name) { return Request(name).with("kernel", kernel); };
  query::CodeIndex& index = code.index();
  const uint64_t count = index.instruction_count();
  const uint64_t plain =
      count_listed(index, Layout::plain, about("code").with("layout", "plain"), pack);
  const uint64_t interleaved =
      count_listed(index, Layout::interleaved, about("code").with("layout", "interleaved"), pack);
  add("instructions", count, plain);
  // The two layouts' pages end at different instructions, which matters only if one is whole.
  add("instructions, where they are interleaved with the source", count,
      plain == count ? interleaved : count);

  for (size_t file = 0; file < index.files().size(); ++file) {
    const Request source = about("source").with("file", file);
    const bool has_some = pack.has_page_of(source);
    add("source files", 1, has_some ? 1 : 0);
    add("source files, in part", 1, has_some && !pack.has_fully(source.with("page", 0)) ? 0 : 1);
  }

  uint64_t functions = 0;
  const uint64_t all_functions = index.outline().size();
  for (size_t page = 0;
       functions < all_functions && pack.has(about("functions").with("page", page)); ++page) {
    functions = std::min(all_functions, functions + protocol::function_page_size);
  }
  add("functions' names in the list", all_functions, functions);
  add("kernels' names for searching", 1, pack.has(about("names")) ? 1 : 0);
}

void Tallies::add_shared(query::Session& session, const AnswerPack& pack) {
  add("tiles", session.placement().tiles.size(), pack.count_of("tile"));
  for (size_t kernel = 0; kernel < session.kernels().size(); ++kernel) {
    add_kernel(session.kernels()[kernel], kernel, pack);
  }
}

std::vector<std::string> Tallies::notes() const {
  std::vector<std::string> notes;
  for (const auto& [what, tally] : tallies_) {
    if (tally.kept < tally.all) {
      notes.push_back(fmt::format("{} of {} {}", tally.all - tally.kept, tally.all, what));
    }
  }
  return notes;
}

}  // namespace limn::view
