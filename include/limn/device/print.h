/* Printing from inside kernels, for C11, C++17, OpenCL C, CUDA and bare-metal RISC-V.
 *
 *   LIMN_PRINT(out, " n: ", n);
 *   LIMN_PRINT_HEX(out, " mask: ", mask);
 *   LIMN_PRINTF(out, "{}: {:8.3f}, flags {:x}", name, speed, flags);         0 to 16 values
 *   LIMN_PRINT_TENSOR(out, " a: ", a, rows, columns);                        rank 1 to 8
 *   LIMN_PRINT_STRIDED(out, " tile: ", a, (rows, columns), (row_stride, 1)); strides in elements
 *   LIMN_PRINT_TENSOR_HEX and LIMN_PRINT_STRIDED_HEX
 *   LIMN_CHECK_FINITE(out, " a: ", a, count);      records only NaNs and infinities
 *   LIMN_DEVICE_ASSERT(out, n > 0, "empty tile");  recorded even if the buffer is full
 *
 * `out` is a `limn_print_buffer*` from the host, or null. Texts are string literals. The macros
 * append binary records, which the host decodes. They use no heap and no library, and never wait.
 *
 * Define these before the header to change it:
 *   LIMN_DEVICE_PRINT 0              compiles the prints away
 *   LIMN_DEVICE_ASSERTS 0            compiles the asserts away
 *   LIMN_DEVICE_CORE()               which core is printing; OpenCL and CUDA know by themselves
 *   LIMN_DEVICE_LANE()               which lane
 *   LIMN_DEVICE_SINGLE_LANE 1        uses no atomic instructions
 *   LIMN_DEVICE_STRING_LIMIT 256     how many bytes of a string are recorded
 *   LIMN_DEVICE_ON_FAILED_ASSERT()   runs after a failed assert has been recorded
 *
 * This is one file with no includes, so that it can be handed to a run-time compiler. Names with
 * "detail" in them are not for users. docs/print-format.md describes the buffer. */
#ifndef LIMN_DEVICE_PRINT_H
#define LIMN_DEVICE_PRINT_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming,bugprone-macro-parentheses): this is C. */

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Limn's print buffers are little-endian"
#endif

#ifndef LIMN_DEVICE_PRINT
#define LIMN_DEVICE_PRINT 1
#endif
#ifndef LIMN_DEVICE_ASSERTS
#define LIMN_DEVICE_ASSERTS 1
#endif
#ifndef LIMN_DEVICE_STRING_LIMIT
#define LIMN_DEVICE_STRING_LIMIT 256
#elif LIMN_DEVICE_STRING_LIMIT < 1 || LIMN_DEVICE_STRING_LIMIT > 32767
#error "LIMN_DEVICE_STRING_LIMIT must be from 1 to 32767"
#endif
#ifndef LIMN_DEVICE_ON_FAILED_ASSERT
#define LIMN_DEVICE_ON_FAILED_ASSERT() ((void)0)
#endif

/* ---- The languages ---- */

typedef unsigned int limn_word;

#ifdef __OPENCL_C_VERSION__
#define LIMN_GLOBAL __global /* For a kernel that is compiled both as OpenCL C and as C. */
#define LIMN_DETAIL_CONSTANT __constant
#if __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_generic_address_space)
#define LIMN_DETAIL_PRIVATE __generic
#define LIMN_DETAIL_HAS_GENERIC_SPACE
#else
#define LIMN_DETAIL_PRIVATE __private
#endif
typedef unsigned long limn_detail_u64;
typedef long limn_detail_i64;
#else
#define LIMN_GLOBAL
#define LIMN_DETAIL_CONSTANT
#define LIMN_DETAIL_PRIVATE
typedef unsigned long long limn_detail_u64;
typedef long long limn_detail_i64;
#endif

#ifdef __CUDACC_RTC__
#define LIMN_DETAIL_ASM asm
typedef unsigned long long limn_detail_address;
#else
#define LIMN_DETAIL_ASM __asm__
typedef __UINTPTR_TYPE__ limn_detail_address;
#endif

#ifdef __CUDACC__
#define LIMN_DETAIL_ANYWHERE __host__ __device__
#define LIMN_DETAIL_FUNCTION static inline LIMN_DETAIL_ANYWHERE
#else
#define LIMN_DETAIL_ANYWHERE
#define LIMN_DETAIL_FUNCTION __attribute__((unused)) static inline
#endif

#ifdef __cplusplus
#define LIMN_DETAIL_NULL nullptr
#define LIMN_DETAIL_REQUIRE static_assert
#else
#define LIMN_DETAIL_NULL 0
#define LIMN_DETAIL_REQUIRE _Static_assert
#endif

#if defined(__OPENCL_C_VERSION__)
#define LIMN_DETAIL_FLOAT16 half
#elif defined(__FLT16_MAX__) && !defined(__CUDACC__)
#if defined(__clang__) || !defined(__cplusplus) || __GNUC__ >= 13 || defined(__SSE2__)
__extension__ typedef _Float16 limn_detail_float16;
#define LIMN_DETAIL_FLOAT16 limn_detail_float16
#endif
#endif

/* Clang has no macro that says where it knows `__bf16`. */
#if !defined(__OPENCL_C_VERSION__) && !defined(__CUDACC__)
#if defined(__BFLT16_MAX__) || (defined(__clang__) && __clang_major__ >= 18 && \
                                (defined(__SSE2__) || defined(__aarch64__) || defined(__riscv)))
#define LIMN_DETAIL_BFLOAT16 __bf16
#endif
#endif

/* The 16-bit floats as their bits, for compilers that have no such types. */
typedef struct limn_half {
  unsigned short bits;
} limn_half;
typedef struct limn_bfloat16 {
  unsigned short bits;
} limn_bfloat16;

/* The 8-bit floats as their bits: the Open Compute Project's two, AMD's two without a negative
 * zero, and the scale of the microscaling formats. */
typedef struct limn_fp8_e4m3 {
  unsigned char bits;
} limn_fp8_e4m3;
typedef struct limn_fp8_e5m2 {
  unsigned char bits;
} limn_fp8_e5m2;
typedef struct limn_fp8_e4m3fnuz {
  unsigned char bits;
} limn_fp8_e4m3fnuz;
typedef struct limn_fp8_e5m2fnuz {
  unsigned char bits;
} limn_fp8_e5m2fnuz;
typedef struct limn_fp8_e8m0 {
  unsigned char bits;
} limn_fp8_e8m0;

/* ---- The buffer ---- */

/* An element's type. */
enum {
  LIMN_TYPE_NONE,
  LIMN_TYPE_BOOL,
  LIMN_TYPE_I8,
  LIMN_TYPE_U8,
  LIMN_TYPE_I16,
  LIMN_TYPE_U16,
  LIMN_TYPE_I32,
  LIMN_TYPE_U32,
  LIMN_TYPE_I64,
  LIMN_TYPE_U64,
  LIMN_TYPE_F16,
  LIMN_TYPE_BF16,
  LIMN_TYPE_F32,
  LIMN_TYPE_F64,
  LIMN_TYPE_POINTER32,
  LIMN_TYPE_POINTER64,
  LIMN_TYPE_F8E4M3,
  LIMN_TYPE_F8E5M2,
  LIMN_TYPE_F8E4M3FNUZ,
  LIMN_TYPE_F8E5M2FNUZ,
  LIMN_TYPE_F8E8M0
};

#define LIMN_DETAIL_IS_FLOAT(type) \
  (((type) >= LIMN_TYPE_F16 && (type) <= LIMN_TYPE_F64) || (type) >= LIMN_TYPE_F8E4M3)

/* A value's form. A string's type is that of its address. */
enum {
  LIMN_DETAIL_SCALAR,
  LIMN_DETAIL_VECTOR,
  LIMN_DETAIL_STRING,
  LIMN_DETAIL_CUT_STRING,
  LIMN_DETAIL_NULL_STRING
};

/* A tag describes a value by its type, its form, and its count of components or of bytes. A record
 * has four bits for a tag. If it needs more, those are 0, and the tag goes before the value. */
#define LIMN_DETAIL_TAG(type, form, count) ((type) | (form) << 8 | (count) << 16)
#define LIMN_DETAIL_TYPE_IN(tag) ((tag) & 0xff)
#define LIMN_DETAIL_FORM_IN(tag) ((tag) >> 8 & 0xff)
#define LIMN_DETAIL_COUNT_IN(tag) ((tag) >> 16)
#define LIMN_DETAIL_IS_LONG_TAG(tag) ((tag) > 15)
#define LIMN_DETAIL_SHORT_TAG(tag) (LIMN_DETAIL_IS_LONG_TAG(tag) ? 0 : (tag))

/* A record's kind. */
enum {
  LIMN_DETAIL_SITE = 1,
  LIMN_DETAIL_VALUE,
  LIMN_DETAIL_VALUE_HEX,
  LIMN_DETAIL_FORMAT,
  LIMN_DETAIL_TENSOR,
  LIMN_DETAIL_TENSOR_HEX,
  LIMN_DETAIL_NON_FINITE,
  LIMN_DETAIL_ASSERT,
  LIMN_DETAIL_LONG_FORMAT
};

/* Sizes are in words. */
enum {
  LIMN_DETAIL_MAGIC_0 = 0x4e4d494c, /* "LIMN" */
  LIMN_DETAIL_MAGIC_1 = 0x46554250, /* "PBUF" */
  LIMN_DETAIL_VERSION = 2,
  LIMN_DETAIL_HEADER_SIZE = 192,
  LIMN_DETAIL_RESERVE_SIZE = 512,
  LIMN_DETAIL_OVERHEAD = LIMN_DETAIL_HEADER_SIZE + LIMN_DETAIL_RESERVE_SIZE,
  LIMN_DETAIL_MAX_CAPACITY = 1 << 28,
  LIMN_DETAIL_RECORD_START = 3, /* A record's head, its check and its site. */
  LIMN_DETAIL_MAX_LANE = 0xffffff,
  LIMN_DETAIL_MAX_RANK = 8,
  LIMN_DETAIL_MAX_VALUES = 16,
  LIMN_DETAIL_TAGS_IN_WORD = 8,
  LIMN_DETAIL_MAX_RANGES = 16,
  LIMN_DETAIL_SEEN_COUNT = 64,
  LIMN_DETAIL_FAILED_COUNT = 32,
  LIMN_DETAIL_SIZED_WHOLE = 1,     /* A flag: its maker gave the size with the overhead. */
  LIMN_DETAIL_WAS_OVERWRITTEN = 2, /* A flag: the host had to restore the header. */
  LIMN_DETAIL_HOST_HAS_AVX2 = 4    /* A flag. */
};

typedef struct limn_detail_selection {
  limn_word count;                             /* 0 selects all. */
  limn_word ranges[LIMN_DETAIL_MAX_RANGES][2]; /* The first and the last. */
} limn_detail_selection;

/* The header of one core's buffer, which the reserve and then the records follow. It may also head
 * a pool of buffers, from which cores take one when they first print. Its members are private. */
typedef struct limn_print_buffer {
  limn_word magic[2];
  limn_word version;
  limn_word flags;
  limn_word capacity;
  limn_word pool_count;
  limn_word pool_stride;
  limn_word check; /* Of the members above. */
  limn_word owner; /* The core's number plus 1; 0 while it is free. */
  limn_word used;  /* Above `capacity` once it is full. */
  limn_word end;   /* Then, where the records end, plus 1. */
  limn_word reserve_used;
  limn_word dropped_records[2];
  limn_word dropped_words[2];
  limn_word dropped_asserts[2];
  limn_word dropped_non_finite[2]; /* They count as dropped records too. */
  limn_word first_dropped_site;
  limn_word last_owner_turned_away;
  limn_word unused[8];
  limn_detail_selection cores;
  limn_detail_selection lanes;
  limn_word seen[LIMN_DETAIL_SEEN_COUNT];     /* The sites whose text has been written. */
  limn_word failed[LIMN_DETAIL_FAILED_COUNT]; /* The asserts and checks that the reserve has. */
} limn_print_buffer;

typedef LIMN_GLOBAL limn_print_buffer* limn_detail_buffer;
typedef LIMN_GLOBAL limn_word* limn_detail_words;

/* The memory that a buffer takes if it has `record_bytes` for records. */
#define LIMN_PRINT_BUFFER_BYTES(record_bytes) ((record_bytes) + (4 * LIMN_DETAIL_OVERHEAD))

LIMN_DETAIL_FUNCTION limn_word
limn_detail_header_check(const LIMN_GLOBAL limn_print_buffer* buffer) {
  return ~(buffer->version + 3 * buffer->flags + 5 * buffer->capacity + 7 * buffer->pool_count +
           9 * buffer->pool_stride);
}

/* The memory is all zeros. */
LIMN_DETAIL_FUNCTION void limn_detail_write_header(limn_detail_buffer buffer, limn_word capacity) {
  buffer->magic[0] = LIMN_DETAIL_MAGIC_0;
  buffer->magic[1] = LIMN_DETAIL_MAGIC_1;
  buffer->version = LIMN_DETAIL_VERSION;
  buffer->capacity = capacity;
  buffer->check = limn_detail_header_check(buffer);
}

/* Makes an empty buffer for `core` where no host does, as on a board. `memory` is aligned to 4
 * bytes. Returns null if `bytes` is below LIMN_PRINT_BUFFER_BYTES(0). */
LIMN_DETAIL_FUNCTION limn_detail_buffer limn_print_init(LIMN_GLOBAL void* memory,
                                                        unsigned long bytes, limn_word core) {
  const unsigned long most = (unsigned long)LIMN_DETAIL_OVERHEAD + LIMN_DETAIL_MAX_CAPACITY;
  const limn_word size = (limn_word)(bytes / 4 < most ? bytes / 4 : most);
  limn_detail_buffer buffer = (limn_detail_buffer)memory;
  if (size < LIMN_DETAIL_OVERHEAD) {
    return LIMN_DETAIL_NULL;
  }
  for (limn_word i = 0; i < size; ++i) {
    ((volatile LIMN_GLOBAL limn_word*)memory)[i] = 0; /* Volatile, or it becomes `memset`. */
  }
  buffer->flags = LIMN_DETAIL_SIZED_WHOLE;
  buffer->owner = core + 1;
  limn_detail_write_header(buffer, size - LIMN_DETAIL_OVERHEAD);
  return buffer;
}

LIMN_DETAIL_FUNCTION limn_word limn_detail_size_of(limn_word type) {
  const limn_word log_sizes = 0xee5fa500U; /* Two bits for each type before the 8-bit floats. */
  return type < LIMN_TYPE_F8E4M3 ? 1U << (log_sizes >> (2 * type) & 3) : 1;
}

/* A record's check is Fletcher's, so that it depends on each word's place. */
typedef struct limn_detail_check {
  limn_word sum;
  limn_word sum_of_sums;
} limn_detail_check;

/* A record's sum starts from this, so it is valid only in its own core's buffer. */
LIMN_DETAIL_FUNCTION limn_word limn_detail_first_sum(limn_word owner) {
  return (owner + 0x51ed270bU) * 0x9e3779b1U;
}

/* Round floats have only high bits, and a few of them would add up to 0. */
#define LIMN_DETAIL_MIXED(word) ((word) ^ (word) >> 16)

LIMN_DETAIL_FUNCTION void limn_detail_add_to_check(limn_detail_check* check, limn_word word) {
  check->sum += LIMN_DETAIL_MIXED(word);
  check->sum_of_sums += check->sum;
}

/* Each word counts an odd number of times, so a change to any one always shows. */
LIMN_DETAIL_FUNCTION limn_word limn_detail_check_value(const limn_detail_check* check) {
  return check->sum + 2 * check->sum_of_sums;
}

/* ---- Who is printing, and atomic operations ---- */

#if defined(__OPENCL_C_VERSION__)
#define LIMN_DETAIL_CORE() \
  (get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2)))
#define LIMN_DETAIL_LANE() \
  (get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2)))
#elif defined(__CUDA_ARCH__)
#define LIMN_DETAIL_CORE() (blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z))
#define LIMN_DETAIL_LANE() (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z))
#else
#define LIMN_DETAIL_CORE() 0
#define LIMN_DETAIL_LANE() 0
#endif
#ifndef LIMN_DEVICE_CORE
#define LIMN_DEVICE_CORE() LIMN_DETAIL_CORE()
#endif
#ifndef LIMN_DEVICE_LANE
#define LIMN_DEVICE_LANE() LIMN_DETAIL_LANE()
#endif

#ifndef LIMN_DEVICE_SINGLE_LANE
#if defined(__riscv) && !defined(__riscv_atomic)
#define LIMN_DEVICE_SINGLE_LANE 1
#else
#define LIMN_DEVICE_SINGLE_LANE 0
#endif
#endif

#if LIMN_DEVICE_SINGLE_LANE || defined(__OPENCL_C_VERSION__) || defined(__CUDA_ARCH__)
#define LIMN_DETAIL_HAS_GNU_ATOMICS 0
#else
#define LIMN_DETAIL_HAS_GNU_ATOMICS 1
#endif

LIMN_DETAIL_FUNCTION limn_word limn_detail_load(const LIMN_GLOBAL limn_word* word) {
#if LIMN_DETAIL_HAS_GNU_ATOMICS
  return __atomic_load_n(word, __ATOMIC_RELAXED);
#else
  return *(const volatile LIMN_GLOBAL limn_word*)word;
#endif
}

/* Comes after the stores before it, as far as that is cheap. A record's check covers the rest. CUDA
 * keeps no order of stores for the host, which reads while a kernel runs, without the fence. */
/* NOLINTNEXTLINE(readability-non-const-parameter) */
LIMN_DETAIL_FUNCTION void limn_detail_publish(limn_detail_words word, limn_word value) {
#if LIMN_DETAIL_HAS_GNU_ATOMICS
  __atomic_store_n(word, value, __ATOMIC_RELEASE);
#else
#ifdef __OPENCL_C_VERSION__
  write_mem_fence(CLK_GLOBAL_MEM_FENCE);
#elif defined(__CUDA_ARCH__)
  __threadfence_system();
#else
  LIMN_DETAIL_ASM volatile("" :: : "memory");
#endif
  *(volatile LIMN_GLOBAL limn_word*)word = value;
#endif
}

/* These two return what the word held. */
/* NOLINTNEXTLINE(readability-non-const-parameter) */
LIMN_DETAIL_FUNCTION limn_word limn_detail_add(limn_detail_words word, limn_word amount) {
#if LIMN_DEVICE_SINGLE_LANE
  const limn_word held = *word;
  *word = held + amount;
  return held;
#elif defined(__OPENCL_C_VERSION__)
  return atomic_add(word, amount);
#elif defined(__CUDA_ARCH__)
  return atomicAdd(word, amount);
#else
  return __atomic_fetch_add(word, amount, __ATOMIC_RELAXED);
#endif
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
LIMN_DETAIL_FUNCTION limn_word limn_detail_swap_if(limn_detail_words word, limn_word expected,
                                                   limn_word value) {
#if LIMN_DEVICE_SINGLE_LANE
  const limn_word held = *word;
  *word = held == expected ? value : held;
  return held;
#elif defined(__OPENCL_C_VERSION__)
  return atomic_cmpxchg(word, expected, value);
#elif defined(__CUDA_ARCH__)
  return atomicCAS(word, expected, value);
#else
  __atomic_compare_exchange_n(word, &expected, value, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
#endif
}

/* Adds to a count of two words. */
LIMN_DETAIL_FUNCTION void limn_detail_count(limn_detail_words count, limn_detail_u64 amount) {
  const limn_word low = (limn_word)amount;
  const limn_word carry = limn_detail_add(count, low) + low < low ? 1 : 0;
  const limn_word high = (limn_word)(amount >> 32) + carry;
  if (high != 0) {
    limn_detail_add(count + 1, high);
  }
}

/* Sets a word that is 0 to `value`. Returns what it held. */
LIMN_DETAIL_FUNCTION limn_word limn_detail_claim(limn_detail_words word, limn_word value) {
  const limn_word held = limn_detail_load(word);
  return held != 0 ? held : limn_detail_swap_if(word, 0, value);
}

/* ---- Finding a core's buffer, and room in it ---- */

/* One use of a macro, as it runs. */
typedef struct limn_detail_call {
  limn_detail_buffer buffer;
  limn_word core;
  limn_word lane;
  limn_word site; /* A hash of the line and the text. */
  limn_word line;
  limn_word text_size;
  LIMN_DETAIL_CONSTANT const char*
      text; /* The file's name and the macro's texts, parted by NULs. */
} limn_detail_call;

LIMN_DETAIL_FUNCTION int limn_detail_is_selected(const LIMN_GLOBAL limn_detail_selection* selection,
                                                 limn_word number) {
  for (limn_word i = 0; i < selection->count && i < LIMN_DETAIL_MAX_RANGES; ++i) {
    if (number >= selection->ranges[i][0] && number <= selection->ranges[i][1]) {
      return 1;
    }
  }
  return selection->count == 0 ? 1 : 0;
}

/* All lanes of a core try the same buffers in the same order, so they agree without waiting. A core
 * that finds none gets the pool's head, which counts its records and keeps its failed asserts. */
LIMN_DETAIL_FUNCTION limn_detail_buffer limn_detail_take_buffer(limn_detail_buffer pool,
                                                                limn_word core) {
  const limn_word most_tries = 64;
  const limn_word count = pool->pool_count;
  const limn_word owner = core + 1;
  limn_word place = core < count ? core : core % count;
  for (limn_word tries = 0; tries < most_tries && tries < count; ++tries) {
    limn_detail_buffer buffer =
        (limn_detail_buffer)((limn_detail_words)pool + LIMN_DETAIL_OVERHEAD +
                             (limn_detail_u64)place * pool->pool_stride);
    const limn_word held = limn_detail_claim(&buffer->owner, owner);
    if (held == 0 || held == owner) {
      return buffer;
    }
    /* Cores that are a multiple of the count apart start at one place, and go separate ways. */
    place =
        (tries == 0 && count > most_tries ? limn_detail_first_sum(owner) >> 8 : place + 1) % count;
  }
  for (limn_word last = limn_detail_load(&pool->last_owner_turned_away); last < owner;) {
    last = limn_detail_swap_if(&pool->last_owner_turned_away, last, owner);
  }
  return pool;
}

/* Replaces a pool by the core's own buffer. Returns 0 if nothing is to be recorded. */
LIMN_DETAIL_FUNCTION int limn_detail_find_buffer(limn_detail_call* call, int heeds_selection) {
  limn_detail_buffer given = call->buffer;
  if (given == LIMN_DETAIL_NULL) {
    return 0;
  }
  if (given->pool_count == 0) {
    call->core = limn_detail_load(&given->owner) - 1;
  }
  if (heeds_selection != 0 && (given->cores.count | given->lanes.count) != 0 &&
      (limn_detail_is_selected(&given->cores, call->core) &
       limn_detail_is_selected(&given->lanes, call->lane)) == 0) {
    return 0;
  }
  if (given->pool_count != 0) {
    call->buffer = limn_detail_take_buffer(given, call->core);
  }
  return 1;
}

/* Adds `size` to a fill level, unless that passes `limit`; then, if `closes`, it sets it to just
 * above. Returns the level before. */
LIMN_DETAIL_FUNCTION limn_word limn_detail_fill(limn_detail_words level, limn_word size,
                                                limn_word limit, int closes) {
  limn_word start = limn_detail_load(level);
  while (start <= limit && (closes != 0 || size <= limit - start)) {
    const limn_word held =
        limn_detail_swap_if(level, start, size <= limit - start ? start + size : limit + 1);
    if (held == start) {
      break;
    }
    start = held;
  }
  return start;
}

/* Room for a record, or null. Once one has not fitted the buffer stays full, so that what it holds
 * has no gaps. Only a record that could never fit leaves it open. */
LIMN_DETAIL_FUNCTION limn_detail_words limn_detail_room(limn_detail_buffer buffer,
                                                        limn_detail_u64 wanted) {
  /* One addition is quickest, but many lanes that add large sizes at once could wrap around. */
  const limn_word largest_added = 4096;
  const limn_word capacity = buffer->capacity;
  if (wanted <= capacity && limn_detail_load(&buffer->used) <= capacity) {
    const limn_word size = (limn_word)wanted;
    const limn_word start = size <= largest_added
                                ? limn_detail_add(&buffer->used, size)
                                : limn_detail_fill(&buffer->used, size, capacity, 1);
    if (start <= capacity - size) {
      return (limn_detail_words)buffer + LIMN_DETAIL_OVERHEAD + start;
    }
    if (start <= capacity) {
      limn_detail_publish(&buffer->end, start + 1);
    }
  }
  limn_detail_count(buffer->dropped_words, wanted);
  return LIMN_DETAIL_NULL;
}

/* The reserve serves a full buffer. Most of it is kept for the first failure of each assert or
 * check. */
LIMN_DETAIL_FUNCTION limn_detail_words limn_detail_reserve_room(limn_detail_buffer buffer,
                                                                limn_word size,
                                                                int is_first_failure) {
  const limn_word limit =
      is_first_failure != 0 ? LIMN_DETAIL_RESERVE_SIZE : LIMN_DETAIL_RESERVE_SIZE / 4;
  const limn_word start = limn_detail_fill(&buffer->reserve_used, size, limit, 0);
  return start + size <= limit ? (limn_detail_words)buffer + LIMN_DETAIL_HEADER_SIZE + start
                               : LIMN_DETAIL_NULL;
}

/* Puts a site into a table of `size`. Returns 1 for just one lane of a core, and 0 after that; or
 * `if_full`. */
LIMN_DETAIL_FUNCTION int limn_detail_is_new_in(limn_detail_words table, limn_word size,
                                               limn_word site, int if_full) {
  for (limn_word tries = 0; tries < size; ++tries) {
    const limn_word held = limn_detail_claim(&table[((site >> 16) + tries) & (size - 1)], site);
    if (held == 0 || held == site) {
      return held == 0 ? 1 : 0;
    }
  }
  return if_full;
}

/* ---- Writing records ---- */

typedef struct limn_detail_record {
  limn_detail_words start;
  limn_detail_words next;
  limn_detail_check check;
} limn_detail_record;

LIMN_DETAIL_FUNCTION void limn_detail_put(limn_detail_record* record, limn_word word) {
  *record->next++ = word;
  limn_detail_add_to_check(&record->check, word);
}

LIMN_DETAIL_FUNCTION limn_word limn_detail_words_of(limn_word type) {
  return limn_detail_size_of(type) == 8 ? 2 : 1;
}

LIMN_DETAIL_FUNCTION void limn_detail_put_value(limn_detail_record* record, limn_word type,
                                                limn_detail_u64 bits) {
  limn_detail_put(record, (limn_word)bits);
  if (limn_detail_words_of(type) == 2) {
    limn_detail_put(record, (limn_word)(bits >> 32));
  }
}

LIMN_DETAIL_FUNCTION limn_word limn_detail_tag_size(limn_word tag) {
  return LIMN_DETAIL_IS_LONG_TAG(tag) ? 1 : 0;
}

LIMN_DETAIL_FUNCTION void limn_detail_put_tag(limn_detail_record* record, limn_word tag) {
  if (LIMN_DETAIL_IS_LONG_TAG(tag)) {
    limn_detail_put(record, tag);
  }
}

LIMN_DETAIL_FUNCTION void limn_detail_start(limn_detail_record* record,
                                            const limn_detail_call* call, limn_detail_words room) {
  record->start = room;
  record->next = room + 2;
  record->check.sum = limn_detail_first_sum(limn_detail_load(&call->buffer->owner));
  record->check.sum_of_sums = 0;
  limn_detail_put(record, call->site);
}

/* The head is written last, so a record that was cut off has none. */
LIMN_DETAIL_FUNCTION void limn_detail_finish(limn_detail_record* record,
                                             const limn_detail_call* call, limn_word kind,
                                             limn_word detail) {
  const limn_word most = LIMN_DETAIL_MAX_LANE;
  const limn_word head = kind | detail << 4 | (call->lane < most ? call->lane : most) << 8;
  limn_detail_add_to_check(&record->check, head);
  record->start[1] = limn_detail_check_value(&record->check);
  limn_detail_publish(record->start, head);
}

LIMN_DETAIL_FUNCTION limn_word limn_detail_site_size(limn_word text_size) {
  return LIMN_DETAIL_RECORD_START + 2 + (text_size + 3) / 4;
}

LIMN_DETAIL_FUNCTION void limn_detail_write_site(const limn_detail_call* call,
                                                 limn_detail_words room, limn_word text_size) {
  LIMN_DETAIL_CONSTANT const unsigned char* text =
      (LIMN_DETAIL_CONSTANT const unsigned char*)call->text;
  limn_detail_record record;
  limn_word last = 0;
  limn_detail_start(&record, call, room);
  limn_detail_put(&record, call->line);
  limn_detail_put(&record, text_size);
  for (limn_word left = text_size; left >= 4; left -= 4, text += 4) {
    limn_detail_put(&record, text[0] | (limn_word)text[1] << 8 | (limn_word)text[2] << 16 |
                                 (limn_word)text[3] << 24);
  }
  for (limn_word i = 0; i < text_size % 4; ++i) {
    last |= (limn_word)text[i] << (8 * i);
  }
  if (text_size % 4 != 0) {
    limn_detail_put(&record, last);
  }
  limn_detail_finish(&record, call, LIMN_DETAIL_SITE, text_size < call->text_size ? 1 : 0);
}

/* Other lanes do not wait for the one that writes a site's text, and may fill the buffer first. The
 * text then goes into the reserve. */
LIMN_DETAIL_FUNCTION void limn_detail_introduce_site(const limn_detail_call* call) {
  const limn_word size = limn_detail_site_size(call->text_size);
  if (call->buffer->pool_count == 0 &&
      limn_detail_is_new_in(call->buffer->seen, LIMN_DETAIL_SEEN_COUNT, call->site, 1) != 0) {
    limn_detail_words room = limn_detail_room(call->buffer, size);
    room = room != LIMN_DETAIL_NULL ? room : limn_detail_reserve_room(call->buffer, size, 0);
    if (room != LIMN_DETAIL_NULL) {
      limn_detail_write_site(call, room, call->text_size);
    }
  }
}

LIMN_DETAIL_FUNCTION void limn_detail_drop(const limn_detail_call* call, limn_detail_words count) {
  limn_detail_claim(&call->buffer->first_dropped_site, call->site);
  limn_detail_count(count, 1);
}

/* Starts a print with `size` words of its own. Returns 0 if it is not selected, or is dropped. */
LIMN_DETAIL_FUNCTION int limn_detail_begin(limn_detail_record* record, limn_detail_call* call,
                                           limn_detail_u64 size) {
  if (limn_detail_find_buffer(call, 1) == 0) {
    return 0;
  }
  if (limn_detail_load(&call->buffer->seen[(call->site >> 16) % LIMN_DETAIL_SEEN_COUNT]) !=
      call->site) {
    limn_detail_introduce_site(call);
  }
  limn_detail_words room = limn_detail_room(call->buffer, LIMN_DETAIL_RECORD_START + size);
  if (room == LIMN_DETAIL_NULL) {
    limn_detail_drop(call, call->buffer->dropped_records);
    return 0;
  }
  limn_detail_start(record, call, room);
  return 1;
}

/* This is the quick way for a scalar with a short tag. */
LIMN_DETAIL_FUNCTION void limn_detail_print_value(limn_detail_call* call, limn_word kind,
                                                  limn_word type, limn_detail_u64 bits) {
  limn_detail_record record;
  if (limn_detail_begin(&record, call, limn_detail_words_of(type)) != 0) {
    limn_detail_put_value(&record, type, bits);
    limn_detail_finish(&record, call, kind, type);
  }
}

/* Starts the record of a failed assert or check, which has `size` words after its index. It may go
 * into the reserve, or into the pool's head, so it names its core. Returns 0 if there is no room.
 */
LIMN_DETAIL_FUNCTION int limn_detail_begin_failure(limn_detail_record* record,
                                                   const limn_detail_call* call,
                                                   limn_detail_u64 index, limn_word size) {
  const limn_word whole = LIMN_DETAIL_RECORD_START + 3 + size;
  const limn_word most_text = 1024;
  limn_detail_buffer buffer = call->buffer;
  limn_detail_introduce_site(call);
  limn_detail_words room = limn_detail_room(buffer, whole);
  if (room == LIMN_DETAIL_NULL &&
      limn_detail_is_new_in(buffer->failed, LIMN_DETAIL_FAILED_COUNT, call->site, 0) != 0) {
    const limn_word text_size = call->text_size < most_text ? call->text_size : most_text;
    room = limn_detail_reserve_room(buffer, whole + limn_detail_site_size(text_size), 1);
    if (room != LIMN_DETAIL_NULL) {
      limn_detail_write_site(call, room + whole, text_size);
    }
  }
  room = room != LIMN_DETAIL_NULL ? room : limn_detail_reserve_room(buffer, whole, 0);
  if (room == LIMN_DETAIL_NULL) {
    return 0;
  }
  limn_detail_start(record, call, room);
  limn_detail_put(record, call->core);
  limn_detail_put_value(record, LIMN_TYPE_U64, index);
  return 1;
}

/* `index` is that of the element that failed, or all ones. */
LIMN_DETAIL_FUNCTION void limn_detail_fail_assert(limn_detail_call* call, limn_detail_u64 index) {
  limn_detail_record record;
  if (limn_detail_find_buffer(call, 0) == 0) {
    return;
  }
  if (limn_detail_begin_failure(&record, call, index, 0) != 0) {
    limn_detail_finish(&record, call, LIMN_DETAIL_ASSERT, 0);
  } else {
    limn_detail_drop(call, call->buffer->dropped_asserts);
  }
#ifdef __CUDA_ARCH__
  __threadfence_system(); /* A trap may come next, which must not overtake the record's head. */
#endif
}

/* ---- Reading the kernel's data ---- */

typedef unsigned short __attribute__((may_alias)) limn_detail_any16;
typedef limn_word __attribute__((may_alias)) limn_detail_any32;

/* Up to 4 bytes in one of OpenCL's address spaces. */
#define LIMN_DETAIL_READ(space, start, offset, size)                                        \
  ((size) == 1   ? ((const space unsigned char*)(start))[offset]                            \
   : (size) == 2 ? *(const space limn_detail_any16*)((const space char*)(start) + (offset)) \
                 : *(const space limn_detail_any32*)((const space char*)(start) + (offset)))

/* Where elements are. OpenCL C 1.2 has no pointer that fits all address spaces, so there one member
 * is set and the others are null. */
typedef struct limn_detail_data {
  const LIMN_GLOBAL void* start;
#ifdef __OPENCL_C_VERSION__
  const __local void* in_local;
  const LIMN_DETAIL_PRIVATE void* in_private;
  const __constant void* in_constant;
#endif
} limn_detail_data;

#ifdef __OPENCL_C_VERSION__
#define LIMN_DETAIL_DATA_IN(space, member)                                                 \
  __attribute__((overloadable)) LIMN_DETAIL_FUNCTION limn_detail_data limn_detail_data_at( \
      const volatile space void* start) {                                                  \
    limn_detail_data data = {0, 0, 0, 0};                                                  \
    data.member = (const space void*)start;                                                \
    return data;                                                                           \
  }
LIMN_DETAIL_DATA_IN(__global, start)
LIMN_DETAIL_DATA_IN(__local, in_local)
LIMN_DETAIL_DATA_IN(LIMN_DETAIL_PRIVATE, in_private)
LIMN_DETAIL_DATA_IN(__constant, in_constant)
#else
LIMN_DETAIL_FUNCTION limn_detail_data limn_detail_data_at(const volatile void* start) {
  limn_detail_data data;
  data.start = (const void*)(limn_detail_address)start; /* NOLINT(performance-no-int-to-ptr) */
  return data;
}
#endif

LIMN_DETAIL_FUNCTION limn_word limn_detail_read_word(limn_detail_data data, limn_detail_i64 offset,
                                                     limn_word size) {
#ifdef __OPENCL_C_VERSION__
  if (data.start == 0) {
    return data.in_private != 0
               ? LIMN_DETAIL_READ(LIMN_DETAIL_PRIVATE, data.in_private, offset, size)
           : data.in_constant != 0 ? LIMN_DETAIL_READ(__constant, data.in_constant, offset, size)
                                   : LIMN_DETAIL_READ(__local, data.in_local, offset, size);
  }
#endif
  return LIMN_DETAIL_READ(LIMN_GLOBAL, data.start, offset, size);
}

LIMN_DETAIL_FUNCTION limn_detail_u64 limn_detail_read(limn_detail_data data, limn_detail_i64 index,
                                                      limn_word size) {
  const limn_detail_i64 offset = index * size;
  const limn_detail_u64 high = size == 8 ? limn_detail_read_word(data, offset + 4, 4) : 0;
  return high << 32 | limn_detail_read_word(data, offset, size);
}

/* The same for a local variable. */
LIMN_DETAIL_FUNCTION limn_detail_u64 limn_detail_read_own(const LIMN_DETAIL_PRIVATE void* value,
                                                          limn_word size) {
  const limn_detail_u64 high = size == 8 ? LIMN_DETAIL_READ(LIMN_DETAIL_PRIVATE, value, 4, 4) : 0;
  return high << 32 | LIMN_DETAIL_READ(LIMN_DETAIL_PRIVATE, value, 0, size);
}

/* ---- Vectors, strings and formats ---- */

/* One value of a print. A scalar has only `bits`, and a vector only `data`. A string has both, and
 * its `bits` are its address. */
typedef struct limn_detail_argument {
  limn_word tag;
  int length; /* A string's; -1 if a NUL ends it. */
  limn_detail_u64 bits;
  limn_detail_data data;
} limn_detail_argument;

LIMN_DETAIL_FUNCTION int limn_detail_is_null(limn_detail_data data) {
#ifdef __OPENCL_C_VERSION__
  if (data.in_local != 0 || data.in_private != 0 || data.in_constant != 0) {
    return 0;
  }
#endif
  return data.start == LIMN_DETAIL_NULL ? 1 : 0;
}

/* Returns a string's tag with its form and its length. If only its address is to be shown it is not
 * read, for it may be no string at all. */
LIMN_DETAIL_FUNCTION limn_word limn_detail_measure_string(const limn_detail_argument* string,
                                                          int shows_address) {
  const limn_word type = LIMN_DETAIL_TYPE_IN(string->tag);
  const int limit = LIMN_DEVICE_STRING_LIMIT;
  int length = string->length;
  if (shows_address != 0) {
    return type;
  }
  if (length < 0) {
    if (limn_detail_is_null(string->data) != 0) {
      return LIMN_DETAIL_TAG(type, LIMN_DETAIL_NULL_STRING, 0);
    }
    length = 0;
    while (length <= limit && limn_detail_read_word(string->data, length, 1) != 0) {
      ++length;
    }
  }
  return length > limit ? LIMN_DETAIL_TAG(type, LIMN_DETAIL_CUT_STRING, (limn_word)limit)
                        : LIMN_DETAIL_TAG(type, LIMN_DETAIL_STRING, (limn_word)length);
}

/* Returns the size of each of a vector's components, or of a string's characters. */
LIMN_DETAIL_FUNCTION limn_word limn_detail_item_size(limn_word tag) {
  return LIMN_DETAIL_FORM_IN(tag) == LIMN_DETAIL_VECTOR
             ? limn_detail_size_of(LIMN_DETAIL_TYPE_IN(tag))
             : 1;
}

/* Returns how many words a value takes after its tag. */
LIMN_DETAIL_FUNCTION limn_word limn_detail_value_size(limn_word tag) {
  const limn_word items = (LIMN_DETAIL_COUNT_IN(tag) * limn_detail_item_size(tag) + 3) / 4;
  return LIMN_DETAIL_FORM_IN(tag) == LIMN_DETAIL_VECTOR
             ? items
             : limn_detail_words_of(LIMN_DETAIL_TYPE_IN(tag)) + items;
}

LIMN_DETAIL_FUNCTION void limn_detail_put_argument(limn_detail_record* record,
                                                   const limn_detail_argument* argument) {
  const limn_word tag = argument->tag;
  const limn_word size = limn_detail_item_size(tag);
  const limn_word bytes = LIMN_DETAIL_COUNT_IN(tag) * size;
  const limn_word step = size < 4 ? size : 4;
  limn_word word = 0;
  limn_detail_put_tag(record, tag);
  if (LIMN_DETAIL_FORM_IN(tag) != LIMN_DETAIL_VECTOR) {
    limn_detail_put_value(record, LIMN_DETAIL_TYPE_IN(tag), argument->bits);
  }
  for (limn_word offset = 0; offset < bytes; offset += step) {
    word |= limn_detail_read_word(argument->data, offset, step) << (offset % 4 * 8);
    if ((offset + step) % 4 == 0 || offset + step == bytes) {
      limn_detail_put(record, word);
      word = 0;
    }
  }
}

LIMN_DETAIL_FUNCTION void limn_detail_print_argument(limn_detail_call* call, limn_word kind,
                                                     limn_detail_argument* argument) {
  limn_detail_record record;
  if (call->buffer == LIMN_DETAIL_NULL) {
    return;
  }
  if (LIMN_DETAIL_FORM_IN(argument->tag) == LIMN_DETAIL_STRING) {
    argument->tag = limn_detail_measure_string(argument, kind == LIMN_DETAIL_VALUE_HEX ? 1 : 0);
  }
  const limn_word tag = argument->tag;
  const limn_word size = limn_detail_tag_size(tag) + limn_detail_value_size(tag);
  if (limn_detail_begin(&record, call, size) != 0) {
    limn_detail_put_argument(&record, argument);
    limn_detail_finish(&record, call, kind, LIMN_DETAIL_SHORT_TAG(tag));
  }
}

/* Returns whether the field for the value at `index` ends in x, X or p. */
LIMN_DETAIL_FUNCTION int limn_detail_shows_address(LIMN_DETAIL_CONSTANT const char* format,
                                                   limn_word index) {
  limn_word opened = 0;
  for (; *format != 0; ++format) {
    if (format[0] == '{' && format[1] == '{') {
      ++format;
    } else if (format[0] == '{') {
      ++opened;
    } else if (format[0] == '}' && opened > index) {
      return format[-1] == 'x' || format[-1] == 'X' || format[-1] == 'p' ? 1 : 0;
    }
  }
  return 0;
}

/* The format is what the call's text has from `format_start` on. */
LIMN_DETAIL_FUNCTION void limn_detail_print_format(limn_detail_call* call, limn_word format_start,
                                                   limn_word count,
                                                   limn_detail_argument* arguments) {
  const limn_word in_word = LIMN_DETAIL_TAGS_IN_WORD;
  limn_detail_record record;
  limn_word size = count > in_word ? 2 : 1;
  limn_word first_tags = 0;
  limn_word later_tags = 0;
  if (call->buffer == LIMN_DETAIL_NULL) {
    return;
  }
  for (limn_word i = 0; i < count; ++i) {
    if (LIMN_DETAIL_FORM_IN(arguments[i].tag) == LIMN_DETAIL_STRING) {
      arguments[i].tag = limn_detail_measure_string(
          &arguments[i], limn_detail_shows_address(call->text + format_start, i));
    }
    const limn_word tag = arguments[i].tag;
    const limn_word in_place = LIMN_DETAIL_SHORT_TAG(tag) << (i % in_word * 4);
    first_tags |= i < in_word ? in_place : 0;
    later_tags |= i < in_word ? 0 : in_place;
    size += limn_detail_tag_size(tag) + limn_detail_value_size(tag);
  }
  if (limn_detail_begin(&record, call, size) == 0) {
    return;
  }
  limn_detail_put(&record, first_tags);
  if (count > in_word) {
    limn_detail_put(&record, later_tags);
  }
  for (limn_word i = 0; i < count; ++i) {
    limn_detail_put_argument(&record, &arguments[i]);
  }
  if (count > in_word) {
    limn_detail_finish(&record, call, LIMN_DETAIL_LONG_FORMAT, count - in_word);
  } else {
    limn_detail_finish(&record, call, LIMN_DETAIL_FORMAT, count);
  }
}

/* ---- Tensors ---- */

#if (defined(__SSE2__) || defined(__ARM_NEON)) && !defined(__CUDACC__)

typedef limn_word __attribute__((vector_size(16))) limn_detail_quad;

/* Compilers do not vectorise a copy with a check at -O2, and it has to keep up with `memcpy`. This
 * defines a function that copies `count` words, a multiple of 8, in vectors of `width`, and returns
 * their check. Each lane has a check of its own, and those add up to that of all words in a row. */
#define LIMN_DETAIL_DEFINE_PUT_BLOCKS(attributes, name, mixed, width, ...)                  \
  attributes LIMN_DETAIL_FUNCTION limn_detail_check name(                                   \
      limn_detail_words to, const LIMN_GLOBAL void* from, limn_word count) {                \
    typedef limn_word __attribute__((vector_size(4 * width), aligned(4), may_alias)) block; \
    const block places = {__VA_ARGS__};                                                     \
    block sums = places - places;                                                           \
    block sums_of_sums = sums;                                                              \
    _Pragma("GCC unroll 8") for (limn_detail_address i = 0; i < count / width; ++i) {       \
      const block words = ((const LIMN_GLOBAL block*)from)[i];                              \
      ((LIMN_GLOBAL block*)to)[i] = words;                                                  \
      sums += mixed(words);                                                                 \
      sums_of_sums += sums;                                                                 \
    }                                                                                       \
    const union {                                                                           \
      block whole;                                                                          \
      limn_detail_quad quads[width / 4];                                                    \
    } first = {sums}, second = {sums_of_sums * width - sums * places};                      \
    return limn_detail_add_lanes(first.quads, second.quads, width / 4);                     \
  }

LIMN_DETAIL_FUNCTION limn_detail_check limn_detail_add_lanes(const limn_detail_quad* sums,
                                                             const limn_detail_quad* sums_of_sums,
                                                             limn_word count) {
  const limn_detail_quad first = count == 1 ? sums[0] : sums[0] + sums[1];
  const limn_detail_quad second = count == 1 ? sums_of_sums[0] : sums_of_sums[0] + sums_of_sums[1];
  const limn_detail_check check = {first[0] + first[1] + first[2] + first[3],
                                   second[0] + second[1] + second[2] + second[3]};
  return check;
}

LIMN_DETAIL_DEFINE_PUT_BLOCKS(, limn_detail_put_blocks, LIMN_DETAIL_MIXED, 4U, 0, 1, 2, 3)

/* Asking the processor would take a library, so the host that made the buffer says what it has. */
#if defined(__x86_64__) && !defined(__OPENCL_C_VERSION__) && !defined(__CHAR_UNSIGNED__)
/* A shuffle stands in for the shift, which on AMD's cores would wait for the unit that stores. */
typedef char __attribute__((vector_size(32))) limn_detail_bytes;
#define LIMN_DETAIL_HIGH_HALVES 2, 3, -1, -1, 6, 7, -1, -1, 10, 11, -1, -1, 14, 15, -1, -1
#define LIMN_DETAIL_MIXED_BY_SHUFFLE(words) \
  ((words) ^                                \
   (block)__builtin_ia32_pshufb256(         \
       (limn_detail_bytes)(words),          \
       __extension__(limn_detail_bytes){LIMN_DETAIL_HIGH_HALVES, LIMN_DETAIL_HIGH_HALVES}))
LIMN_DETAIL_DEFINE_PUT_BLOCKS(__attribute__((target("avx2"))), limn_detail_put_wide_blocks,
                              LIMN_DETAIL_MIXED_BY_SHUFFLE, 8U, 0, 1, 2, 3, 4, 5, 6, 7)
#else
#define limn_detail_put_wide_blocks limn_detail_put_blocks
#endif

#endif

/* Copies whole words from the start of contiguous data, and returns how many bytes that was. */
LIMN_DETAIL_FUNCTION limn_word limn_detail_put_words(limn_detail_record* record,
                                                     limn_detail_data data, limn_word bytes,
                                                     limn_word flags) {
  const LIMN_GLOBAL limn_detail_any32* from = (const LIMN_GLOBAL limn_detail_any32*)data.start;
  const limn_word count =
      from != LIMN_DETAIL_NULL && (limn_detail_address)from % 4 == 0 ? bytes / 4 : 0;
  limn_word done = 0;
  limn_detail_record own; /* The compiler knows that no store to the buffer changes this copy. */
  own.next = record->next;
  own.check.sum = record->check.sum;
  own.check.sum_of_sums = record->check.sum_of_sums;
  (void)flags;
#ifdef LIMN_DETAIL_DEFINE_PUT_BLOCKS
  /* Only one side can be aligned, and the loads gain more by it than the stores. */
  for (; done < count && (limn_detail_address)(from + done) % 32 != 0; ++done) {
    limn_detail_put(&own, from[done]);
  }
  const limn_word in_blocks = (count - done) / 8 * 8;
  limn_detail_check blocks;
  if ((flags & LIMN_DETAIL_HOST_HAS_AVX2) != 0) {
    blocks = limn_detail_put_wide_blocks(own.next, from + done, in_blocks);
  } else {
    blocks = limn_detail_put_blocks(own.next, from + done, in_blocks);
  }
  own.check.sum_of_sums += in_blocks * own.check.sum + blocks.sum_of_sums;
  own.check.sum += blocks.sum;
  own.next += in_blocks;
  done += in_blocks;
#endif
  for (; done < count; ++done) {
    limn_detail_put(&own, from[done]);
  }
  record->next = own.next;
  record->check.sum = own.check.sum;
  record->check.sum_of_sums = own.check.sum_of_sums;
  return 4 * count;
}

typedef struct limn_detail_tensor {
  limn_word type;
  limn_word rank;
  int is_strided;
  limn_detail_i64 shape[LIMN_DETAIL_MAX_RANK];
  limn_detail_i64 strides[LIMN_DETAIL_MAX_RANK];
} limn_detail_tensor;

/* Turns a tensor of vectors of `vector_size` bytes into one of scalars, with one more axis. A
 * vector may have room for more components than it has. */
LIMN_DETAIL_FUNCTION void limn_detail_add_vector_axis(limn_detail_tensor* tensor,
                                                      limn_word components, limn_word vector_size) {
  const limn_word room = vector_size / limn_detail_size_of(tensor->type);
  limn_detail_u64 stride = room; /* It wraps only for a tensor that no buffer holds. */
  for (limn_word axis = tensor->rank; axis-- > 0;) {
    tensor->strides[axis] =
        tensor->is_strided != 0 ? tensor->strides[axis] * room : (limn_detail_i64)stride;
    stride *= (limn_detail_u64)tensor->shape[axis];
  }
  tensor->shape[tensor->rank] = components;
  tensor->strides[tensor->rank++] = 1;
  tensor->is_strided |= components < room ? 1 : 0;
}

/* As it is recorded: a negative length stays negative, and its tensor has no elements. */
LIMN_DETAIL_FUNCTION int limn_detail_length(limn_detail_i64 length) {
  const int most = 0x7fffffff;
  return length > most ? most : (int)(length < -most ? -most : length);
}

LIMN_DETAIL_FUNCTION limn_detail_u64 limn_detail_element_count(const limn_detail_tensor* tensor) {
  const limn_detail_u64 most = 0xffffffffU; /* No buffer holds as many. */
  limn_detail_u64 count = 1;
  for (limn_word axis = 0; axis < tensor->rank; ++axis) {
    const int length = limn_detail_length(tensor->shape[axis]);
    count *= length < 0 ? 0 : (limn_word)length;
    count = count < most ? count : most;
  }
  return count;
}

/* The index of the element after the one at `index`, whose coordinates are in `place`. */
LIMN_DETAIL_FUNCTION limn_detail_i64 limn_detail_next_index(const limn_detail_tensor* tensor,
                                                            volatile int* place,
                                                            limn_detail_i64 index) {
  for (limn_word axis = tensor->rank; axis-- > 0;) {
    const int next = place[axis] + 1;
    if (next < tensor->shape[axis]) {
      place[axis] = next;
      return index + tensor->strides[axis];
    }
    index -= tensor->strides[axis] * (next - 1);
    place[axis] = 0;
  }
  return index;
}

/* Packs the elements from the `first` on, one by one. */
LIMN_DETAIL_FUNCTION void limn_detail_put_elements(limn_detail_record* record,
                                                   const limn_detail_tensor* tensor,
                                                   limn_detail_data data, limn_word first,
                                                   limn_word count) {
  const limn_word size = limn_detail_size_of(tensor->type);
  volatile int place[LIMN_DETAIL_MAX_RANK]; /* Volatile, or clearing it becomes `memset`. */
  limn_detail_i64 index = first;
  limn_word word = 0;
  for (limn_word axis = 0; axis < tensor->rank; ++axis) {
    place[axis] = 0;
  }
  for (limn_word i = first; i < count; ++i) {
    const limn_detail_u64 bits = limn_detail_read(data, index, size);
    word |= (limn_word)bits << (i * size % 4 * 8);
    if ((i + 1) * size % 4 == 0 || i + 1 == count) {
      limn_detail_put_value(record, tensor->type, size == 8 ? bits : word);
      word = 0;
    }
    index = tensor->is_strided != 0 ? limn_detail_next_index(tensor, place, index) : index + 1;
  }
}

LIMN_DETAIL_FUNCTION void limn_detail_print_tensor(limn_detail_call* call, limn_word kind,
                                                   const limn_detail_tensor* tensor,
                                                   limn_detail_data data) {
  const limn_word size = limn_detail_size_of(tensor->type);
  const limn_detail_u64 count = limn_detail_element_count(tensor);
  const limn_word before_elements = limn_detail_tag_size(tensor->type) + 1 + tensor->rank;
  limn_detail_record record;
  if (limn_detail_begin(&record, call, before_elements + ((count * size + 3) >> 2)) == 0) {
    return;
  }
  limn_detail_put_tag(&record, tensor->type);
  limn_detail_put(&record, tensor->rank);
  for (limn_word axis = 0; axis < tensor->rank; ++axis) {
    limn_detail_put(&record, (limn_word)limn_detail_length(tensor->shape[axis]));
  }
  const limn_word copied =
      tensor->is_strided != 0
          ? 0
          : limn_detail_put_words(&record, data, (limn_word)count * size, call->buffer->flags);
  if (copied < count * size) {
    limn_detail_put_elements(&record, tensor, data, copied / size, (limn_word)count);
  }
  limn_detail_finish(&record, call, kind, LIMN_DETAIL_SHORT_TAG(tensor->type));
}

/* It looks at the bits, so -ffast-math cannot assume the answer. */
LIMN_DETAIL_FUNCTION int limn_detail_is_finite(limn_word type, limn_detail_u64 bits) {
  limn_word ones = 0; /* A NaN or an infinity has all of these. */
  switch (type) {
    case LIMN_TYPE_F64:
      return (bits >> 52 & 0x7ff) != 0x7ff ? 1 : 0;
    case LIMN_TYPE_F32:
      ones = 0x7f800000;
      break;
    case LIMN_TYPE_F16:
      ones = 0x7c00;
      break;
    case LIMN_TYPE_BF16:
      ones = 0x7f80;
      break;
    case LIMN_TYPE_F8E4M3:
      ones = 0x7f;
      break;
    case LIMN_TYPE_F8E5M2:
      ones = 0x7c;
      break;
    case LIMN_TYPE_F8E8M0:
      ones = 0xff;
      break;
    default: /* The two without a negative zero have their NaN in its place. */
      return bits != 0x80 ? 1 : 0;
  }
  return ((limn_word)bits & ones) != ones ? 1 : 0;
}

/* Checks `count` scalars or vectors of `stride` bytes each. A vector with unused room has room for
 * a power of two of components. */
LIMN_DETAIL_FUNCTION void limn_detail_check_finite(limn_detail_call* call, limn_word tag,
                                                   limn_word stride, limn_detail_data data,
                                                   limn_detail_i64 count) {
  const limn_word type = LIMN_DETAIL_TYPE_IN(tag);
  const limn_word components = LIMN_DETAIL_COUNT_IN(tag);
  const limn_word size = limn_detail_size_of(type);
  const limn_word room = components != 0 ? stride / size : 1;
  limn_detail_buffer given = call->buffer;
  for (limn_detail_i64 index = 0; index < count * room; ++index) {
    if (components != 0 && ((limn_word)index & (room - 1)) >= components) {
      continue;
    }
    const limn_detail_u64 bits = limn_detail_read(data, index, size);
    limn_detail_record record;
    if (limn_detail_is_finite(type, bits) != 0) {
      continue;
    }
    call->buffer = given;
    if (limn_detail_find_buffer(call, 1) == 0) {
      return;
    }
    if (limn_detail_begin_failure(&record, call, (limn_detail_u64)index,
                                  limn_detail_tag_size(type) + limn_detail_words_of(type)) != 0) {
      limn_detail_put_tag(&record, type);
      limn_detail_put_value(&record, type, bits);
      limn_detail_finish(&record, call, LIMN_DETAIL_NON_FINITE, LIMN_DETAIL_SHORT_TAG(type));
    } else {
      limn_detail_drop(call, call->buffer->dropped_records);
      limn_detail_count(call->buffer->dropped_non_finite, 1);
    }
  }
}

/* ---- What is worked out while compiling ---- */

/* C++ evaluates these as constants. C leaves it to the optimiser, which must unroll the loops. */
#if defined(__cplusplus) && defined(__CUDACC__)
#define LIMN_DETAIL_FOLDED static constexpr __host__ __device__
#define LIMN_DETAIL_UNROLL
#elif defined(__cplusplus)
#define LIMN_DETAIL_FOLDED __attribute__((unused)) static constexpr
#define LIMN_DETAIL_UNROLL
#else
#define LIMN_DETAIL_FOLDED __attribute__((always_inline)) LIMN_DETAIL_FUNCTION
#if defined(__OPTIMIZE__) && defined(__clang__)
#define LIMN_DETAIL_UNROLL _Pragma("unroll 1024")
#elif defined(__OPTIMIZE__)
#define LIMN_DETAIL_UNROLL _Pragma("GCC unroll 1024")
#else
#define LIMN_DETAIL_UNROLL
#endif
#endif

/* FNV-1a, mixed once more. It is never 0. */
LIMN_DETAIL_FOLDED limn_word limn_detail_hash(LIMN_DETAIL_CONSTANT const char* text, limn_word size,
                                              limn_word line) {
  const limn_word prime = 16777619;
  limn_word hash = (2166136261U ^ line) * prime;
  LIMN_DETAIL_UNROLL
  for (limn_word i = 0; i < size; ++i) {
    hash = (hash ^ (unsigned char)text[i]) * prime;
  }
  return (hash ^ hash >> 15) * 0x2c1b3c6dU | 1;
}

/* A field of a format is `{}`, or `{:[[fill]align][sign][#][0][width][.precision][letter]}`. A
 * character that is left out is 0. The host reads fields with this code too. */
typedef struct limn_detail_field {
  int size; /* In characters; 0 if this is no field. */
  int fill;
  int align;
  int sign;
  int shows_base;
  int pads_with_zeros;
  int width;
  int precision; /* -1 if it has none. */
  int letter;
} limn_detail_field;

#define LIMN_DETAIL_IS_DIGIT(c) ((c) >= '0' && (c) <= '9')
#define LIMN_DETAIL_IS_LETTER(c) (((c) | 0x20) >= 'a' && ((c) | 0x20) <= 'z')
#define LIMN_DETAIL_IS_ALIGN(c) ((c) == '<' || (c) == '>' || (c) == '^')

/* Reads up to three digits at `*place`, and moves on. Returns -1 if there are none. */
LIMN_DETAIL_FOLDED int limn_detail_read_number(LIMN_DETAIL_CONSTANT const char* text, int* place) {
  int number = LIMN_DETAIL_IS_DIGIT(text[*place]) ? text[(*place)++] - '0' : -1;
  number = LIMN_DETAIL_IS_DIGIT(text[*place]) ? 10 * number + (text[(*place)++] - '0') : number;
  return LIMN_DETAIL_IS_DIGIT(text[*place]) ? 10 * number + (text[(*place)++] - '0') : number;
}

/* `text` starts with `{` and ends with a NUL. There is no loop here, so that C can fold it. */
LIMN_DETAIL_FOLDED limn_detail_field limn_detail_read_field(LIMN_DETAIL_CONSTANT const char* text) {
  limn_detail_field field = {0, 0, 0, 0, 0, 0, 0, -1, 0};
  int place = 2;
  if (text[1] != ':') {
    field.size = text[1] == '}' ? 2 : 0;
    return field;
  }
  if (text[2] >= ' ' && text[2] <= '~' && text[2] != '{' && text[2] != '}' &&
      LIMN_DETAIL_IS_ALIGN(text[3])) {
    field.fill = (unsigned char)text[place++];
  }
  field.align = LIMN_DETAIL_IS_ALIGN(text[place]) ? text[place++] : 0;
  field.sign = text[place] == '+' || text[place] == '-' || text[place] == ' ' ? text[place++] : 0;
  field.shows_base = text[place] == '#' ? text[place++] : 0;
  field.pads_with_zeros = text[place] == '0' ? text[place++] : 0;
  field.width = LIMN_DETAIL_IS_DIGIT(text[place]) ? limn_detail_read_number(text, &place) : 0;
  if (text[place] == '.' && LIMN_DETAIL_IS_DIGIT(text[place + 1])) {
    ++place;
    field.precision = limn_detail_read_number(text, &place);
  }
  field.letter = LIMN_DETAIL_IS_LETTER(text[place]) ? text[place++] : 0;
  field.size = text[place] == '}' ? place + 1 : 0;
  return field;
}

/* What a value is, as far as a field cares. A vector is what its components are. */
enum { LIMN_DETAIL_AN_INTEGER, LIMN_DETAIL_A_FLOAT, LIMN_DETAIL_A_POINTER, LIMN_DETAIL_A_STRING };

LIMN_DETAIL_FOLDED limn_word limn_detail_family_of(limn_word tag) {
  const limn_word type = LIMN_DETAIL_TYPE_IN(tag);
  if (LIMN_DETAIL_FORM_IN(tag) >= LIMN_DETAIL_STRING) {
    return LIMN_DETAIL_A_STRING;
  }
  if (LIMN_DETAIL_IS_FLOAT(type)) {
    return LIMN_DETAIL_A_FLOAT;
  }
  return type >= LIMN_TYPE_POINTER32 ? LIMN_DETAIL_A_POINTER : LIMN_DETAIL_AN_INTEGER;
}

LIMN_DETAIL_FOLDED int limn_detail_field_suits(const limn_detail_field* field, limn_word family) {
  const int letter = field->letter;
  const int small = letter | 0x20;
  const int is_integer = family == LIMN_DETAIL_AN_INTEGER ? 1 : 0;
  const int is_number = family <= LIMN_DETAIL_A_FLOAT ? 1 : 0;
  const int is_whole = field->precision < 0 ? 1 : 0;
  const int is_bare = (field->sign | field->pads_with_zeros) == 0 ? 1 : 0;
  if (small == 'x' || letter == 'b' || letter == 'o') {
    return is_whole;
  }
  if (field->shows_base != 0) {
    return 0;
  }
  if (small == 'e' || small == 'f' || small == 'g') {
    return is_number;
  }
  if (letter == 'd' || letter == 'c') {
    return is_integer & is_whole & (letter == 'd' ? 1 : is_bare);
  }
  if (letter == 'p') {
    return is_number != 0 ? 0 : is_whole;
  }
  if (family == LIMN_DETAIL_A_STRING) {
    return letter == 0 || letter == 's' ? is_bare : 0;
  }
  return letter == 0 && (is_whole != 0 || family == LIMN_DETAIL_A_FLOAT) ? 1 : 0;
}

/* Returns whether a format has one of printf's conversions as a word of its own. So `5% done` and
 * `i%d` have none. */
LIMN_DETAIL_FOLDED int limn_detail_has_conversion(LIMN_DETAIL_CONSTANT const char* format,
                                                  limn_word size) {
  int found = 0;
  int is_open = 0;
  int may_open = 1;
  LIMN_DETAIL_UNROLL
  for (limn_word i = 0; i < size; ++i) {
    const char c = format[i];
    const int is_last = LIMN_DETAIL_IS_LETTER(format[i + 1]) ? 0 : is_open;
    if (c == 'c' || c == 'd' || c == 'e' || c == 'f' || c == 'g' || c == 'i' || c == 'p' ||
        c == 's' || c == 'u' || c == 'x' || c == 'X') {
      found |= is_last;
    }
    if (!LIMN_DETAIL_IS_DIGIT(c) && c != '.' && c != '-' && c != '+' && c != '#' && c != 'l' &&
        c != 'h' && c != 'z') {
      is_open = c == '%' ? may_open : 0;
    }
    may_open = LIMN_DETAIL_IS_LETTER(c) || LIMN_DETAIL_IS_DIGIT(c) || c == '%' ? 0 : 1;
  }
  return found;
}

/* Returns how many fields a format has, or -1 if a brace is astray. Their places, of 16 bits each,
 * are shifted into the four `starts`, since Clang could not follow an index that varies. */
LIMN_DETAIL_FOLDED int limn_detail_find_fields(LIMN_DETAIL_CONSTANT const char* format,
                                               limn_word size, limn_detail_u64* starts) {
  int count = 0;
  int is_astray = 0;
  int is_open = 0;
  limn_word resume = 0;
  LIMN_DETAIL_UNROLL
  for (limn_word i = 0; i < size; ++i) {
    if (i < resume || (format[i] != '{' && format[i] != '}')) {
      continue;
    }
    if (is_open != 0) {
      is_open = 0;
    } else if (format[i + 1] == format[i]) {
      resume = i + 2;
    } else if (format[i] == '{') {
      starts[3] = starts[3] << 16 | starts[2] >> 48;
      starts[2] = starts[2] << 16 | starts[1] >> 48;
      starts[1] = starts[1] << 16 | starts[0] >> 48;
      starts[0] = starts[0] << 16 | i;
      ++count;
      is_open = 1;
    } else {
      is_astray = 1;
    }
  }
  return is_astray != 0 ? -1 : count;
}

enum {
  LIMN_DETAIL_GOOD_FORMAT,
  LIMN_DETAIL_PRINTF_FORMAT,
  LIMN_DETAIL_WRONG_FIELDS,
  LIMN_DETAIL_UNSUITED_FIELD
};
#define LIMN_DETAIL_PRINTF_FORMAT_TEXT \
  "LIMN_PRINTF is not printf: write {} for %d or %s, and {:8.3f} for %8.3f"
#define LIMN_DETAIL_WRONG_FIELDS_TEXT                                                           \
  "LIMN_PRINTF needs one field such as {}, {:x} or {:8.3f} for each value, and {{ or }} for a " \
  "brace"
#define LIMN_DETAIL_UNSUITED_FIELD_TEXT \
  "a field of this LIMN_PRINTF does not suit its value, as {:d} a float or {:.3} an integer"

/* `families` has two bits for each of `count` values. */
LIMN_DETAIL_FOLDED int limn_detail_judge_format(LIMN_DETAIL_CONSTANT const char* format,
                                                limn_word size, int count, limn_word families) {
  const int judged = count <= LIMN_DETAIL_MAX_VALUES ? count : 0;
  limn_detail_u64 starts[4] = {0, 0, 0, 0};
  int verdict = LIMN_DETAIL_GOOD_FORMAT;
  if (limn_detail_has_conversion(format, size) != 0) {
    return LIMN_DETAIL_PRINTF_FORMAT;
  }
  if (limn_detail_find_fields(format, size, starts) != count) {
    return LIMN_DETAIL_WRONG_FIELDS;
  }
  LIMN_DETAIL_UNROLL
  for (int i = 0; i < judged; ++i) {
    const int later = count - 1 - i;
    const limn_detail_field field =
        limn_detail_read_field(format + (starts[later / 4] >> (later % 4 * 16) & 0xffff));
    if (field.size == 0) {
      verdict = LIMN_DETAIL_WRONG_FIELDS;
    } else if (limn_detail_field_suits(&field, families >> (2 * i) & 3) == 0) {
      verdict = LIMN_DETAIL_UNSUITED_FIELD;
    }
  }
  return verdict;
}

/* ---- The types of values ---- */

#define LIMN_DETAIL_INTEGER(size, is_signed) \
  (((size) == 1   ? LIMN_TYPE_U8             \
    : (size) == 2 ? LIMN_TYPE_U16            \
    : (size) == 4 ? LIMN_TYPE_U32            \
                  : LIMN_TYPE_U64) -         \
   (is_signed))
#define LIMN_DETAIL_POINTER(size) ((size) == 4 ? LIMN_TYPE_POINTER32 : LIMN_TYPE_POINTER64)

#define LIMN_DETAIL_STRING_TAG(size) \
  LIMN_DETAIL_TAG(LIMN_DETAIL_POINTER(size), LIMN_DETAIL_STRING, 0)
/* Clang packs a vector of bools into bits, so that cannot be printed. */
#define LIMN_DETAIL_VECTOR_TAG(type, components)                    \
  ((int)(type) <= (int)LIMN_TYPE_BOOL || (int)(components) > 0x7fff \
       ? (int)LIMN_TYPE_NONE                                        \
       : LIMN_DETAIL_TAG((int)(type), (int)LIMN_DETAIL_VECTOR, (int)(components) & 0x7fff))

/* One of Clang's vectors may have room for more components than it has. */
#ifdef __is_identifier
#if !__is_identifier(__builtin_vectorelements)
#define LIMN_DETAIL_COMPONENTS(vector) __builtin_vectorelements(vector)
#endif
#endif
#if !defined(LIMN_DETAIL_COMPONENTS) && defined(__OPENCL_C_VERSION__)
#define LIMN_DETAIL_COMPONENTS(vector) \
  _Generic((vector) < (vector), char3: 3, short3: 3, int3: 3, long3: 3, default: vec_step(vector))
#elif !defined(LIMN_DETAIL_COMPONENTS)
#define LIMN_DETAIL_COMPONENTS(vector) (sizeof(vector) / sizeof((vector)[0]))
#endif

#ifdef __cplusplus

extern "C++" {

#ifdef __CUDACC__
struct __half;
struct __nv_bfloat16;
struct __nv_fp8_e4m3;
struct __nv_fp8x2_e4m3;
struct __nv_fp8x4_e4m3;
struct __nv_fp8_e5m2;
struct __nv_fp8x2_e5m2;
struct __nv_fp8x4_e5m2;
struct __nv_fp8_e8m0;
struct __nv_fp8x2_e8m0;
struct __nv_fp8x4_e8m0;
#endif

namespace limn {

/* The LIMN_TYPE_ of Value. Specialise it for a class of your own that holds just such a value. */
template <typename Value, bool IsEnum = __is_enum(Value)>
inline constexpr limn_word print_type = LIMN_TYPE_NONE;
template <typename Value>
inline constexpr limn_word print_type<Value, true> = print_type<__underlying_type(Value)>;
template <typename Value>
inline constexpr limn_word print_type<Value*, false> = LIMN_DETAIL_POINTER(sizeof(Value*));

#define LIMN_DETAIL_PRINT_TYPE(Value, type) \
  template <>                               \
  inline constexpr limn_word print_type<Value> = type
#define LIMN_DETAIL_INTEGER_TYPE(Value) \
  LIMN_DETAIL_PRINT_TYPE(Value, LIMN_DETAIL_INTEGER(sizeof(Value), (Value) - 1 < 1 ? 1 : 0))
LIMN_DETAIL_PRINT_TYPE(bool, LIMN_TYPE_BOOL);
LIMN_DETAIL_INTEGER_TYPE(char);
LIMN_DETAIL_INTEGER_TYPE(signed char);
LIMN_DETAIL_INTEGER_TYPE(unsigned char);
LIMN_DETAIL_INTEGER_TYPE(short);
LIMN_DETAIL_INTEGER_TYPE(unsigned short);
LIMN_DETAIL_INTEGER_TYPE(int);
LIMN_DETAIL_INTEGER_TYPE(unsigned int);
LIMN_DETAIL_INTEGER_TYPE(long);
LIMN_DETAIL_INTEGER_TYPE(unsigned long);
LIMN_DETAIL_INTEGER_TYPE(long long);
LIMN_DETAIL_INTEGER_TYPE(unsigned long long);
LIMN_DETAIL_INTEGER_TYPE(wchar_t);
LIMN_DETAIL_INTEGER_TYPE(char16_t);
LIMN_DETAIL_INTEGER_TYPE(char32_t);
#ifdef __cpp_char8_t
LIMN_DETAIL_INTEGER_TYPE(char8_t);
#endif
LIMN_DETAIL_PRINT_TYPE(float, LIMN_TYPE_F32);
LIMN_DETAIL_PRINT_TYPE(double, LIMN_TYPE_F64);
LIMN_DETAIL_PRINT_TYPE(limn_half, LIMN_TYPE_F16);
LIMN_DETAIL_PRINT_TYPE(limn_bfloat16, LIMN_TYPE_BF16);
LIMN_DETAIL_PRINT_TYPE(limn_fp8_e4m3, LIMN_TYPE_F8E4M3);
LIMN_DETAIL_PRINT_TYPE(limn_fp8_e5m2, LIMN_TYPE_F8E5M2);
LIMN_DETAIL_PRINT_TYPE(limn_fp8_e4m3fnuz, LIMN_TYPE_F8E4M3FNUZ);
LIMN_DETAIL_PRINT_TYPE(limn_fp8_e5m2fnuz, LIMN_TYPE_F8E5M2FNUZ);
LIMN_DETAIL_PRINT_TYPE(limn_fp8_e8m0, LIMN_TYPE_F8E8M0);
#ifdef __CUDACC__
LIMN_DETAIL_PRINT_TYPE(__half, LIMN_TYPE_F16);
LIMN_DETAIL_PRINT_TYPE(__nv_bfloat16, LIMN_TYPE_BF16);
LIMN_DETAIL_PRINT_TYPE(__nv_fp8_e4m3, LIMN_TYPE_F8E4M3);
LIMN_DETAIL_PRINT_TYPE(__nv_fp8_e5m2, LIMN_TYPE_F8E5M2);
LIMN_DETAIL_PRINT_TYPE(__nv_fp8_e8m0, LIMN_TYPE_F8E8M0);
#endif
#ifdef LIMN_DETAIL_FLOAT16
LIMN_DETAIL_PRINT_TYPE(LIMN_DETAIL_FLOAT16, LIMN_TYPE_F16);
#endif
#ifdef LIMN_DETAIL_BFLOAT16
LIMN_DETAIL_PRINT_TYPE(LIMN_DETAIL_BFLOAT16, LIMN_TYPE_BF16);
#endif

namespace detail {

template <typename Left, typename Right>
inline constexpr bool is_same = false;
template <typename Both>
inline constexpr bool is_same<Both, Both> = true;

template <typename Value>
struct Plain {
  using Type = Value;
};
template <typename Value>
struct Plain<const Value> : Plain<Value> {};
template <typename Value>
struct Plain<Value&> : Plain<Value> {};

/* It stands for a value in what is never run. */
template <typename Value>
extern Value any;

/* Whether a class has this member, with the type of its `x`, in that place. */
#define LIMN_DETAIL_DEFINE_HAS(name, place)                               \
  template <typename Value, typename = void>                              \
  inline constexpr bool has_##name = false;                               \
  template <typename Value>                                               \
  inline constexpr bool has_##name<Value, decltype(void(&Value::name))> = \
      is_same<decltype(Value::name), decltype(Value::x)> &&               \
      __builtin_offsetof(Value, name) == place * sizeof(Value::x)
LIMN_DETAIL_DEFINE_HAS(x, 0);
LIMN_DETAIL_DEFINE_HAS(y, 1);
LIMN_DETAIL_DEFINE_HAS(z, 2);
LIMN_DETAIL_DEFINE_HAS(w, 3);

/* A class is a vector if it has only the first few of `x`, `y`, `z` and `w`, as CUDA's do. */
template <typename Value>
LIMN_DETAIL_FOLDED int tag_of_class() {
  if constexpr (__is_standard_layout(Value)) {
    if constexpr (has_x<Value>) {
      constexpr int components = 1 + has_y<Value> + has_z<Value> + has_w<Value>;
      if constexpr (sizeof(Value) == components * sizeof(Value::x)) {
        return LIMN_DETAIL_VECTOR_TAG(print_type<typename Plain<decltype(Value::x)>::Type>,
                                      components);
      }
    }
  }
  return LIMN_TYPE_NONE;
}

/* Apart from classes and pointers, only the compiler's own vectors take a subscript. */
template <typename Value, bool IsClass = __is_class(Value) || __is_union(Value), typename = void>
inline constexpr int vector_tag = LIMN_TYPE_NONE;
template <typename Value>
inline constexpr int vector_tag<Value, true> = tag_of_class<Value>();
template <typename Value>
inline constexpr int vector_tag<Value, false, decltype(void(any<Value>[0]))> =
    LIMN_DETAIL_VECTOR_TAG(print_type<typename Plain<decltype(any<Value>[0])>::Type>,
                           LIMN_DETAIL_COMPONENTS(any<Value>));

#ifdef __CUDACC__
#define LIMN_DETAIL_PACKED_FP8(format, type)                                              \
  template <>                                                                             \
  inline constexpr int vector_tag<__nv_fp8x2_##format> = LIMN_DETAIL_VECTOR_TAG(type, 2); \
  template <>                                                                             \
  inline constexpr int vector_tag<__nv_fp8x4_##format> = LIMN_DETAIL_VECTOR_TAG(type, 4)
LIMN_DETAIL_PACKED_FP8(e4m3, LIMN_TYPE_F8E4M3);
LIMN_DETAIL_PACKED_FP8(e5m2, LIMN_TYPE_F8E5M2);
LIMN_DETAIL_PACKED_FP8(e8m0, LIMN_TYPE_F8E8M0);
#endif

template <typename Value, bool IsScalar = print_type<Value> != LIMN_TYPE_NONE>
inline constexpr int element_tag = static_cast<int>(print_type<Value>);
template <typename Value>
inline constexpr int element_tag<Value, false> = vector_tag<Value>;

template <typename Value>
struct Element {
  static constexpr int tag = element_tag<Value>;
  static constexpr int size = sizeof(Value);
};
template <typename Value, decltype(sizeof 0) Length>
struct Element<Value[Length]> : Element<Value> {};

/* It is never called. */
template <typename Value>
LIMN_DETAIL_FUNCTION Element<Value> element_at(const volatile Value* /*pointer*/) {
  return {};
}

/* Whether it is a class such as `std::string` and `std::string_view`. */
template <typename Value, typename = void>
inline constexpr bool is_string_class = false;
template <typename Value>
inline constexpr bool is_string_class<Value, decltype(void(sizeof(typename Value::traits_type)),
                                                      void(any<Value>.data()))> =
    is_same<typename Value::value_type, char>;

template <typename Value>
inline constexpr int value_tag =
    is_same<Value, char*> || is_same<Value, const char*> || is_string_class<Value>
        ? LIMN_DETAIL_STRING_TAG(sizeof(char*))
        : element_tag<Value>;

/* It gives a pointer the members of a string class. */
struct UntilNul {
  const char* start;

  LIMN_DETAIL_ANYWHERE const char* data() const { return start; }
  LIMN_DETAIL_ANYWHERE static constexpr limn_detail_u64 size() { return ~limn_detail_u64{0}; }
};

/* The macro calls the members itself, so that nvcc knows on which side a class is used. */
template <typename Value>
LIMN_DETAIL_FUNCTION decltype(auto) as_string(const Value& value) {
  if constexpr (is_string_class<Value>) {
    return value;
  } else if constexpr (is_same<Value, char*> || is_same<Value, const char*>) {
    return UntilNul{value};
  } else {
    return UntilNul{nullptr};
  }
}

LIMN_DETAIL_FUNCTION void take_string(limn_detail_argument* string, const char* start,
                                      limn_detail_u64 size) {
  const limn_detail_u64 most = LIMN_DEVICE_STRING_LIMIT + 1;
  string->bits = reinterpret_cast<limn_detail_address>(start);
  string->data = limn_detail_data_at(start);
  string->length = size == UntilNul::size() ? -1 : static_cast<int>(size < most ? size : most);
}

}  // namespace detail

}  // namespace limn
}

/* This declares the constants `limn_detail_tag` and `limn_detail_stride` for what `pointer` points
 * to, and the next one declares the tag of a variable as `name`. */
#define LIMN_DETAIL_DESCRIBE_ELEMENTS(pointer)                               \
  enum {                                                                     \
    limn_detail_tag = decltype(::limn::detail::element_at(pointer))::tag,    \
    limn_detail_stride = decltype(::limn::detail::element_at(pointer))::size \
  }
#define LIMN_DETAIL_DESCRIBE_VALUE(name, variable) \
  enum { name = ::limn::detail::value_tag<decltype(variable)> }
#define LIMN_DETAIL_TAKE_STRING(argument, variable)                                  \
  ::limn::detail::take_string(&argument, ::limn::detail::as_string(variable).data(), \
                              ::limn::detail::as_string(variable).size())
#define LIMN_DETAIL_AUTO(value) auto
#define LIMN_DETAIL_CONSTEXPR constexpr
#define LIMN_DETAIL_REFUSE_FORMAT(fault) static_assert(limn_detail_verdict != fault, fault##_TEXT)
#define LIMN_DETAIL_CHECK_FORMAT(format, count, families)                    \
  constexpr int limn_detail_verdict =                                        \
      limn_detail_judge_format(format, sizeof(format) - 1, count, families); \
  LIMN_DETAIL_REFUSE_FORMAT(LIMN_DETAIL_PRINTF_FORMAT);                      \
  LIMN_DETAIL_REFUSE_FORMAT(LIMN_DETAIL_WRONG_FIELDS);                       \
  LIMN_DETAIL_REFUSE_FORMAT(LIMN_DETAIL_UNSUITED_FIELD)

#else

/* A type that this compiler lacks has one that nothing matches in its place. */
struct limn_detail_absent;
#ifndef LIMN_DETAIL_FLOAT16
#define LIMN_DETAIL_FLOAT16 struct limn_detail_absent
#endif
#ifndef LIMN_DETAIL_BFLOAT16
#define LIMN_DETAIL_BFLOAT16 struct limn_detail_absent
#endif
#ifndef __OPENCL_C_VERSION__
#define LIMN_DETAIL_BOOL _Bool
#define LIMN_DETAIL_LONG_LONG long long
#define LIMN_DETAIL_DOUBLE double
#else
#define LIMN_DETAIL_BOOL bool
#define LIMN_DETAIL_LONG_LONG long
#if defined(cl_khr_fp64) || defined(__opencl_c_fp64)
#define LIMN_DETAIL_DOUBLE double
#else
#define LIMN_DETAIL_DOUBLE struct limn_detail_absent
#endif
#endif

#define LIMN_DETAIL_IS(T, U) __builtin_types_compatible_p(T, U)
#define LIMN_DETAIL_IS_INTEGER(T, sign)                                                            \
  (LIMN_DETAIL_IS(T, sign char) || LIMN_DETAIL_IS(T, sign short) || LIMN_DETAIL_IS(T, sign int) || \
   LIMN_DETAIL_IS(T, sign long) || LIMN_DETAIL_IS(T, sign LIMN_DETAIL_LONG_LONG))
#define LIMN_DETAIL_TYPE(T, element)                                                              \
  (LIMN_DETAIL_IS(T, LIMN_DETAIL_BOOL)     ? LIMN_TYPE_BOOL                                       \
   : LIMN_DETAIL_IS(T, char)               ? LIMN_DETAIL_INTEGER(1, (char)-1 < 1)                 \
   : LIMN_DETAIL_IS_INTEGER(T, signed)     ? LIMN_DETAIL_INTEGER(sizeof(T), 1)                    \
   : LIMN_DETAIL_IS_INTEGER(T, unsigned)   ? LIMN_DETAIL_INTEGER(sizeof(T), 0)                    \
   : LIMN_DETAIL_IS(T, float)              ? LIMN_TYPE_F32                                        \
   : LIMN_DETAIL_IS(T, LIMN_DETAIL_DOUBLE) ? LIMN_TYPE_F64                                        \
   : LIMN_DETAIL_IS(T, limn_half) || LIMN_DETAIL_IS(T, LIMN_DETAIL_FLOAT16)      ? LIMN_TYPE_F16  \
   : LIMN_DETAIL_IS(T, limn_bfloat16) || LIMN_DETAIL_IS(T, LIMN_DETAIL_BFLOAT16) ? LIMN_TYPE_BF16 \
   : LIMN_DETAIL_IS_POINTER(T, element) ? LIMN_DETAIL_POINTER(sizeof(T))                          \
                                        : LIMN_DETAIL_FP8_TYPE(T))
#define LIMN_DETAIL_FP8_TYPE(T)                                  \
  (LIMN_DETAIL_IS(T, limn_fp8_e4m3)       ? LIMN_TYPE_F8E4M3     \
   : LIMN_DETAIL_IS(T, limn_fp8_e5m2)     ? LIMN_TYPE_F8E5M2     \
   : LIMN_DETAIL_IS(T, limn_fp8_e4m3fnuz) ? LIMN_TYPE_F8E4M3FNUZ \
   : LIMN_DETAIL_IS(T, limn_fp8_e5m2fnuz) ? LIMN_TYPE_F8E5M2FNUZ \
   : LIMN_DETAIL_IS(T, limn_fp8_e8m0)     ? LIMN_TYPE_F8E8M0     \
                                          : LIMN_TYPE_NONE)
/* An array, such as the row of a matrix, is classed as a pointer too, but changes when it is read.
 */
#define LIMN_DETAIL_IS_POINTER(T, element) \
  (__builtin_classify_type(element) == 5 && LIMN_DETAIL_IS(T, LIMN_DETAIL_AUTO(element)))

/* A device that cannot compute with `half` still has pointers to it, but they cannot be followed.
 */
#ifdef __OPENCL_C_VERSION__
#define LIMN_DETAIL_HALVES_IN(space) space half* : (limn_half*)0, const space half* : (limn_half*)0
#define LIMN_DETAIL_ELEMENT(pointer)      \
  (*_Generic((pointer),                   \
       LIMN_DETAIL_HALVES_IN(__global),   \
       LIMN_DETAIL_HALVES_IN(__local),    \
       LIMN_DETAIL_HALVES_IN(__private),  \
       LIMN_DETAIL_HALVES_IN(__constant), \
       default: (pointer)))
#else
#define LIMN_DETAIL_ELEMENT(pointer) (*(pointer))
#endif

/* Declares the tag of a scalar or a vector as `name`. Compilers class a vector as 19, and older
 * ones as -1. Each branch of a choice must compile, so a scalar has a vector to stand in for it. */
typedef int __attribute__((vector_size(8))) limn_detail_no_vector;
#define LIMN_DETAIL_IS_VECTOR(element) \
  (__builtin_classify_type(element) == 19 || __builtin_classify_type(element) == -1)
#define LIMN_DETAIL_DESCRIBE(name, element)                                                        \
  enum { name##_is_vector = LIMN_DETAIL_IS_VECTOR(element) };                                      \
  typedef __typeof__(__builtin_choose_expr(name##_is_vector, element, &element)[0]) name##_scalar; \
  enum {                                                                                           \
    name##_type = LIMN_DETAIL_TYPE(name##_scalar, (*(name##_scalar*)0)),                           \
    name##_count = LIMN_DETAIL_COMPONENTS(                                                         \
        __builtin_choose_expr(name##_is_vector, element, *(limn_detail_no_vector*)0)),             \
    name = name##_is_vector ? LIMN_DETAIL_VECTOR_TAG(name##_type, name##_count) : name##_type      \
  }

/* C has no recursion for types, so an array of arrays is entered one level at a time, thrice. */
#define LIMN_DETAIL_ENTER(inner, pointer)                                                  \
  typedef __typeof__(&*__builtin_choose_expr(LIMN_DETAIL_IS_ARRAY(*(pointer)), *(pointer), \
                                             (pointer))) inner
#define LIMN_DETAIL_IS_ARRAY(element) \
  (__builtin_classify_type(element) == 5 && !LIMN_DETAIL_IS_POINTER(__typeof__(element), element))
#define LIMN_DETAIL_DESCRIBE_ELEMENTS(pointer)                           \
  LIMN_DETAIL_ENTER(limn_detail_level_1, &LIMN_DETAIL_ELEMENT(pointer)); \
  LIMN_DETAIL_ENTER(limn_detail_level_2, (limn_detail_level_1)0);        \
  LIMN_DETAIL_ENTER(limn_detail_level_3, (limn_detail_level_2)0);        \
  LIMN_DETAIL_DESCRIBE(limn_detail_tag, (*(limn_detail_level_3)0));      \
  enum { limn_detail_stride = sizeof(*(limn_detail_level_3)0) }

/* These are the cases of a `_Generic` for strings. */
#define LIMN_DETAIL_STRINGS_IN(space, then) space char* : then, const space char* : then
#if defined(LIMN_DETAIL_HAS_GENERIC_SPACE)
#define LIMN_DETAIL_OWN_STRINGS(then) \
  LIMN_DETAIL_STRINGS_IN(__private, then), LIMN_DETAIL_STRINGS_IN(__generic, then)
#else
#define LIMN_DETAIL_OWN_STRINGS(then) LIMN_DETAIL_STRINGS_IN(LIMN_DETAIL_PRIVATE, then)
#endif
#ifdef __OPENCL_C_VERSION__
#define LIMN_DETAIL_STRINGS(then)                                                \
  LIMN_DETAIL_STRINGS_IN(__global, then), LIMN_DETAIL_STRINGS_IN(__local, then), \
      LIMN_DETAIL_STRINGS_IN(__constant, then), LIMN_DETAIL_OWN_STRINGS(then)
#else
#define LIMN_DETAIL_STRINGS(then) LIMN_DETAIL_OWN_STRINGS(then)
#endif

#define LIMN_DETAIL_DESCRIBE_VALUE(name, variable)                         \
  LIMN_DETAIL_DESCRIBE(name##_of_element, LIMN_DETAIL_ELEMENT(&variable)); \
  enum {                                                                   \
    name = _Generic((variable), LIMN_DETAIL_STRINGS(1), default: 0)        \
               ? LIMN_DETAIL_STRING_TAG(sizeof(variable))                  \
               : name##_of_element                                         \
  }
#define LIMN_DETAIL_TAKE_STRING(argument, variable)                                          \
  argument.bits = limn_detail_read_own(&variable, sizeof(variable));                         \
  argument.data =                                                                            \
      limn_detail_data_at(_Generic((variable), LIMN_DETAIL_STRINGS(variable), default: "")); \
  argument.length = -1
#define LIMN_DETAIL_AUTO(value) __typeof__(((void)0, (value)))
#define LIMN_DETAIL_CONSTEXPR const

#if !defined(__OPENCL_C_VERSION__) && __has_attribute(error)
#define LIMN_DETAIL_CAN_REFUSE_CALLS
__attribute__((error(LIMN_DETAIL_PRINTF_FORMAT_TEXT))) void limn_detail_printf_format(void);
__attribute__((error(LIMN_DETAIL_WRONG_FIELDS_TEXT))) void limn_detail_wrong_fields(void);
__attribute__((error(LIMN_DETAIL_UNSUITED_FIELD_TEXT))) void limn_detail_unsuited_field(void);
#endif

/* Even without its optimiser, a compiler can tell that a format has a `%` and too few fields. */
#if defined(__clang__)

/* Clang takes a literal's characters for constants. This counts among the first 128. */
#define LIMN_DETAIL_TALLY_1(text, c, i) ((text)[i < sizeof(text) ? i : sizeof(text) - 1] == c)
#define LIMN_DETAIL_TALLY_8(text, c, i)                                         \
  LIMN_DETAIL_TALLY_1(text, c, i##0) + LIMN_DETAIL_TALLY_1(text, c, i##1) +     \
      LIMN_DETAIL_TALLY_1(text, c, i##2) + LIMN_DETAIL_TALLY_1(text, c, i##3) + \
      LIMN_DETAIL_TALLY_1(text, c, i##4) + LIMN_DETAIL_TALLY_1(text, c, i##5) + \
      LIMN_DETAIL_TALLY_1(text, c, i##6) + LIMN_DETAIL_TALLY_1(text, c, i##7)
#define LIMN_DETAIL_TALLY_64(text, c, i)                                        \
  LIMN_DETAIL_TALLY_8(text, c, i##0) + LIMN_DETAIL_TALLY_8(text, c, i##1) +     \
      LIMN_DETAIL_TALLY_8(text, c, i##2) + LIMN_DETAIL_TALLY_8(text, c, i##3) + \
      LIMN_DETAIL_TALLY_8(text, c, i##4) + LIMN_DETAIL_TALLY_8(text, c, i##5) + \
      LIMN_DETAIL_TALLY_8(text, c, i##6) + LIMN_DETAIL_TALLY_8(text, c, i##7)
/* Each level adds an octal digit to the place. */
#define LIMN_DETAIL_TALLY(text, c) \
  (LIMN_DETAIL_TALLY_64(text, c, 00) + LIMN_DETAIL_TALLY_64(text, c, 01))
#define LIMN_DETAIL_CHECK_FORMAT(format, count, families)                              \
  __extension__ enum {                                                                 \
    limn_detail_percents = sizeof(format) <= 129 ? LIMN_DETAIL_TALLY(format, '%') : 0, \
    limn_detail_braces = LIMN_DETAIL_TALLY(format, '{')                                \
  };                                                                                   \
  _Static_assert(limn_detail_percents == 0 || limn_detail_braces >= count,             \
                 LIMN_DETAIL_PRINTF_FORMAT_TEXT);                                      \
  LIMN_DETAIL_CHECK_FOLDED_FORMAT(format, count, families)

#elif defined(LIMN_DETAIL_CAN_REFUSE_CALLS)

/* GCC searches a literal while it parses, but it cannot count. */
#define LIMN_DETAIL_LOOKS_LIKE_PRINTF(format, count) \
  (count > 0 && __builtin_strchr(format, '%') != 0 && __builtin_strchr(format, '{') == 0)
#define LIMN_DETAIL_CHECK_FORMAT(format, count, families)                   \
  if (__builtin_constant_p(LIMN_DETAIL_LOOKS_LIKE_PRINTF(format, count)) && \
      LIMN_DETAIL_LOOKS_LIKE_PRINTF(format, count)) {                       \
    limn_detail_printf_format();                                            \
  }                                                                         \
  LIMN_DETAIL_CHECK_FOLDED_FORMAT(format, count, families)

#else
#define LIMN_DETAIL_CHECK_FORMAT(format, count, families)
#endif

/* Clang 14 may fail to unroll the loops that judge a format, and warns of that. */
#if defined(__OPTIMIZE__) && defined(LIMN_DETAIL_CAN_REFUSE_CALLS) && \
    !(defined(__clang__) && __clang_major__ < 15)
#define LIMN_DETAIL_REFUSE_FORMAT(fault, refuse)                                   \
  if (__builtin_constant_p(limn_detail_verdict) && limn_detail_verdict == fault) { \
    refuse();                                                                      \
  }
#define LIMN_DETAIL_CHECK_FOLDED_FORMAT(format, count, families)                  \
  const int limn_detail_verdict =                                                 \
      limn_detail_judge_format(format, sizeof(format) - 1, count, families);      \
  LIMN_DETAIL_REFUSE_FORMAT(LIMN_DETAIL_PRINTF_FORMAT, limn_detail_printf_format) \
  LIMN_DETAIL_REFUSE_FORMAT(LIMN_DETAIL_WRONG_FIELDS, limn_detail_wrong_fields)   \
  LIMN_DETAIL_REFUSE_FORMAT(LIMN_DETAIL_UNSUITED_FIELD, limn_detail_unsuited_field)
#else
#define LIMN_DETAIL_CHECK_FOLDED_FORMAT(format, count, families)
#endif

#endif

/* ---- The macros ---- */

#define LIMN_DETAIL_JOIN(left, right) LIMN_DETAIL_JOIN_NOW(left, right)
#define LIMN_DETAIL_JOIN_NOW(left, right) left##right
#define LIMN_DETAIL_UNWRAP(...) __VA_ARGS__
#define LIMN_DETAIL_FIRST(first, ...) first

/* How many arguments follow the first; 17 stands for too many. */
#define LIMN_DETAIL_COUNT(...)                                                                  \
  LIMN_DETAIL_PICK(__VA_ARGS__, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, 17, \
                   16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, unused)
#define LIMN_DETAIL_PICK(_0, _1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, \
                         _16, _17, _18, _19, _20, _21, _22, _23, _24, _25, _26, _27, _28, _29, \
                         _30, _31, _32, count, ...)                                            \
  count

/* `f(index, argument)` for each argument after the first. */
#define LIMN_DETAIL_EACH(f, ...) \
  LIMN_DETAIL_JOIN(LIMN_DETAIL_EACH_, LIMN_DETAIL_COUNT(__VA_ARGS__))(f, __VA_ARGS__)
#define LIMN_DETAIL_EACH_0(f, _)
#define LIMN_DETAIL_EACH_1(f, _, a) f(0, a)
#define LIMN_DETAIL_EACH_2(f, _, a, b) LIMN_DETAIL_EACH_1(f, _, a) f(1, b)
#define LIMN_DETAIL_EACH_3(f, _, a, b, c) LIMN_DETAIL_EACH_2(f, _, a, b) f(2, c)
#define LIMN_DETAIL_EACH_4(f, _, a, b, c, d) LIMN_DETAIL_EACH_3(f, _, a, b, c) f(3, d)
#define LIMN_DETAIL_EACH_5(f, _, a, b, c, d, e) LIMN_DETAIL_EACH_4(f, _, a, b, c, d) f(4, e)
#define LIMN_DETAIL_EACH_6(f, _, a, b, c, d, e, g) LIMN_DETAIL_EACH_5(f, _, a, b, c, d, e) f(5, g)
#define LIMN_DETAIL_EACH_7(f, _, a, b, c, d, e, g, h) \
  LIMN_DETAIL_EACH_6(f, _, a, b, c, d, e, g) f(6, h)
#define LIMN_DETAIL_EACH_8(f, _, a, b, c, d, e, g, h, i) \
  LIMN_DETAIL_EACH_7(f, _, a, b, c, d, e, g, h) f(7, i)
#define LIMN_DETAIL_EACH_9(f, _, a, b, c, d, e, g, h, i, j) \
  LIMN_DETAIL_EACH_8(f, _, a, b, c, d, e, g, h, i) f(8, j)
#define LIMN_DETAIL_EACH_10(f, _, a, b, c, d, e, g, h, i, j, k) \
  LIMN_DETAIL_EACH_9(f, _, a, b, c, d, e, g, h, i, j) f(9, k)
#define LIMN_DETAIL_EACH_11(f, _, a, b, c, d, e, g, h, i, j, k, l) \
  LIMN_DETAIL_EACH_10(f, _, a, b, c, d, e, g, h, i, j, k) f(10, l)
#define LIMN_DETAIL_EACH_12(f, _, a, b, c, d, e, g, h, i, j, k, l, m) \
  LIMN_DETAIL_EACH_11(f, _, a, b, c, d, e, g, h, i, j, k, l) f(11, m)
#define LIMN_DETAIL_EACH_13(f, _, a, b, c, d, e, g, h, i, j, k, l, m, n) \
  LIMN_DETAIL_EACH_12(f, _, a, b, c, d, e, g, h, i, j, k, l, m) f(12, n)
#define LIMN_DETAIL_EACH_14(f, _, a, b, c, d, e, g, h, i, j, k, l, m, n, o) \
  LIMN_DETAIL_EACH_13(f, _, a, b, c, d, e, g, h, i, j, k, l, m, n) f(13, o)
#define LIMN_DETAIL_EACH_15(f, _, a, b, c, d, e, g, h, i, j, k, l, m, n, o, p) \
  LIMN_DETAIL_EACH_14(f, _, a, b, c, d, e, g, h, i, j, k, l, m, n, o) f(14, p)
#define LIMN_DETAIL_EACH_16(f, _, a, b, c, d, e, g, h, i, j, k, l, m, n, o, p, q) \
  LIMN_DETAIL_EACH_15(f, _, a, b, c, d, e, g, h, i, j, k, l, m, n, o, p) f(15, q)
#define LIMN_DETAIL_EACH_17(...)

/* Declares `limn_detail_here`. Its members are set one by one, or that might become `memcpy`. */
#define LIMN_DETAIL_CALL(out, literal) LIMN_DETAIL_CALL_WITH(out, __FILE__ "\0" literal)
#define LIMN_DETAIL_CALL_WITH(out, whole_text)                        \
  LIMN_DETAIL_CONSTEXPR limn_word limn_detail_site =                  \
      limn_detail_hash(whole_text, sizeof(whole_text) - 1, __LINE__); \
  limn_detail_call limn_detail_here;                                  \
  limn_detail_here.buffer = (out);                                    \
  limn_detail_here.core = (limn_word)(LIMN_DEVICE_CORE());            \
  limn_detail_here.lane = (limn_word)(LIMN_DEVICE_LANE());            \
  limn_detail_here.site = limn_detail_site;                           \
  limn_detail_here.line = __LINE__;                                   \
  limn_detail_here.text_size = sizeof(whole_text) - 1;                \
  limn_detail_here.text = whole_text

#define LIMN_DETAIL_REQUIRE_PRINTABLE(tag)                                                 \
  LIMN_DETAIL_REQUIRE((int)tag != (int)LIMN_TYPE_NONE,                                     \
                      "only bool, integers and floats of up to 64 bits, vectors of those " \
                      "numbers, strings and pointers can be printed")

/* Fills in one of `limn_detail_arguments`, which may point to the copy that this declares. */
#define LIMN_DETAIL_TAKE_VALUE(index, value)                                         \
  LIMN_DETAIL_TAKE_VALUE_AS(limn_detail_arguments[index], limn_detail_value_##index, \
                            limn_detail_tag_##index, value)
/* NOLINTBEGIN(bugprone-sizeof-container): the size of a string class is never used. */
#define LIMN_DETAIL_TAKE_VALUE_AS(argument, copy, its_tag, value)       \
  LIMN_DETAIL_AUTO(value) copy = (value);                               \
  LIMN_DETAIL_DESCRIBE_VALUE(its_tag, copy);                            \
  LIMN_DETAIL_REQUIRE_PRINTABLE(its_tag);                               \
  argument.tag = (limn_word)its_tag;                                    \
  if (LIMN_DETAIL_FORM_IN(its_tag) == (int)LIMN_DETAIL_SCALAR) {        \
    argument.bits = limn_detail_read_own(&copy, sizeof(copy));          \
  } else if (LIMN_DETAIL_FORM_IN(its_tag) == (int)LIMN_DETAIL_VECTOR) { \
    argument.data = limn_detail_data_at(&copy);                         \
  } else {                                                              \
    LIMN_DETAIL_TAKE_STRING(argument, copy);                            \
  }
/* NOLINTEND(bugprone-sizeof-container) */
#define LIMN_DETAIL_ADD_FAMILY(index, value) \
  | limn_detail_family_of((limn_word)limn_detail_tag_##index) << (2 * index)

/* A float or a pointer does not compile here. */
#define LIMN_DETAIL_WHOLE(number) (limn_detail_i64)((number) >> 0)
#define LIMN_DETAIL_TAKE_LENGTH(index, length) \
  limn_detail_shape.shape[index] = LIMN_DETAIL_WHOLE(length);
#define LIMN_DETAIL_TAKE_STRIDE(index, stride) \
  limn_detail_shape.strides[index] = LIMN_DETAIL_WHOLE(stride);

/* Names the arguments after the first without running them, so that they do not count as unused. */
#define LIMN_DETAIL_MENTION(index, value) (void)(value),
#define LIMN_DETAIL_MENTION_ALL(...) \
  (void)sizeof((LIMN_DETAIL_EACH(LIMN_DETAIL_MENTION, __VA_ARGS__) 0))

#if LIMN_DEVICE_PRINT

#define LIMN_DETAIL_PRINT_VALUE(kind, out, prefix, value)                            \
  do {                                                                               \
    limn_detail_argument limn_detail_arguments[1];                                   \
    LIMN_DETAIL_TAKE_VALUE(0, value)                                                 \
    LIMN_DETAIL_CALL(out, prefix);                                                   \
    if (LIMN_DETAIL_IS_LONG_TAG((int)limn_detail_tag_0)) {                           \
      limn_detail_print_argument(&limn_detail_here, kind, limn_detail_arguments);    \
    } else {                                                                         \
      limn_detail_print_value(&limn_detail_here, kind, (limn_word)limn_detail_tag_0, \
                              limn_detail_arguments[0].bits);                        \
    }                                                                                \
  } while (0)

#define LIMN_PRINTF(out, ...)                                                                      \
  do {                                                                                             \
    enum { limn_detail_value_count = LIMN_DETAIL_COUNT(__VA_ARGS__) };                             \
    LIMN_DETAIL_REQUIRE((int)limn_detail_value_count <= (int)LIMN_DETAIL_MAX_VALUES,               \
                        "LIMN_PRINTF takes at most 16 values");                                    \
    limn_detail_argument limn_detail_arguments[limn_detail_value_count + 1];                       \
    LIMN_DETAIL_EACH(LIMN_DETAIL_TAKE_VALUE, __VA_ARGS__)                                          \
    LIMN_DETAIL_CHECK_FORMAT(LIMN_DETAIL_FIRST(__VA_ARGS__, unused), (int)limn_detail_value_count, \
                             (0U LIMN_DETAIL_EACH(LIMN_DETAIL_ADD_FAMILY, __VA_ARGS__)));          \
    LIMN_DETAIL_CALL(out, LIMN_DETAIL_FIRST(__VA_ARGS__, unused));                                 \
    limn_detail_print_format(&limn_detail_here, sizeof(__FILE__), limn_detail_value_count,         \
                             limn_detail_arguments);                                               \
  } while (0)

/* `lengths` and `steps` are in parentheses, after one argument that is not used. */
#define LIMN_DETAIL_PRINT_TENSOR(kind, out, prefix, data, lengths, steps, has_steps)         \
  do {                                                                                       \
    LIMN_DETAIL_DESCRIBE_ELEMENTS(data);                                                     \
    LIMN_DETAIL_REQUIRE_PRINTABLE(limn_detail_tag);                                          \
    LIMN_DETAIL_REQUIRE(                                                                     \
        LIMN_DETAIL_COUNT lengths + (LIMN_DETAIL_COUNT_IN(limn_detail_tag) != 0) <=          \
            LIMN_DETAIL_MAX_RANK,                                                            \
        "a tensor has at most 8 dimensions, and a vector's components are one");             \
    LIMN_DETAIL_REQUIRE(LIMN_DETAIL_COUNT steps == (has_steps) * LIMN_DETAIL_COUNT lengths,  \
                        "each dimension needs one stride");                                  \
    limn_detail_tensor limn_detail_shape;                                                    \
    limn_detail_shape.type = LIMN_DETAIL_TYPE_IN(limn_detail_tag);                           \
    limn_detail_shape.rank = LIMN_DETAIL_COUNT lengths;                                      \
    limn_detail_shape.is_strided = has_steps;                                                \
    LIMN_DETAIL_EACH(LIMN_DETAIL_TAKE_LENGTH, LIMN_DETAIL_UNWRAP lengths)                    \
    LIMN_DETAIL_EACH(LIMN_DETAIL_TAKE_STRIDE, LIMN_DETAIL_UNWRAP steps)                      \
    if (LIMN_DETAIL_COUNT_IN(limn_detail_tag) != 0) {                                        \
      limn_detail_add_vector_axis(&limn_detail_shape, LIMN_DETAIL_COUNT_IN(limn_detail_tag), \
                                  limn_detail_stride);                                       \
    }                                                                                        \
    LIMN_DETAIL_CALL(out, prefix);                                                           \
    limn_detail_print_tensor(&limn_detail_here, kind, &limn_detail_shape,                    \
                             limn_detail_data_at(data));                                     \
  } while (0)

#define LIMN_CHECK_FINITE(out, prefix, data, count)                                  \
  do {                                                                               \
    LIMN_DETAIL_DESCRIBE_ELEMENTS(data);                                             \
    LIMN_DETAIL_REQUIRE(LIMN_DETAIL_IS_FLOAT(LIMN_DETAIL_TYPE_IN(limn_detail_tag)),  \
                        "LIMN_CHECK_FINITE takes a pointer to floats");              \
    LIMN_DETAIL_CALL(out, prefix);                                                   \
    limn_detail_check_finite(&limn_detail_here, limn_detail_tag, limn_detail_stride, \
                             limn_detail_data_at(data), LIMN_DETAIL_WHOLE(count));   \
  } while (0)

#else

/* These are expressions, since even an empty loop leaves jumps in unoptimised code. */
#define LIMN_PRINTF(out, ...) \
  (LIMN_DETAIL_MENTION_ALL(__VA_ARGS__), LIMN_DETAIL_MENTION_ALL(unused, out))
#define LIMN_DETAIL_PRINT_VALUE(kind, out, prefix, value) LIMN_PRINTF(out, prefix, value)
#define LIMN_CHECK_FINITE(out, prefix, data, count) LIMN_PRINTF(out, prefix, data, count)
#define LIMN_DETAIL_PRINT_TENSOR(kind, out, prefix, data, lengths, steps, has_steps) \
  (LIMN_PRINTF(out, prefix, data), LIMN_DETAIL_MENTION_ALL lengths, LIMN_DETAIL_MENTION_ALL steps)

#endif

#define LIMN_PRINT(out, prefix, value) \
  LIMN_DETAIL_PRINT_VALUE(LIMN_DETAIL_VALUE, out, prefix, value)
#define LIMN_PRINT_HEX(out, prefix, value) \
  LIMN_DETAIL_PRINT_VALUE(LIMN_DETAIL_VALUE_HEX, out, prefix, value)
#define LIMN_PRINT_TENSOR(out, prefix, data, ...)                                                  \
  LIMN_DETAIL_PRINT_TENSOR(LIMN_DETAIL_TENSOR, out, prefix, data, (unused, __VA_ARGS__), (unused), \
                           0)
#define LIMN_PRINT_TENSOR_HEX(out, prefix, data, ...)                                        \
  LIMN_DETAIL_PRINT_TENSOR(LIMN_DETAIL_TENSOR_HEX, out, prefix, data, (unused, __VA_ARGS__), \
                           (unused), 0)
#define LIMN_PRINT_STRIDED(out, prefix, data, shape, strides)     \
  LIMN_DETAIL_PRINT_TENSOR(LIMN_DETAIL_TENSOR, out, prefix, data, \
                           (unused, LIMN_DETAIL_UNWRAP shape),    \
                           (unused, LIMN_DETAIL_UNWRAP strides), 1)
#define LIMN_PRINT_STRIDED_HEX(out, prefix, data, shape, strides)     \
  LIMN_DETAIL_PRINT_TENSOR(LIMN_DETAIL_TENSOR_HEX, out, prefix, data, \
                           (unused, LIMN_DETAIL_UNWRAP shape),        \
                           (unused, LIMN_DETAIL_UNWRAP strides), 1)

#if LIMN_DEVICE_ASSERTS
#define LIMN_DEVICE_ASSERT(out, condition, message)                    \
  do {                                                                 \
    if (!(condition)) {                                                \
      LIMN_DETAIL_CALL(out, message "\0" #condition);                  \
      limn_detail_fail_assert(&limn_detail_here, ~(limn_detail_u64)0); \
      LIMN_DEVICE_ON_FAILED_ASSERT();                                  \
    }                                                                  \
  } while (0)
#else
#define LIMN_DEVICE_ASSERT(out, condition, message) LIMN_DETAIL_MENTION_ALL(unused, out, condition)
#endif

/* NOLINTEND(modernize-*,readability-identifier-naming,bugprone-macro-parentheses) */
#endif
