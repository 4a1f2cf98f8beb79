"""Seeded programs of random RISC-V instructions, which keep every result in the array `results`."""
import random

MARCH = "rv32imafdc_zfh_zba_zbb_zbs"
QEMU_CPU = "rv32,Zfh=true,zba=true,zbb=true,zbs=true"

# s0 points to the next result, s1 to memory for loads and stores, and s2 to the operands.
INTEGERS = "a0 a1 a2 a3 a4 a5 a6 t0 t1 t2 s3".split()
FLOATS = "fa0 fa1 fa2 fa3 fs0 fs1 ft0 ft11".split()
FORMATS = {"h": (5, 10), "s": (8, 23), "d": (11, 52)}
LOADS = {"h": "flh", "s": "flw", "d": "fld"}
MODES = ["rne", "rtz", "rdn", "rup", "rmm"]

BINARY = """add sub sll slt sltu xor srl sra or and mul mulh mulhsu mulhu div divu rem remu sh1add
    sh2add sh3add andn orn xnor min minu max maxu rol ror bclr bext binv bset""".split()
UNARY = "clz ctz cpop sext.b sext.h zext.h orc.b rev8 mv".split()
WITH_CONSTANT = "addi slti sltiu xori ori andi".split()
WITH_SHIFT = "slli srli srai rori bclri bexti binvi bseti".split()
BRANCHES = "beq bne blt bge bltu bgeu".split()
ATOMICS = "swap add xor and or min max minu maxu".split()
ACCESSES = {"lb": 1, "lbu": 1, "lh": 2, "lhu": 2, "lw": 4, "sb": 1, "sh": 2, "sw": 4}


class Generator:
    def __init__(self, seed, reads_flags):
        self.random = random.Random(seed)
        self.reads_flags = reads_flags
        self.lines = []
        self.operands = []
        self.cases = []  # The lines that made each result.

    def pick(self, *choices):
        return self.random.choice(choices[0] if len(choices) == 1 else choices)

    def integer(self):
        power = 1 << self.random.randrange(32)
        near_power = self.pick(power, power - 1, power + 1, -power)
        return self.pick(0, -1, near_power, near_power, self.random.getrandbits(32)) % 2**32

    def real(self, format):
        """Returns bits that are often at an edge: of the range, of rounding, or of an integer."""
        exponent_bits, fraction_bits = FORMATS[format]
        top, bias = 2**exponent_bits - 1, 2 ** (exponent_bits - 1) - 1
        edges = [
            0,
            1,
            top,
            top - 1,
            bias,
            bias + 30,
            bias + 31,
            bias + 32,
            bias // 2,
            bias * 3 // 2,
        ]
        # A narrower format's range ends at these.
        edges += [bias + each for each in (-150, -127, -25, -15, 15, 127)]
        near_one = bias + self.random.randrange(-fraction_bits, fraction_bits)
        exponent = self.pick(self.pick(edges), self.pick(edges), near_one, bias, bias - 1) % (
            top + 1
        )
        ones = 2**fraction_bits - 1
        run = ones >> self.random.randrange(fraction_bits)
        fraction = self.pick(0, 1, ones, run, ones ^ run, self.random.getrandbits(fraction_bits))
        return (self.pick(0, 1) << exponent_bits | exponent) << fraction_bits | fraction

    def load_operand(self, instruction, register, bits):
        self.lines += [f"{instruction} {register}, 0(s2)  # {bits:#x}", "addi s2, s2, 8"]
        self.operands.append(bits)
        return register

    def an_integer(self):
        if self.random.random() < 0.05:
            return "zero"
        return self.load_operand("lw", self.pick(INTEGERS), self.integer())

    def a_float(self, format):
        """Now and then it is what the register has: an earlier result, perhaps of another width."""
        if self.random.random() < 0.1:
            return self.pick(FLOATS)
        return self.load_operand(LOADS[format], self.pick(FLOATS), self.real(format))

    def integer_case(self):
        to = self.pick(INTEGERS)
        a, b = self.an_integer(), self.an_integer()
        constant = self.pick(self.random.randrange(-32, 32), self.random.randrange(-2048, 2048))
        name, size = self.pick(list(ACCESSES.items()))
        # The memory spans several pages, and some accesses are not aligned.
        offset = self.random.randrange(0, 2040, self.pick(1, size))
        self.lines += self.pick(
            *[[f"{self.pick(BINARY)} {to}, {a}, {b}"]] * 6,
            [f"{self.pick(UNARY)} {to}, {a}"],
            [f"{self.pick(WITH_CONSTANT)} {to}, {a}, {constant}"],
            [f"{self.pick(WITH_SHIFT)} {to}, {a}, {constant % 32}"],
            [f"{self.pick('lui', 'auipc')} {to}, {self.integer() >> 12}"],
            [f"{self.pick(BRANCHES)} {a}, {b}, 1f", f"xori {to}, {to}, 1", "1:"],
            [f"{name} {a if name[0] == 's' else to}, {offset}(s1)"],
            [f"amo{self.pick(ATOMICS)}.w {to}, {a}, (s1)"],
            ["lr.w t3, (s1)", self.pick("nop", f"sc.w t3, {b}, (s1)"), f"sc.w {to}, {a}, (s1)"],
            [f"jal {to}, 1f", "ebreak", "1:"],
        )
        return to

    def float_case(self):
        format, other = self.random.sample(sorted(FORMATS), 2)
        a, b, c = (self.a_float(format) for _ in range(3))
        mode = self.pick("dyn", "dyn", "dyn", *MODES)
        to, whole = self.pick(FLOATS), self.pick(INTEGERS)
        word = self.pick("w", "wu")
        bits = {"h": "h", "s": "w", "d": "w"}[format]
        narrows = FORMATS[other] < FORMATS[format]
        operation = self.pick("add", "sub", "mul", "div")
        fused = self.pick("fmadd", "fmsub", "fnmadd", "fnmsub")
        number = self.an_integer()
        offset = self.random.randrange(0, 2040, self.pick(1, 8))
        result, lines = self.pick(
            *[(to, [f"f{operation}.{format} {to}, {a}, {b}, {mode}"])] * 5,
            *[(to, [f"{fused}.{format} {to}, {a}, {b}, {c}, {mode}"])] * 2,
            # The sum cancels all of the product but its rounding error.
            (to, [f"fmul.{format} ft5, {a}, {b}", f"fmsub.{format} {to}, {a}, {b}, ft5, {mode}"]),
            (to, [f"fsqrt.{format} {to}, {a}, {mode}"]),
            (to, [f"f{self.pick('min', 'max', 'sgnj', 'sgnjn', 'sgnjx')}.{format} {to}, {a}, {b}"]),
            *[(to, [f"fcvt.{other}.{format} {to}, {a}" + (f", {mode}" if narrows else "")])] * 2,
            (to, [f"fcvt.{format}.{word} {to}, {number}" + (f", {mode}" if format != "d" else "")]),
            (to, [f"fmv.{bits}.x {to}, {number}"]),
            (to, [f"fs{LOADS[format][2]} {a}, {offset}(s1)", f"fld {to}, {offset}(s1)"]),
            (whole, [f"fcvt.{word}.{format} {whole}, {a}, {self.pick(mode, 'rtz')}"]),
            (whole, [f"f{self.pick('eq', 'lt', 'le')}.{format} {whole}, {a}, {b}"]),
            (whole, [f"fclass.{format} {whole}, {a}"]),
            (whole, [f"fmv.x.{bits} {whole}, {a}"]),
        )
        self.lines += lines
        return result

    def add_case(self):
        """The quick way is open only for rounding to nearest, and with `inexact` raised already."""
        start = len(self.lines)
        mode = self.pick(0, 0, 0, 0, 1, 2, 3, 4)
        self.lines += [f"fsrmi {mode}", f"fsflagsi {self.pick(0, 1)}"]
        result = self.integer_case() if self.random.random() < 0.3 else self.float_case()
        self.lines += [f"{'fsd' if result in FLOATS else 'sw'} {result}, 0(s0)"]
        if self.reads_flags:
            self.lines += ["frcsr t3", "sw t3, 8(s0)"]
        self.lines += ["addi s0, s0, 12"]
        self.cases.append(self.lines[start:])


def random_program(seed, count, reads_flags):
    """Returns a kernel, and the lines that made each of its results, which have 3 words each.

    Unless `writes_out` is set to 0, it also writes them to standard output, which QEMU allows.
    """
    generator = Generator(seed, reads_flags)
    for _ in range(count):
        generator.add_case()
    cleared = [f"li {each}, 0" for each in INTEGERS] + [f"fcvt.d.w {each}, zero" for each in FLOATS]
    lines = ["la s0, results", "la s1, memory", "la s2, operands", *cleared, *generator.lines]
    assembly = "\n".join(f'"{line}\\n"' for line in lines)
    clobbered = ", ".join(
        f'"{each}"' for each in [*INTEGERS, *FLOATS, "s0", "s1", "s2", "t3", "ft5"]
    )
    operands = ", ".join(f"{each}U" for each in generator.operands)
    source = f"""
    unsigned results[{count}][3];
    _Alignas(8) char memory[2048];
    const unsigned long long operands[] = {{{operands}}};
    volatile int writes_out = 1;
    int main(void) {{
      __asm__ volatile({assembly} ::: {clobbered}, "memory");
      if (writes_out) {{
        __asm__ volatile("li a0, 1; la a1, results; li a2, {12 * count}; li a7, 64; ecall"
                         ::: "a0", "a1", "a2", "a7");
      }}
      return 0;
    }}
    """
    return source, generator.cases
