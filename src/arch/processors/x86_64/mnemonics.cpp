#include "arch/processors/x86_64/mnemonics.h"

#include <algorithm>
#include <array>

#include "arch/assembly.h"

namespace limn::arch {
namespace {

using enum Operation;

constexpr auto x86_integer_operations = std::to_array<NamedOperation>({
    {"add", add},
    {"inc", add},
    {"sub", subtract},
    {"dec", subtract},
    {"imul", multiply},
    {"neg", negate},
    {"and", bitwise_and},
    {"or", bitwise_or},
    {"xor", bitwise_xor},
    {"shl", shift_left},
    {"shlx", shift_left},
    {"shr", shift_right},
    {"shrx", shift_right},
    {"sar", shift_right},
    {"sarx", shift_right},
});

// These lack the letters for the type, as `add` does those of `addps`.
constexpr auto x86_float_operations = std::to_array<NamedOperation>({
    {"add", add},
    {"sub", subtract},
    {"mul", multiply},
    {"div", divide},
    {"sqrt", square_root},
    {"min", minimum},
    {"max", maximum},
    {"and", bitwise_and},
    {"or", bitwise_or},
    {"xor", bitwise_xor},
    {"fmadd", multiply_add},
    {"fmsub", multiply_subtract},
    {"fnmadd", negated_multiply_add},
    {"fnmsub", negated_multiply_subtract},
});

constexpr auto x86_packed_operations = std::to_array<NamedOperation>({
    {"paddb", add},
    {"paddw", add},
    {"paddd", add},
    {"paddq", add},
    {"psubb", subtract},
    {"psubw", subtract},
    {"psubd", subtract},
    {"psubq", subtract},
    {"pmullw", multiply},
    {"pmulld", multiply},
    {"pand", bitwise_and},
    {"por", bitwise_or},
    {"pxor", bitwise_xor},
});

bool has_prefix_among(std::string_view name, Words prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

// `ps` is packed singles, `sd` a scalar double, and so on. Conversions also have `dq` and `si`.
std::optional<Format> format_of_letters(std::string_view letters) {
  using enum ElementType;
  if (letters == "dq" || letters == "si") {
    return Format{.type = letters == "dq" ? u32 : u64, .is_vector = letters == "dq"};
  }
  const size_t type =
      letters.size() == 2 ? std::string_view("hsd").find(letters[1]) : std::string::npos;
  if (type == std::string::npos || (letters[0] != 'p' && letters[0] != 's')) {
    return std::nullopt;
  }
  return Format{.type = std::array{f16, f32, f64}[type], .is_vector = letters[0] == 'p'};
}

std::string_view last_two(std::string_view text) {
  return text.substr(text.size() - std::min<size_t>(text.size(), 2));
}

}  // namespace

X86Formats x86_formats_of(std::string_view name) {
  const Format plain{.is_vector = true};
  if (const size_t to = name.find('2'); name.starts_with("cvt") && to != std::string_view::npos) {
    const Format brain{.type = ElementType::bf16, .is_vector = true};
    const std::string_view result = name.substr(to + 1);
    return {.input = format_of_letters(last_two(name.substr(0, to))).value_or(plain),
            .result = result == "bf16" ? brain : format_of_letters(result).value_or(plain)};
  }
  if (name.starts_with('p') && !name.starts_with("perm")) {
    const size_t size = std::string_view("bwdq").find(name.back());
    const Format lanes{.type = unsigned_type(size != std::string_view::npos ? 1 << size : 8),
                       .is_vector = true};
    return {.input = lanes, .result = lanes};
  }
  const Format format = format_of_letters(last_two(name)).value_or(plain);
  if (name.starts_with("broadcast")) {
    return {.input = format, .result = {.type = format.type, .is_vector = true}};
  }
  if (name.starts_with("cmp")) {  // Its result is a mask.
    const size_t size = Format{format.type}.float_size();
    return {.input = format,
            .result = {.type = unsigned_type(size), .is_vector = format.is_vector}};
  }
  return {.input = format, .result = format};
}

X86Operation x86_operation_of(std::string_view name, bool has_vectors) {
  if (!has_vectors) {
    return {operation_called(x86_integer_operations, name).value_or(other)};
  }
  if (name.starts_with("cvt")) {
    return {convert};
  }
  if (name.starts_with('p') || !format_of_letters(last_two(name))) {
    return {operation_called(x86_packed_operations, name).value_or(other)};
  }
  name.remove_suffix(2);
  const size_t digits = std::min(name.find_first_of("123"), name.size());
  return {
      .operation = operation_called(x86_float_operations, name.substr(0, digits)).value_or(other),
      .order = name.substr(digits)};
}

bool is_x86_move(std::string_view name) {
  const Words moves = {"mov",  "movabs", "movzx", "movsx", "movsxd", "movd",
                       "movq", "movss",  "movsd", "lddqu", "movddup"};
  return std::ranges::find(moves, name) != moves.end() ||
         has_prefix_among(name, {"movap", "movup", "movdq", "movnt", "movlp", "movhp", "lods",
                                 "stos", "broadcast", "pbroadcast"});
}

bool is_x86_shuffle(std::string_view name) {
  return has_prefix_among(
      name, {"unpck",   "punpck",  "shuf",     "pshuf",    "perm",    "blend",  "pblend",
             "insert",  "extract", "pinsr",    "pextr",    "palignr", "psrldq", "pslldq",
             "movhlps", "movlhps", "movshdup", "movsldup", "cmov",    "xchg",   "cdqe"});
}

}  // namespace limn::arch
