#pragma once

#include <deque>
#include <map>
#include <unordered_map>
#include <vector>

#include "symbolize/index/encoder.h"
#include "symbolize/index/survey.h"

namespace limn::symbolize::index {

// Gives the strings, files and functions of an index their numbers, and stores each once. Number 0
// is the empty or the unknown one. What it is given outlives it.
class Tables {
 public:
  Tables();

  uint32_t offset_of(std::string_view text);
  uint32_t offset_of_copy(const std::string& text);
  uint32_t number_of(const dwarf::SourceFile& file);

  // Returns the number of the call's function, together with its definition.
  uint32_t number_of(const SurveyedCall& call);

  // Call this once all functions have their numbers, and before `strings()`.
  Encoder encode_functions(const FunctionNames& names);

  const Encoder& files() const { return files_; }
  const Encoder& strings() const { return strings_; }

 private:
  struct Function {
    bool operator==(const Function&) const = default;

    const FunctionName* name = nullptr;
    uint32_t file = 0;
    uint32_t line = 0;
  };

  struct FunctionHash {
    size_t operator()(const Function& function) const {
      return std::hash<const void*>()(function.name) + function.line;
    }
  };

  Encoder strings_;
  std::unordered_map<std::string_view, uint32_t> string_offsets_;
  std::deque<std::string> copies_;

  Encoder files_;
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> file_numbers_;  // By their strings.
  // Reading a path for each row would set the pace, so it is known again by its place in memory.
  std::unordered_map<const char*, std::pair<dwarf::SourceFile, uint32_t>> known_files_;

  std::vector<Function> functions_;
  std::unordered_map<Function, uint32_t, FunctionHash> function_numbers_;
};

}  // namespace limn::symbolize::index
