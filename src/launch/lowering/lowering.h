#pragma once

#include <set>
#include <unordered_map>

#include "launch/lowering/builder.h"
#include "launch/ttir/syntax.h"

namespace limn::engine {

class Lowering;

// How an op becomes steps. `lower` returns its results.
struct Rule {
  std::string_view name;
  size_t least_operands = 0;
  Values (*lower)(Lowering& lowering, const Op& op, const Values& operands) = nullptr;
};

// Each file of this folder has one of these lists. The rules of the first three treat each lane by
// itself, so they work on tensors of any shape.
std::vector<Rule> arithmetic_rules();
std::vector<Rule> cast_rules();
std::vector<Rule> libdevice_rules();
std::vector<Rule> shape_rules();
std::vector<Rule> reduction_rules();
std::vector<Rule> dot_rules();
std::vector<Rule> memory_rules();
std::vector<Rule> control_rules();
std::vector<Rule> debug_rules();

// Walks a module's ops, and knows what their names stand for. Calls are inlined.
class Lowering : public Builder {
 public:
  Lowering(Kernel& kernel, const Module& module, std::string path);

  // Lowers a function's body, and returns its results.
  Values call(const Op& function, const Values& arguments);
  const Op& function_called(std::string_view name) const;

  // Lowers a region, and returns the operands of the op that ends it. The arguments get their
  // names from the block, or else from `op`.
  Values lower_region(const Op& op, size_t index, const Values& arguments);

  // Returns whether a region can be lowered for many lanes at once, with `lower_lanes`.
  static bool is_by_lanes(const Region& region);

  // Does what `lower_region` does, with a tensor of the arguments' shape for each scalar.
  Values lower_lanes(const Op& op, const Values& arguments);

  bool is_tritons_own(const Op& op) const { return is_from_tritons_library(module_, op.location); }

  Type parse_type(std::string_view text) const;
  Type result_type(const Op& op) const;  // It is the last that the op names.
  Values make_results(const Op& op);     // They have the types that follow its arrow.
  int64_t number_attribute(const Op& op, std::string_view key) const;

 private:
  using Scope = std::unordered_map<std::string_view, Value>;

  struct Target {
    Label label = 0;
    Values arguments;
  };

  // Where a function's blocks begin, and where it returns to.
  struct Targets {
    std::map<std::string_view, Target> blocks;
    Target end;
  };

  void locate(const Op& op);
  Values operands_of(const Op& op);
  void bind(std::span<const BlockArgument> names, const Values& values);
  void warn_of_unknown_attributes(const Op& op);
  void lower_op(const Op& op);
  Values lower_block(const Block& block);
  void lower_terminator(const Op& op, const Values& operands, Targets& targets);
  Values lower_blocks(const Region& region);

  const Module& module_;
  std::string path_;
  Scope scope_;
  Shape lane_shape_;
  std::set<std::string_view> unknown_attributes_;
  size_t call_depth_ = 0;
  size_t call_count_ = 0;
};

}  // namespace limn::engine
