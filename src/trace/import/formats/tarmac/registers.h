#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "trace/import/log_import.h"

namespace limn::trace {

// What an `R` line says. Of a register wider than 128 bits, the low 128 are kept.
struct TarmacUpdate {
  // One word of the register.
  struct Piece {
    uint64_t value = 0;
    uint64_t given = 0;  // The bits that the line sets; it has dashes for the others.
    uint64_t known = 0;  // The given bits that the line has digits for.
  };

  std::string name;  // In lower case.
  std::string bank;  // It comes from a note such as `(USR)`.
  size_t digits = 0;
  std::array<Piece, 2> pieces;
};

// Parses what follows the `R`. Returns nothing if it has no value, as in `R TLBI ALLE3 0`.
std::optional<TarmacUpdate> parse_tarmac_update(std::string_view text);

// One CPU's registers. The log names a banked one by its bank, as `r13_svc` or `SP_EL1`, and says
// nothing when a change of mode makes another bank the one that instructions call `sp`.
class TarmacRegisters {
 public:
  // Call this before each instruction. It gives `record` the state of the registers that change
  // banks.
  void enter_mode(std::string_view mode, bool is_64_bit, Record& record, LogImport& log);

  void apply(const TarmacUpdate& update, Operand::Kind kind, Record& record, LogImport& log);

  // Most lines give one general register whole. After `apply` has taken such a line, whose text
  // follows the `R`, the next for that register needs only its value read.
  void remember_shortcut(std::string_view text);
  bool apply_quickly(std::string_view text, Record& record);

 private:
  struct Known {
    uint64_t value = 0;
    uint64_t bits = 0;
  };

  struct Shortcut {
    size_t digits = 0;
    Known* known = nullptr;
    Operand operand;
  };

  // Where an update goes.
  struct Target {
    Operand like;
    Record& record;
    LogImport& log;
  };

  std::string bank_in_mode(size_t number) const;
  static std::string banked_name(size_t number, const std::string& bank);
  static TarmacUpdate::Piece low_piece(const TarmacUpdate& update);
  uint8_t word_size() const { return is_64_bit_ ? sizeof(uint64_t) : sizeof(uint32_t); }
  void apply_whole(const std::string& name, const TarmacUpdate& update, Target& target);
  void apply_banked(size_t number, const TarmacUpdate& update, Target& target);
  void apply_vector(const std::string& name, const TarmacUpdate& update, Target& target);
  void apply_scalar_float(uint64_t number, const TarmacUpdate& update, Target& target);
  void share_float_bits(char letter, uint64_t number, Target& target);

  // Adds an operand for a word of the register `name`. `key` says where its bits are remembered.
  void set(const std::string& key, const std::string& name, TarmacUpdate::Piece piece,
           Target& target, size_t word = 0);

  static constexpr size_t first_banked = 8;
  static constexpr size_t banked_count = 7;

  std::string logged_mode_;
  std::string mode_;  // In lower case, without the security state.
  bool is_64_bit_ = false;
  bool uses_process_stack_ = false;
  bool are_banks_current_ = false;
  std::array<std::string, banked_count> banks_;  // The banks in use for r8 to r14.
  TextMap<Known> values_;
  TextMap<Shortcut> shortcuts_;       // The key is the log's name. They hold for one mode.
  std::optional<Shortcut> last_set_;  // It is empty unless the last update may have a shortcut.
};

}  // namespace limn::trace
