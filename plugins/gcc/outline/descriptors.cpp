// The outliner's part for the descriptors in which gfortran keeps an array's address and bounds.

#include "gcc/outline/array_shape.h"
#include "gcc/outline/outliner.h"

namespace limn::summary::gcc {

bool Outliner::add_if_description(tree node) {
  tree whole = operand(node, 0);
  std::string name = "." + std::string(field_of(node));
  if (TREE_CODE(whole) == ARRAY_REF && field_of(operand(whole, 0)) == "dim" &&
      tree_fits_uhwi_p(operand(whole, 1))) {
    name += std::to_string(tree_to_uhwi(operand(whole, 1)));
    whole = operand(operand(whole, 0), 0);
  }
  if (!entities_.is_fortran() || !is_descriptor(TREE_TYPE(whole))) {
    return false;
  }
  const Node member = out_.open(Op::member, 0, name);
  add_place(whole);
  return true;
}

void Outliner::add_bound(const Writer& descriptor, const std::string& name) {
  const Node load = out_.open(Op::load);
  const Node member = out_.open(Op::member, 0, name);
  descriptor();
}

void Outliner::add_described_array(const Writer& descriptor, tree type) {
  const bool is_owned = TYPE_RESTRICT(TREE_TYPE(TYPE_FIELDS(type)));
  const auto rank = static_cast<int64_t>(shape_of(type).dimensions.size());
  const Node array = out_.open(is_owned ? Op::owned : Op::described, rank);
  descriptor();
}

// The address carries the shape along, since gfortran may keep it in a temporary.
bool Outliner::add_if_described_data(tree node) {
  if (!entities_.is_fortran() || field_of(node) != "data" ||
      !is_descriptor(TREE_TYPE(operand(node, 0)))) {
    return false;
  }
  const Node address = out_.open(Op::address);
  add_described_array([&] { add_place(operand(node, 0)); }, TREE_TYPE(operand(node, 0)));
  return true;
}

// A section that is passed as a plain array is copied there and back, unless it has no gaps. A
// callee's subscripts then do not say where in the whole it is.
void Outliner::add_packed(tree pointer) {
  const Node address = out_.open(Op::address, 1);
  add_described_array([&] { add_all(Op::target, {pointer}); }, TREE_TYPE(TREE_TYPE(pointer)));
}

void Outliner::add_each_described(const Writer& descriptor, tree type, Op access) {
  std::vector<int64_t> counters(shape_of(type).dimensions.size());
  const auto add_one = [&] {
    const Node element = out_.open(Op::element);
    add_described_array(descriptor, type);
    {
      const Node index = out_.open(Op::add);
      add_bound(descriptor, ".offset");
      for (size_t each = 0; each < counters.size(); ++each) {
        const Node product = out_.open(Op::multiply);
        {
          const Node subscript = out_.open(Op::widen);
          out_.load_slot(counters[each]);
        }
        add_bound(descriptor, ".stride" + std::to_string(each));
      }
    }
    add_size(element_type_of(type));
  };
  const std::function<void(size_t)> add_level = [&](size_t left) {
    if (left == 0) {
      add_access(add_one, void_type_node, access);
      return;
    }
    out_.count([&] { add_bound(descriptor, ".lbound" + std::to_string(left - 1)); },
               [&] { add_bound(descriptor, ".ubound" + std::to_string(left - 1)); },
               [&](int64_t counter) {
                 counters[left - 1] = counter;
                 add_level(left - 1);
               });
  };
  add_level(counters.size());
}

}  // namespace limn::summary::gcc
