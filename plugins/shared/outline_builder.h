#pragma once

#include <functional>
#include <optional>

#include "shared/unit_builder.h"
#include "summary/records/outline_format.h"

namespace limn::summary {

// An array of so few pointers has each one's initial value in the outline.
constexpr unsigned most_listed_pointers = 16;

// Writes an outline's nodes, each before its parts.
class OutlineBuilder {
 public:
  using Writer = std::function<void()>;

  // While it lives, new nodes are parts of the one that it stands for.
  class Node {
   public:
    explicit Node(OutlineBuilder& out) : out_(out) {}
    ~Node() { out_.close(); }
    Node(const Node&) = delete;
    Node& operator=(const Node&) = delete;

   private:
    OutlineBuilder& out_;
  };

  explicit OutlineBuilder(UnitBuilder& unit) : unit_(unit) {}

  [[nodiscard]] Node open(Op op, int64_t number = 0, std::string_view word = "");
  void add(Op op, int64_t number = 0, std::string_view word = "");

  // Returns whether a node that is opened now may have few further levels.
  bool is_too_deep() const { return depth_ > deepest_outline / 2; }

  // The next node is on this line, unless it is 0.
  void move_to(uint32_t line) { next_line_ = line != 0 ? line : next_line_; }

  // A handle that is no variable of the unit's gets a temporary.
  int64_t slot_of(Handle variable);
  int64_t add_slot(Index variable);
  int64_t add_temporary() { return add_slot(none); }
  int64_t label_of(Handle label);
  int64_t add_label() { return label_count_++; }

  // These give the numbers of a `call`, a `loop` and a `directive`.
  int64_t number_of_callee(Index function);
  int64_t number_of_part(Handle node) const;

  void load_slot(int64_t slot, int64_t kind = 0);
  void assign_slot(int64_t slot, const Writer& value);

  // Writes a `choice` that jumps to the label, or does not.
  void may_jump_to(int64_t label);

  // Writes a loop that the source does not have, whose counter goes from `first` to `last`.
  void count(const Writer& first, const Writer& last, const std::function<void(int64_t)>& body);

  // Memory that a function of the C library goes through.
  struct Bytes {
    Writer address;
    int64_t element_size = 1;
  };

  // Writes what `memcpy` does, or `memset` if there is no source, or only the reading.
  void move_bytes(const std::optional<Bytes>& to, const std::optional<Bytes>& from,
                  const Writer& size);

  Outline finish() && { return std::move(outline_); }

 private:
  void close();
  void add_element(int64_t pointer, int64_t index, int64_t size);

  UnitBuilder& unit_;
  Outline outline_;
  size_t depth_ = 0;
  uint32_t line_ = 0;
  uint32_t next_line_ = 0;
  std::unordered_map<Handle, int64_t> slots_;
  std::unordered_map<Handle, int64_t> labels_;
  std::unordered_map<Index, int64_t> callees_;
  int64_t label_count_ = 0;
};

// Where `break` and `continue` go.
struct LoopExits {
  int64_t end = 0;
  int64_t next = 0;
};

}  // namespace limn::summary
