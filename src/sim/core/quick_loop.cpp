#include "sim/core/quick_loop.h"

#include "sim/core/quick_step.h"

namespace limn::sim {
namespace {

// An optimised build turns each op's call of the next into a jump. Any other has a frame for each.
constexpr uint32_t most_ops_at_once = 1024;

// Only a release is worth the time that it takes to compile the pairs.
#ifdef NDEBUG
constexpr bool has_pairs = true;
#else
constexpr bool has_pairs = false;
#endif

struct Context : QuickContext {
  using QuickContext::QuickContext;

  // Where the ops have stopped, and how many more they could have run.
  const QuickOp* stop = nullptr;
  uint64_t left = 0;
};

// A handler ends by calling the next op's. So each has a jump of its own, which the host predicts
// better than the one jump of a `switch`.
template <bool checks, bool records>
struct Handlers {
  using Handler = void (*)(const QuickOp* op, uint64_t* values, uint64_t left, Context& context,
                           Shadow* shadows, StepLog::Entry* entry);

  template <Quick... kinds>
  static void handle(const QuickOp* op, uint64_t* values, uint64_t left, Context& context,
                     Shadow* shadows, StepLog::Entry* entry) {
    QuickStep<checks, records> step(op, values, shadows, entry, context);
    if (((step.template run<kinds>() && --left != 0) && ...)) [[likely]] {
      of(step.op())(step.op(), values, left, context, shadows, step.entry());
    } else {
      context.stop = step.op();
      context.left = left;
    }
  }

  // Recording takes so much longer than the jumps that it has no pairs.
  template <size_t number>
  static constexpr Handler handler_numbered() {
    constexpr size_t pair = number - quick_kind_count;
    if constexpr (number < quick_kind_count) {
      return handle<static_cast<Quick>(number)>;
    } else if constexpr (has_pairs && !records) {
      return handle<paired_kinds[pair / paired_kinds.size()],
                    paired_kinds[pair % paired_kinds.size()]>;
    } else {
      return handle<paired_kinds[pair / paired_kinds.size()]>;
    }
  }

  template <size_t... numbers>
  static constexpr auto make_table(std::index_sequence<numbers...> /*all*/) {
    return std::array{handler_numbered<numbers>()...};
  }

  static Handler of(const QuickOp* op) {
    static constexpr auto table = make_table(std::make_index_sequence<quick_handler_count>());
    return table[op->handler];
  }
};

template <bool checks, bool records>
void run_ops(Tile& tile, uint32_t count) {
  Context context(tile);
  Shadow* const shadows = checks ? tile.shadows->registers.data() : nullptr;
  while (context.left == 0 && count != 0) {
    const uint32_t most = std::min(count, most_ops_at_once);
    const QuickOp* const op = context.first + tile.op;
    StepLog::Entry* const entry = records ? &tile.log->entries[tile.log->count] : nullptr;
    Handlers<checks, records>::of(op)(op, tile.registers->values.data(), most, context, shadows,
                                      entry);
    const uint32_t done = most - context.left;
    count -= done;
    tile.steps += done;
    tile.op = context.stop - context.first;
    if constexpr (records) {
      tile.log->count += done;
    }
  }
}

}  // namespace

void run_quickly(Tile& tile, uint32_t count) {
  if (tile.shadows != nullptr) {
    (tile.log != nullptr ? run_ops<true, true> : run_ops<true, false>)(tile, count);
  } else {
    (tile.log != nullptr ? run_ops<false, true> : run_ops<false, false>)(tile, count);
  }
}

}  // namespace limn::sim
