#include "symbolize/index/tables.h"

#include "base/host/parallel.h"

namespace limn::symbolize::index {
namespace {

// Readers demangle with LLVM or with the C++ runtime, and use the scoped name only where that
// fails.
bool needs_scoped_name(const FunctionName& function, Arena& arena) {
  return std::ranges::any_of(std::array{demangle_with_llvm, demangle_with_runtime},
                             [&](Demangler each) {
                               ScratchText text(arena);
                               return !demangle(function.linkage_name(), each, text);
                             });
}

}  // namespace

Tables::Tables() {
  offset_of("");
  number_of(dwarf::SourceFile());
  number_of(SurveyedCall());
}

uint32_t Tables::offset_of(std::string_view text) {
  const auto [found, is_new] = string_offsets_.try_emplace(text, strings_.size());
  if (is_new) {
    strings_.add_text(text);
  }
  return found->second;
}

uint32_t Tables::offset_of_copy(const std::string& text) {
  return offset_of(string_offsets_.contains(text) ? text : copies_.emplace_back(text));
}

uint32_t Tables::number_of(const dwarf::SourceFile& file) {
  const auto [known, is_new] = known_files_.try_emplace(file.path.data());
  auto& [last, number] = known->second;
  if (is_new || last.path.size() != file.path.size() ||
      last.relative_path.size() != file.relative_path.size()) {
    const std::pair strings = {offset_of(file.path), offset_of(file.relative_path)};
    const auto [found, is_added] = file_numbers_.try_emplace(strings, file_numbers_.size());
    if (is_added) {
      files_.add_fixed(strings.first, sizeof(uint32_t));
      files_.add_fixed(strings.second, sizeof(uint32_t));
    }
    last = file;
    number = found->second;
  }
  return number;
}

uint32_t Tables::number_of(const SurveyedCall& call) {
  const Function function =
      call.function != nullptr
          ? Function{call.function, number_of(call.defining_file), call.defining_line}
          : Function();
  const auto [found, is_new] = function_numbers_.try_emplace(function, functions_.size());
  if (is_new) {
    functions_.push_back(function);
  }
  return found->second;
}

Encoder Tables::encode_functions(const FunctionNames& names) {
  constexpr size_t batch_size = 256;
  Arena arena;
  std::vector<std::string_view> scoped(functions_.size());
  run_in_parallel((functions_.size() / batch_size) + 1, [&](size_t batch, size_t /*worker*/) {
    const size_t end = std::min(functions_.size(), (batch + 1) * batch_size);
    for (size_t index = batch * batch_size; index < end; ++index) {
      const FunctionName* name = functions_[index].name;
      if (name != nullptr && needs_scoped_name(*name, arena)) {
        scoped[index] = names.scoped(*name);
      }
    }
  });
  Encoder encoded;
  for (size_t index = 0; index < functions_.size(); ++index) {
    const auto [name, file, line] = functions_[index];
    for (const uint32_t number : {offset_of(name != nullptr ? name->name() : ""),
                                  offset_of(name != nullptr ? name->linkage_name() : ""),
                                  offset_of(scoped[index]), file, line}) {
      encoded.add_fixed(number, sizeof number);
    }
  }
  return encoded;
}

}  // namespace limn::symbolize::index
