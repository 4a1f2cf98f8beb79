#include "trace/import/formats/tarmac/registers.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/host/text.h"
#include "trace/import/log_words.h"
#include "trace/store/site.h"

namespace limn::trace {
namespace {

constexpr size_t frame_pointer = 11;
constexpr size_t stack_pointer = 13;
constexpr size_t link_register = 14;
constexpr size_t vector_digits = 32;
constexpr uint64_t arm_register_count = 32;
constexpr uint64_t control_spsel = 2;  // On M-profile, threads use the process stack.
constexpr size_t longest_bank = 16;

bool is_value_character(char each) {
  return is_hex_digit(each) || std::string_view("-xX_:").contains(each);
}

// A value may be split by spaces, colons or underscores, and be followed by flags such as `__C_`.
std::string take_digits(std::string_view& text) {
  std::string digits;
  for (auto word = first_word(text); !word.empty(); word = first_word(text)) {
    if (!std::ranges::all_of(word, is_value_character) ||
        (!digits.empty() && word.size() < digits_in_32_bits)) {
      break;
    }
    digits += take_word(text);
  }
  std::erase_if(digits, [](char each) { return each == '_' || each == ':'; });
  return digits;
}

std::string take_note(std::string_view& text) {
  const std::string_view word = first_word(text);
  if (!word.starts_with('(') || !word.ends_with(')')) {
    return "";
  }
  return lower_case(take_word(text).substr(1, word.size() - 2));
}

// `V0<127:64> 1234` becomes the digits of the whole register.
bool place_in_range(std::string_view range, std::string& digits) {
  const auto high = take_prefix(range, "<") ? take_decimal(range) : std::nullopt;
  const auto low = take_prefix(range, ":") ? take_decimal(range) : std::nullopt;
  if (!high || !low || *low > *high || *high >= 4 * vector_digits || *low % 4 != 0) {
    return false;
  }
  const size_t count = (*high + 1 - *low) / 4;
  digits.insert(0, count - std::min(count, digits.size()), '0');
  digits = digits.substr(digits.size() - count) + std::string(*low / 4, '-');
  digits.insert(0, vector_digits - digits.size(), '-');
  return true;
}

// Digits that are left out at the top are zeros, unless the first is a dash.
std::array<TarmacUpdate::Piece, 2> pieces_of(std::string_view digits) {
  const char padding = digits.starts_with('-') ? '-' : '0';
  std::array<TarmacUpdate::Piece, 2> pieces;
  for (size_t place = 0; place < vector_digits; ++place) {
    const char digit = place < digits.size() ? digits[digits.size() - 1 - place] : padding;
    TarmacUpdate::Piece& piece = pieces[place / digits_in_64_bits];
    const size_t shift = 4 * (place % digits_in_64_bits);
    piece.given |= digit != '-' ? uint64_t{0xf} << shift : 0;
    if (is_hex_digit(digit)) {
      piece.known |= uint64_t{0xf} << shift;
      piece.value |= uint64_t{hex_digit_value(digit)} << shift;
    }
  }
  return pieces;
}

std::string_view before_underscore(std::string_view text) {
  return text.substr(0, text.find('_'));
}

// `x5` is 'x' and 5.
struct Numbered {
  char letter = 0;
  uint64_t number = 0;
};

Numbered numbered(std::string_view name) {
  const auto number = name.empty() ? std::nullopt : decimal_value(name.substr(1));
  return number && *number < arm_register_count ? Numbered{name[0], *number} : Numbered();
}

// Returns AArch32's number for a register that has banks, and nothing for any other.
std::optional<size_t> banked_number(std::string_view base) {
  constexpr size_t first_fiq_register = 8;
  if (base == "sp" || base == "msp" || base == "psp" || base == "wsp") {
    return stack_pointer;
  }
  if (base == "lr") {
    return link_register;
  }
  if (base == "fp") {
    return frame_pointer;
  }
  const auto [letter, number] = numbered(base);
  const bool is_banked = letter == 'r' && number >= first_fiq_register && number <= link_register;
  return is_banked ? std::optional(number) : std::nullopt;
}

// Returns the bank that a mode uses for a register.
std::string bank_of(size_t number, std::string_view mode) {
  if (number == stack_pointer && (mode == "main" || mode == "process")) {
    return mode == "main" ? "msp" : "psp";
  }
  if (number == stack_pointer && (mode == "msp" || mode == "psp" || mode.starts_with("el"))) {
    return std::string(mode);
  }
  const bool has_own_link =
      mode == "svc" || mode == "irq" || mode == "abt" || mode == "und" || mode == "mon";
  const bool has_own = mode == "fiq" || (number >= stack_pointer && has_own_link) ||
                       (number == stack_pointer && mode == "hyp");
  return std::string(has_own ? mode : "usr");
}

// Some tracers give a register twice, under two names or in two parts.
void replace_operand(Record& record, const Operand& operand) {
  std::erase_if(record.operands, [&](const Operand& each) {
    return each.kind == operand.kind && each.name == operand.name;
  });
  record.operands.push_back(operand);
}

std::string key_of_word(std::string_view name, size_t word) {
  return fmt::format("{}.{}", name, word);
}

std::string plain_name(size_t number) {
  if (number == stack_pointer) {
    return "sp";
  }
  return number == link_register ? "lr" : fmt::format("r{}", number);
}

}  // namespace

std::optional<TarmacUpdate> parse_tarmac_update(std::string_view text) {
  const std::string_view word = take_word(text);
  const std::string_view name = word.substr(0, word.find('<'));
  TarmacUpdate update{.name = lower_case(name), .bank = take_note(text)};
  std::string digits = take_digits(text);
  if (update.bank.empty()) {
    update.bank = take_note(text);
  }
  const bool is_operation = name == "DC" || name == "IC" || name == "TLBI" || name == "AT";
  if (name.empty() || name.size() > max_log_register_name - 2 || digits.empty() || is_operation ||
      update.bank.size() > longest_bank) {
    return std::nullopt;
  }
  if (name != word && !place_in_range(word.substr(name.size()), digits)) {
    return std::nullopt;
  }
  update.digits = digits.size();
  update.pieces = pieces_of(digits);
  return update;
}

std::string TarmacRegisters::bank_in_mode(size_t number) const {
  if (number != stack_pointer) {
    return bank_of(number, mode_);
  }
  if (mode_.starts_with("el")) {  // `el1h` has its own stack pointer, and `el1t` uses EL0's.
    return mode_.ends_with('h') ? mode_.substr(0, mode_.size() - 1) : "el0";
  }
  if (mode_ == "thread" || mode_ == "thrd") {
    return uses_process_stack_ ? "psp" : "msp";
  }
  return mode_ == "handler" || mode_ == "hdlr" ? "msp" : bank_of(number, mode_);
}

std::string TarmacRegisters::banked_name(size_t number, const std::string& bank) {
  return bank == "msp" || bank == "psp" ? bank : fmt::format("{}_{}", plain_name(number), bank);
}

void TarmacRegisters::enter_mode(std::string_view mode, bool is_64_bit, Record& record,
                                 LogImport& log) {
  is_64_bit_ = is_64_bit;
  if (are_banks_current_ && mode == logged_mode_) {
    return;
  }
  are_banks_current_ = true;
  shortcuts_.clear();
  logged_mode_ = mode;
  mode_ = lower_case(before_underscore(mode).substr(0, longest_bank));
  for (size_t number = first_banked; number <= link_register; ++number) {
    const std::string bank = bank_in_mode(number);
    const std::string before = std::exchange(banks_[number - first_banked], bank);
    if (!before.empty() && before != bank && (!is_64_bit || number == stack_pointer)) {
      const Operand like{.kind = Operand::Kind::state, .size = word_size()};
      Target target{.like = like, .record = record, .log = log};
      set(banked_name(number, bank), plain_name(number), {}, target);
    }
  }
}

void TarmacRegisters::apply(const TarmacUpdate& update, Operand::Kind kind, Record& record,
                            LogImport& log) {
  Target target{
      .like = {.kind = kind, .size = size_of_digits(update.digits)}, .record = record, .log = log};
  const std::string_view base = before_underscore(update.name);
  const auto [letter, number] = numbered(update.name);
  const bool is_float = std::string_view("bhsd").contains(letter);
  last_set_.reset();
  if (update.name == "pc" || update.name == "r15") {
    return;
  }
  if (is_64_bit_ && (base == "fp" || base == "lr")) {
    target.like.size = sizeof(uint64_t);
    apply_whole(base == "fp" ? "x29" : "x30", update, target);
  } else if (const std::optional<size_t> banked = banked_number(base)) {
    apply_banked(*banked, update, target);
  } else if (letter == 'q' || letter == 'v' || letter == 'z') {
    apply_vector(fmt::format("{}{}", is_64_bit_ ? "v" : "q", number), update, target);
  } else if (is_float && is_64_bit_) {
    apply_scalar_float(number, update, target);
  } else if (letter == 'x' || letter == 'w' || letter == 'e') {
    target.like.size = sizeof(uint64_t);
    apply_whole(fmt::format("x{}", number), update, target);
  } else {
    target.like.is_float = is_float;
    // Fast Models put more status bits above the CPSR's 32.
    target.like.size = base == "cpsr" ? sizeof(uint32_t) : target.like.size;
    apply_whole(update.name, update, target);
  }
  if (!is_64_bit_ && (letter == 's' || letter == 'd' || letter == 'q')) {
    share_float_bits(letter, number, target);
  }
  if (base == "control") {
    uses_process_stack_ = (update.pieces[0].value & control_spsel) != 0;
    are_banks_current_ = false;
  }
  if (base == "control" || std::string_view("bhsdqvz").contains(letter) || !update.bank.empty()) {
    last_set_.reset();
  }
}

void TarmacRegisters::remember_shortcut(std::string_view text) {
  const std::string_view name = take_word(text);
  take_blanks(text);
  if (last_set_ && hex_value(text) && shortcuts_.size() < max_log_registers) {
    last_set_->digits = text.size();
    shortcuts_.insert_or_assign(std::string(name), *last_set_);
  }
}

bool TarmacRegisters::apply_quickly(std::string_view text, Record& record) {
  const auto found = shortcuts_.find(take_word(text));
  take_blanks(text);
  const auto value = found != shortcuts_.end() && text.size() == found->second.digits
                         ? hex_value(text)
                         : std::nullopt;
  if (!value || !are_banks_current_) {
    return false;
  }
  Operand operand = found->second.operand;
  operand.value = low_bytes(*value, operand.size);
  *found->second.known = {.value = *value, .bits = UINT64_MAX};
  replace_operand(record, operand);
  return true;
}

// A value that is all dashes was written, but the tracer did not have it.
TarmacUpdate::Piece TarmacRegisters::low_piece(const TarmacUpdate& update) {
  return update.pieces[0].given == 0 ? TarmacUpdate::Piece{.given = UINT64_MAX} : update.pieces[0];
}

void TarmacRegisters::apply_whole(const std::string& name, const TarmacUpdate& update,
                                  Target& target) {
  set(name, name, low_piece(update), target);
}

void TarmacRegisters::apply_banked(size_t number, const TarmacUpdate& update, Target& target) {
  const std::string_view base = before_underscore(update.name);
  std::string_view named = update.bank;
  if (base == "msp" || base == "psp") {
    named = base;
  } else if (base.size() < update.name.size()) {
    named = before_underscore(std::string_view(update.name).substr(base.size() + 1));
  }
  const std::string& in_use = banks_[number - first_banked];
  const std::string bank = named.empty() ? in_use : bank_of(number, named);
  const std::string key = banked_name(number, bank);
  // With no mode in the log, the bank that is written is taken to be the one in use.
  const bool has_mode = !mode_.empty() && !mode_.starts_with('-');
  target.like.size = word_size();
  set(key, bank == in_use || !has_mode ? plain_name(number) : key, low_piece(update), target);
}

void TarmacRegisters::apply_vector(const std::string& name, const TarmacUpdate& update,
                                   Target& target) {
  target.like.size = sizeof(uint64_t);
  for (size_t index = 0; index < update.pieces.size(); ++index) {
    if (update.pieces[index].given != 0) {
      set(key_of_word(name, index), name, update.pieces[index], target, index);
    }
  }
}

// On AArch64, writing a scalar clears the rest of its vector register.
void TarmacRegisters::apply_scalar_float(uint64_t number, const TarmacUpdate& update,
                                         Target& target) {
  const std::string name = fmt::format("v{}", number);
  target.like.is_float = target.like.size > 1;
  set(key_of_word(name, 0), name, low_piece(update), target);
  const std::string high = key_of_word(name, 1);
  if (const Known& known = values_[high]; known.value != 0 || known.bits != UINT64_MAX) {
    target.like.is_float = false;
    target.like.size = sizeof(uint64_t);
    set(high, name, {.given = UINT64_MAX, .known = UINT64_MAX}, target, 1);
  }
}

// On AArch32 `s0` and `s1` are the halves of `d0`, and `d0` and `d1` those of `q0`. The other names
// of what was written are brought up to date, if the log has used them.
void TarmacRegisters::share_float_bits(char letter, uint64_t number, Target& target) {
  struct Name {
    std::string text;
    unsigned shift = 0;
    uint8_t size = sizeof(uint64_t);
  };
  const uint64_t first = letter == 's' ? number / 2 : number * (letter == 'q' ? 2 : 1);
  for (uint64_t index = first; index < first + (letter == 'q' ? 2 : 1); ++index) {
    const std::array<Name, 4> names = {{{fmt::format("s{}", 2 * index), 0, sizeof(uint32_t)},
                                        {fmt::format("s{}", (2 * index) + 1), 32, sizeof(uint32_t)},
                                        {fmt::format("d{}", index)},
                                        {key_of_word(fmt::format("q{}", index / 2), index % 2)}}};
    const Name& wide = names[letter == 'd' ? 2 : 3];
    const Name& written = letter == 's' ? names[number % 2] : wide;
    if (!values_.contains(written.text)) {
      continue;
    }
    const Known whole = {.value = values_[written.text].value << written.shift,
                         .bits = values_[written.text].bits << written.shift};
    const uint64_t mask = low_bytes(UINT64_MAX, written.size) << written.shift;
    for (const Name& name : names) {
      const uint64_t given = low_bytes(mask >> name.shift, name.size);
      if (&name != &written && given != 0 && values_.contains(name.text)) {
        target.like.size = name.size;
        target.like.is_float = false;
        const size_t dot = name.text.find('.');
        set(name.text, name.text.substr(0, dot),
            {.value = (whole.value >> name.shift) & given,
             .given = given,
             .known = (whole.bits >> name.shift) & given},
            target, dot != std::string::npos ? index % 2 : 0);
      }
    }
  }
}

void TarmacRegisters::set(const std::string& key, const std::string& name,
                          TarmacUpdate::Piece piece, Target& target, size_t word) {
  Operand operand = target.like;
  operand.name = target.log.register_called(name, word);
  Known& known = values_[key];
  known.value = (known.value & ~piece.given) | piece.value;
  known.bits = (known.bits & ~piece.given) | piece.known;
  operand.has_value = low_bytes(~known.bits, operand.size) == 0;
  operand.value = operand.has_value ? low_bytes(known.value, operand.size) : 0;
  replace_operand(target.record, operand);
  last_set_ = {.known = &known, .operand = operand};
}

}  // namespace limn::trace
