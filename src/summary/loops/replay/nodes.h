#pragma once

#include <set>
#include <unordered_map>

#include "base/host/contains.h"
#include "summary/program.h"
#include "summary/records/outline_format.h"

namespace limn::summary::loops {

constexpr int64_t highest_rank = 15;

struct Node {
  Op op = Op::block;
  int64_t number = 0;
  std::string_view word;
  uint32_t line = 0;
  bool has_label = false;    // It or one of its parts is a label.
  bool has_loop = false;     // It or one of its parts is a loop of the source, or a directive.
  bool has_effects = false;  // It or one of its parts assigns, calls or is unknown.
  std::vector<Node> parts;
};

struct ParsedOutline {
  Node function;
  std::set<int64_t> labels_jumped_back_to;
  size_t node_count = 0;

  const std::vector<Node>& parameters() const { return function.parts[0].parts; }
  const Node& body() const { return function.parts[1]; }
  const std::vector<Node>& slot_names() const { return function.parts[2].parts; }
};

// Parses each function's outline when it is first asked for. The program outlives it.
class Outlines {
 public:
  explicit Outlines(const Program& program) : program_(program) {}

  const Program& program() const { return program_; }

  // Returns null if the function has none, or a damaged one.
  const ParsedOutline* of(Index function);

  // Returns the variables with static storage, and the hosts', that a call of it may write.
  struct Writes {
    std::set<Index> variables;
    bool reaches_unknown_code = false;
  };
  const Writes& writes_of(Index function);

 private:
  const Program& program_;
  std::set<std::string, std::less<>> words_;
  std::unordered_map<Index, std::optional<ParsedOutline>> parsed_;
  std::unordered_map<Index, Writes> own_writes_;
  std::unordered_map<Index, Writes> writes_;
};

}  // namespace limn::summary::loops
