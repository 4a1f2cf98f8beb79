#pragma once

// An outline is a function's statements and expressions, reduced to what decides which memory it
// touches, and in which order. It is the same for all languages and compilers.
//
// Its text is one node. A node is its operation's character, and then as far as it has them: a
// number, `'` and a word and `'`, `@` and a line, and its parts in parentheses. In a word, `%` and
// two hexadecimal digits stand for a byte. The outermost node is a `function`.
namespace limn::summary {

enum class Op : char {
  function = 'F',  // Its parts are the `variable` of each parameter, and then its body.

  // Places. A variable's number is its slot in the outline.
  variable = 'v',
  result = 'r',
  target = 't',  // What its part points to. The number is 1 if nothing else may point there.
  member = 'm',  // The word is its name. The number is 1 if it shares its bytes with others.
  element =
      'e',       // Of the array that starts at a place: the place, an index, and an element's size.
  shaped = 's',  // An array with its bounds: the place, an offset, and each `dimension`.
  dimension = 'd',  // Its lower and upper bounds and its stride. The fastest comes first.

  // Values.
  integer = 'i',
  opaque = 'o',   // It is computed from its parts alone, in the way that the word stands for.
  varying = '?',  // Nothing is known of it.
  load = 'l',
  address = '&',
  widen = 'w',  // A subscript as the source has it, before the compiler's own arithmetic.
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
  both = 'a',
  either = '|',
  negation = '!',
  less = '<',
  at_most = '[',
  equal = '~',
  call = 'c',  // The number is the callee's place in the outline's list. The parts are arguments.
  allocation = 'N',  // It gives the address of new memory.

  // Statements, which may have values too. The number of a place or a value that is computed with
  // floating point is 1.
  block = 'B',    // Its value is its last part's.
  declare = 'D',  // The variable in this slot starts its life.
  assign = '=',   // A place and a value.
  choice = 'I',   // A condition and two alternatives.
  loop = 'L',  // A condition, a body and a step. The number is 1 more than its index in the body.
  jump = 'J',
  label = 'T',
  stop = 'S',       // The program ends, or an exception is thrown.
  unknown = 'U',    // The word says what it is. It may do anything.
  file = 'f',       // The lines of its part are in the file that the word names.
  directive = 'P',  // Its clauses, and then its body. The number is its region's index.
  clause = 'C',     // The word is its name, and its part is a place, if it has one.
};

}  // namespace limn::summary
