/* The conversions to and from `_Float16` and `__bf16` that Clang calls and GCC's library lacks.
 * `limn build` links them into the kernels that need them. They round to nearest, with ties to
 * even. */

typedef unsigned long long u64;

#define CONVERSION __attribute__((weak, section(".limn_arithmetic")))
#define HELPER __attribute__((section(".limn_arithmetic"))) static

#define AS(To, value)       \
  ((union {                 \
    __typeof__(value) from; \
    To to;                  \
  }){value})                \
      .to

/* A short float is passed as a single whose upper half is all ones. With the real types, Clang
 * would make these functions call themselves. */
typedef float Short;

typedef struct {
  int exponent_bits;
  int fraction_bits;
} Format;

#define HALF ((Format){5, 10})
#define BFLOAT ((Format){8, 7})
#define SINGLE ((Format){8, 23})
#define DOUBLE ((Format){11, 52})
#define QUADRUPLE_HIGH_HALF ((Format){15, 48})

HELPER Short boxed(unsigned bits) {
  return AS(Short, 0xffff0000 | bits);
}

HELPER unsigned narrow(u64 bits, Format from, Format to) {
  const unsigned sign = (unsigned)(bits >> (from.exponent_bits + from.fraction_bits)) << 15;
  const unsigned infinity = 0x8000 - (1U << to.fraction_bits);
  const int largest_field = (1 << from.exponent_bits) - 1;
  const int field = (int)(bits >> from.fraction_bits) & largest_field;
  const u64 fraction = bits & ((1ULL << from.fraction_bits) - 1);
  if (field == largest_field) {
    return fraction != 0 ? infinity | 1U << (to.fraction_bits - 1) : sign | infinity;
  }
  /* This counts from the least normal exponent of the result. */
  const int exponent =
      (field != 0 ? field : 1) - largest_field / 2 + (1 << (to.exponent_bits - 1)) - 2;
  const int shift = from.fraction_bits - to.fraction_bits - (exponent < 0 ? exponent : 0);
  if (shift > from.fraction_bits + 1) {
    return sign;
  }
  const u64 digits = fraction | (u64)(field != 0) << from.fraction_bits;
  const u64 rounded = (digits + (1ULL << (shift - 1)) - 1 + (digits >> shift & 1)) >> shift;
  /* The leading digit, and any carry, add to the exponent. */
  const unsigned result =
      ((unsigned)(exponent > 0 ? exponent : 0) << to.fraction_bits) + (unsigned)rounded;
  return sign | (result < infinity ? result : infinity);
}

/* The low half can only break a tie. */
HELPER u64 high_half(long double value) {
  const struct Halves {
    u64 low;
    u64 high;
  } halves = AS(struct Halves, value);
  return halves.high | (halves.low != 0);
}

CONVERSION float __extendhfsf2(Short value) {
  const unsigned bits = AS(unsigned, value);
  unsigned magnitude = bits & 0x7fff;
  unsigned exponent = magnitude >= 0x7c00 ? 255 - 31 : 127 - 15;
  for (; magnitude != 0 && magnitude < 0x400; magnitude <<= 1) {
    --exponent;
  }
  const unsigned single =
      (bits & 0x8000) << 16 | (magnitude != 0 ? (exponent << 23) + (magnitude << 13) : 0);
  return AS(float, single);
}

CONVERSION double __extendhfdf2(Short value) {
  return __extendhfsf2(value);
}

CONVERSION long double __extendhftf2(Short value) {
  return __extendhfsf2(value);
}

CONVERSION Short __truncsfhf2(float value) {
  return boxed(narrow(AS(unsigned, value), SINGLE, HALF));
}

CONVERSION Short __truncdfhf2(double value) {
  return boxed(narrow(AS(u64, value), DOUBLE, HALF));
}

CONVERSION Short __trunctfhf2(long double value) {
  return boxed(narrow(high_half(value), QUADRUPLE_HIGH_HALF, HALF));
}

/* A single has every integer that a half can have. */
CONVERSION Short __floatdihf(long long value) {
  return __truncsfhf2((float)value);
}

CONVERSION Short __floatundihf(u64 value) {
  return __truncsfhf2((float)value);
}

CONVERSION long long __fixhfdi(Short value) {
  return (int)__extendhfsf2(value);
}

CONVERSION u64 __fixunshfdi(Short value) {
  return (unsigned)__extendhfsf2(value);
}

/* Every operation on a `__bf16` ends in this one, and its exponent is a single's. */
CONVERSION Short __truncsfbf2(float value) {
  const unsigned single = AS(unsigned, value);
  const int is_nan = (single & 0x7fffffff) > 0x7f800000;
  return boxed(is_nan ? 0x7fc0 : (single + 0x7fff + (single >> 16 & 1)) >> 16);
}

CONVERSION Short __truncdfbf2(double value) {
  return boxed(narrow(AS(u64, value), DOUBLE, BFLOAT));
}

CONVERSION Short __trunctfbf2(long double value) {
  return boxed(narrow(high_half(value), QUADRUPLE_HIGH_HALF, BFLOAT));
}
