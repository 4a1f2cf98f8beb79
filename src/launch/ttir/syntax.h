#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// Triton's IR as it is printed. Each op has a syntax of its own, and those change from one version
// to the next, but all are made of the same few kinds of part. So the parser knows no op. It sorts
// each op's parts by kind, and lowering takes the ones that it needs.
namespace limn::engine {

struct Op;

struct BlockArgument {
  std::string_view name;
  std::string_view type;  // It is empty for a loop's variable.
  std::string_view location;
};

struct Block {
  std::string_view label;
  std::vector<BlockArgument> arguments;
  std::vector<Op> ops;
};

using Region = std::vector<Block>;

struct Op {
  // A keyword, or a branch's target, with how many operands come before it.
  struct Word {
    std::string_view text;
    size_t operands_before = 0;
  };

  std::string_view name;
  uint32_t line = 0;
  std::vector<std::string> results;
  std::vector<std::string_view> operands;
  std::vector<BlockArgument> bindings;  // The values that it names for its first region.
  std::vector<Word> words;
  std::vector<Word> targets;
  std::vector<std::string> strings;
  std::map<std::string_view, std::string_view> attributes;
  std::vector<std::string_view> types;
  size_t first_result_type = 0;  // It follows the last arrow.
  std::string_view symbol;
  std::string_view literal;
  std::string_view location;
  std::vector<Region> regions;

  std::string_view attribute(std::string_view key) const;  // Empty if it has none.
  bool has_word(std::string_view text) const;
};

// It refers to the text that it was parsed from.
struct Module {
  std::vector<Op> functions;
  std::map<std::string_view, std::string_view> location_aliases;
};

// Throws `Error`, which names `path` and the line.
Module parse_module(std::string_view text, const std::string& path);

// Returns what a quoted string stands for.
std::string unquoted(std::string_view text);

// Returns the size of the token that `text` starts with, which is not blank. A word takes the
// brackets that follow it at once along, as in `tensor<4xf32>`.
size_t token_size(std::string_view text);

}  // namespace limn::engine
