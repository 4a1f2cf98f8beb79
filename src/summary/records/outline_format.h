#pragma once

#include <cstddef>
#include <cstdint>

// An outline is a function's statements and expressions, reduced to what decides which memory it
// touches, and in which order. It is the same for all languages and compilers.
//
// Its text is one node. A node is its operation's character, and then as far as it has them: a
// number, a word between `'`s, `@` and a line, and its parts in parentheses. In a word, `%` and two
// hexadecimal digits stand for a byte. A node without a line has the last one before it.
namespace limn::summary {

constexpr size_t deepest_outline = 400;

enum class Op : char {
  // The outermost node. Its parts are a block with each parameter's `variable`, the body, and a
  // block of `shared_slot`s and `renamed`s.
  function = 'F',
  shared_slot = 'H',  // A procedure and those that it contains know this temporary by the word.
  renamed = 'R',      // A Fortran `use` has given this slot's variable the word as its name.

  // Places.
  variable = 'v',  // The number is its slot in the outline.
  result = 'r',
  target = 't',  // What its part points to.
  // Of its part. The word is its name, and the number its offset or `shares_bytes`. The source has
  // none whose name starts with a dot.
  member = 'm',
  // Its parts are the place where an array starts, an index from 0, and an element's size. An
  // index in bytes has the number 1.
  element = 'e',
  // An array: its place, what is added to its index, an element's size, and each `dimension`.
  shaped = 's',
  dimension = 'd',  // Its lower and upper bounds and its stride. The fastest comes first.
  // The array of a Fortran descriptor, which is its part. The number is its rank. A descriptor has
  // the members `.data` and `.offset`, and `.lbound0`, `.ubound0` and `.stride0` for each
  // dimension.
  described = 'V',
  owned = 'W',  // The same, if nothing else leads to the array.

  // Values.
  integer = 'i',
  opaque = 'o',   // It is computed from its parts alone.
  varying = '?',  // Nothing is known of it.
  load = 'l',     // Of a place. The number has the bits of `Loaded`.
  address = '&',  // With the number 1, that of a `shaped` array as if it had no gaps.
  // An integer in another type. In Fortran, that tells a subscript from the compiler's arithmetic.
  widen = 'w',
  cast = 'k',  // A pointer, as one to objects of another size.
  add = '+',
  subtract = '_',
  multiply = '*',
  divide = '/',
  remainder = ':',
  minimum = 'n',
  maximum = 'x',
  bit_and = 'A',
  bit_or = 'O',
  bit_xor = 'X',
  both = 'a',  // It and `either` evaluate their second part only if they need it.
  either = '|',
  negation = '!',
  less = '<',  // It and `at_most` have the number 1 if they compare without sign.
  at_most = '[',
  equal = '~',
  call = 'c',  // The number is the callee's place in the outline's list. The parts are arguments.
  allocation = 'N',  // It evaluates its parts, and gives the address of new memory.

  // Statements, which may have values too.
  block = 'B',    // Its value is its last part's.
  declare = 'D',  // The variable in this slot starts its life.
  assign = '=',   // A place and a value.
  choice = 'I',   // A condition and two alternatives.
  // A condition, a body and a step. The number is 1 more than its index among the function's loops,
  // or 0 if the source has no such loop.
  loop = 'L',
  jump = 'J',  // To the label that has its number.
  label = 'T',
  cleanup = 'E',  // Its second part runs however its first is left.
  stop = 'S',     // The program ends or throws. With the number 1, only a wrong one gets here.
  unknown = 'U',  // It evaluates its parts, and may then do anything. The word says what it is.
  file = 'f',     // The lines of its part are in the file that the word names.
  // Its parts are a block of clauses, and its body. The word is its name, such as `acc loop`, and
  // the number is 1 more than its region's index.
  directive = 'P',
  clause = 'C',  // The word is its name in OpenACC or else OpenMP. It may have a place or a number.
};

constexpr int64_t shares_bytes = -1;  // It is in a union, or is a bit-field.

// What a `load` gives. Without any of these, it is an integer.
namespace loaded {
constexpr int64_t other = 1;  // Such as a floating-point number.
constexpr int64_t aggregate = 2;
constexpr int64_t pointer = 4;
constexpr int64_t restricted = 8;  // By the language's rules, nothing else leads to its target.
constexpr int64_t reference = 16;  // In the source, its name stands for its target.
}  // namespace loaded

}  // namespace limn::summary
