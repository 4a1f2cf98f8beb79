#include "shared/outline_builder.h"

namespace limn::summary {

void OutlineBuilder::add(Op op, int64_t number, std::string_view word) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string& text = outline_.text;
  text += static_cast<char>(op);
  if (number != 0) {
    text += std::to_string(number);
  }
  if (!word.empty()) {
    text += '\'';
    for (const char character : word) {
      const auto byte = static_cast<uint8_t>(character);
      if (byte < ' ' || byte > '~' || byte == '\'' || byte == '%') {
        text.append({'%', digits[byte >> 4], digits[byte & 15]});
      } else {
        text += character;
      }
    }
    text += '\'';
  }
  if (next_line_ != line_) {
    line_ = next_line_;
    text.append("@").append(std::to_string(line_));
  }
}

OutlineBuilder::Node OutlineBuilder::open(Op op, int64_t number, std::string_view word) {
  add(op, number, word);
  outline_.text += '(';
  ++depth_;
  return Node(*this);
}

void OutlineBuilder::close() {
  --depth_;
  if (outline_.text.back() == '(') {
    outline_.text.pop_back();
  } else {
    outline_.text += ')';
  }
}

int64_t OutlineBuilder::slot_of(Handle variable) {
  const auto [found, is_new] = slots_.try_emplace(variable, outline_.variables.size());
  if (is_new) {
    outline_.variables.push_back(unit_.find_variable(variable));
  }
  return found->second;
}

int64_t OutlineBuilder::add_slot(Index variable) {
  outline_.variables.push_back(variable);
  return static_cast<int64_t>(outline_.variables.size() - 1);
}

int64_t OutlineBuilder::label_of(Handle label) {
  const auto [found, is_new] = labels_.try_emplace(label, label_count_);
  label_count_ += is_new ? 1 : 0;
  return found->second;
}

int64_t OutlineBuilder::number_of_callee(Index function) {
  const auto [found, is_new] = callees_.try_emplace(function, outline_.functions.size());
  if (is_new) {
    outline_.functions.push_back(function);
  }
  return found->second;
}

int64_t OutlineBuilder::number_of_part(Handle node) const {
  const Index index = unit_.find_part(node);
  return index != none ? int64_t{index} + 1 : 0;
}

void OutlineBuilder::load_slot(int64_t slot, int64_t kind) {
  const Node load = open(Op::load, kind);
  add(Op::variable, slot);
}

void OutlineBuilder::assign_slot(int64_t slot, const Writer& value) {
  add(Op::declare, slot);
  const Node assignment = open(Op::assign);
  add(Op::variable, slot);
  value();
}

void OutlineBuilder::may_jump_to(int64_t label) {
  const Node choice = open(Op::choice);
  add(Op::varying);
  add(Op::jump, label);
  add(Op::block);
}

void OutlineBuilder::count(const Writer& first, const Writer& last,
                           const std::function<void(int64_t)>& body) {
  const int64_t counter = add_temporary();
  const int64_t limit = add_temporary();
  const Node block = open(Op::block);
  assign_slot(counter, first);
  assign_slot(limit, last);
  const Node loop = open(Op::loop);
  {
    const Node condition = open(Op::at_most);
    load_slot(counter);
    load_slot(limit);
  }
  body(counter);
  const Node step = open(Op::assign);
  add(Op::variable, counter);
  const Node sum = open(Op::add);
  load_slot(counter);
  add(Op::integer, 1);
}

void OutlineBuilder::add_element(int64_t pointer, int64_t index, int64_t size) {
  const Node element = open(Op::element);
  {
    const Node target = open(Op::target);
    load_slot(pointer, loaded::pointer);
  }
  load_slot(index);
  add(Op::integer, size);
}

void OutlineBuilder::move_bytes(const std::optional<Bytes>& to, const std::optional<Bytes>& from,
                                const Writer& size) {
  const Node block = open(Op::block);
  const int64_t bytes = add_temporary();
  assign_slot(bytes, size);
  const auto go_through = [&](const Bytes& memory, Op access) {
    const int64_t pointer = add_temporary();
    assign_slot(pointer, memory.address);
    const auto last = [&] {
      const Node difference = open(Op::subtract);
      {
        const Node quotient = open(Op::divide);
        load_slot(bytes);
        add(Op::integer, memory.element_size);
      }
      add(Op::integer, 1);
    };
    count([&] { add(Op::integer); }, last,
          [&](int64_t index) {
            const Node node = open(access, access == Op::load ? loaded::other : 0);
            add_element(pointer, index, memory.element_size);
            if (access == Op::assign) {
              add(Op::varying);
            }
          });
    return pointer;
  };
  if (from) {
    go_through(*from, Op::load);
  }
  if (to) {
    load_slot(go_through(*to, Op::assign), loaded::pointer);
  }
}

}  // namespace limn::summary
