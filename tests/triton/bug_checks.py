"""Kernels with a planted bug, and correct ones that look like them."""
import contextlib
import inspect

import numpy
import pytest
import torch
import triton
import triton.language as tl

import limn


def place_of(kernel, mark):
    lines, first = inspect.getsourcelines(kernel.fn)
    [line] = [first + index for index, each in enumerate(lines) if each.endswith(f"# {mark}\n")]
    return f"bug_checks.py:{line}: "


@contextlib.contextmanager
def report(kind, kernel, text, cause=None):
    """The kernel's line ends with `# bug`, and that of the cause with `# cause`."""
    catch = pytest.raises if kind is limn.KernelError else pytest.warns
    with catch(kind) as caught:
        yield
    lines = str(caught.value if kind is limn.KernelError else caught[0].message).splitlines()
    assert place_of(kernel, "bug") in lines[0] and text in lines[0], lines
    assert lines[1].endswith("# bug") and len(lines) == (4 if cause else 2), lines
    assert not cause or (place_of(kernel, "cause") in lines[2] and cause in lines[2]), lines


def zeros(*shape, dtype="f4"):
    return numpy.zeros(shape, dtype)


@triton.jit
def fill(out, start, B: tl.constexpr):
    tl.store(out + start + tl.program_id(0) * B + tl.arange(0, B), 1)  # bug


@pytest.mark.parametrize("start", [-1, -(10**6), 2**31, 2**40, -(2**62)])
def test_a_store_at_any_distance_is_refused_and_changes_nothing(start):
    around = zeros(24)
    with report(limn.KernelError, fill, "program 0, lane [0]: writes "):
        fill[(1,)](around[8:16], start, 8)
    assert not around.any()


@pytest.mark.parametrize("steps", [(2**50,) * 16, (4, -(2**55), 2**52)])
def test_no_sum_of_wild_steps_leads_back_into_a_tensor(steps):
    @triton.jit
    def kernel(first, second, steps):
        for index in range(16):
            first += tl.load(steps + index)
        tl.store(first, 1)  # bug

    with report(limn.KernelError, kernel, "2^48 bytes or more from the start of first"):
        kernel[(1,)](zeros(8), zeros(8), numpy.int64([*steps, *[0] * 16]))


def test_the_lowest_program_and_lane_are_reported_whatever_the_threads_do():
    for _ in range(5):
        with pytest.raises(limn.KernelError) as caught:
            fill[(4096,)](zeros(2_000_003), 0, 1024)
        assert "lane [131]: writes element 2000003 of out, which has 2000003" in str(caught.value)
        assert (caught.value.check, caught.value.program) == ("bounds", (1953, 0, 0))


def test_the_gaps_of_a_view_are_outside_it(monkeypatch):
    whole = torch.zeros(4, 8)
    fill[(1,)](whole[:, :4], 8, 4)
    with report(limn.KernelError, fill, "lane [4]: writes element 4 of out, which is outside"):
        fill[(1,)](whole[:, :4], 0, 8)
    monkeypatch.setenv("LIMN_CHECKS", "none")
    fill[(4,)](whole[:, :4], 0, 8)
    with report(limn.KernelError, fill, "program 4"):
        fill[(5,)](whole[:, :4], 0, 8)


def test_a_read_only_array_stays_as_it_is():
    with report(limn.KernelError, fill, "which is read-only"):
        fill[(1,)](numpy.frombuffer(bytes(32), "f4"), 0, 8)


@triton.jit
def shift(x, out, by):
    value = tl.load(x + tl.program_id(0) + by)  # bug
    tl.store(out + tl.program_id(0), value + 1)  # cause


def test_aliased_arguments_race_only_if_programs_share_an_element():
    x = zeros(9)
    shift[(8,)](x, x, 0)
    with report(limn.KernelError, shift, "program 1: reads element 1 of x in a race", "program 0"):
        shift[(8,)](x, x[1:], 0)


def test_two_programs_may_write_one_value_but_not_two():
    @triton.jit
    def kernel(out, step):
        tl.store(out + 1, 5 + step * tl.program_id(0))

    kernel[(4,)](zeros(2), 0)
    with pytest.raises(limn.KernelError, match="program 1: writes element 1 of out in a race"):
        kernel[(4,)](zeros(2), 2)


def test_scratch_memory_that_programs_share_is_a_race_though_each_leaves_it_clean():
    @triton.jit
    def kernel(scratch, alias, step):
        tl.store(scratch, 5)
        tl.store(alias + 1, tl.load(alias))
        tl.store(scratch, 5 + step * tl.program_id(0))

    scratch = zeros(2)
    kernel[(3,)](scratch, scratch, 0)
    with pytest.raises(limn.KernelError, match="program 1: writes element 0 of scratch in a race"):
        kernel[(3,)](scratch, scratch, 2)


@pytest.mark.parametrize("old", [0, 1])
def test_one_program_must_not_clear_what_all_add_to(old):
    @triton.jit
    def kernel(count, total):
        if tl.program_id(0) == 0:
            tl.store(total, 0)  # cause
        tl.atomic_add(count, 1)
        tl.atomic_add(total, 1)  # bug

    with report(limn.KernelError, kernel, "program 1: atomically changes", "program 0 writes"):
        kernel[(2,)](zeros(1), zeros(1) + old)


def test_an_index_from_empty_is_named_as_the_cause():
    @triton.jit
    def kernel(places, out):
        place = tl.load(places)  # cause
        tl.store(out + place, 1)  # bug

    with report(limn.KernelError, kernel, "writes element", "`empty`"):
        kernel[(1,)](torch.empty(1, dtype=torch.int32), zeros(1))


def test_many_programs_read_what_the_first_has_published():
    @triton.jit
    def kernel(flags, value, out):
        if tl.program_id(0) == tl.num_programs(0) // 1000:
            tl.store(value, 7)
            tl.atomic_xchg(flags, 1)
        while tl.atomic_add(flags, 0) == 0:
            tl.atomic_add(flags + 1, 1)
        tl.store(out + tl.program_id(0), tl.load(value))

    out = zeros(100_000)
    kernel[(100_000,)](zeros(2, dtype="i4"), zeros(1), out)
    assert (out == 7).all()


@pytest.mark.parametrize("locks", [1, 2])
def test_one_lock_orders_programs_and_two_do_not(locks):
    @triton.jit
    def kernel(total, lock, locks):
        own = lock + tl.program_id(0) % locks
        while tl.atomic_cas(own, 0, 1) == 1:
            pass
        old = tl.load(total)  # bug
        tl.store(total, old + 1)  # cause
        tl.atomic_xchg(own, 0)

    total = zeros(1)
    race = report(limn.KernelError, kernel, "in a race", "no atomic orders the two")
    with race if locks == 2 else contextlib.nullcontext():
        kernel[(50,)](total, zeros(2, dtype="i4"), locks)
        assert total[0] == 50


def test_a_failed_assert_has_its_lane(monkeypatch):
    @triton.jit
    def kernel(x):
        tl.device_assert(tl.load(x + tl.arange(0, 4)) < 2, "too large")  # bug

    with report(limn.KernelError, kernel, "lane [2]: assertion failed: too large"):
        kernel[(1,)](numpy.arange(4))
    monkeypatch.setenv("LIMN_CHECKS", "-asserts")
    kernel[(1,)](numpy.arange(4))


def test_a_division_by_zero_counts_only_in_a_lane_that_is_stored():
    @triton.jit
    def kernel(x, out, n):
        i = tl.arange(0, 4)
        blocks = tl.cdiv(12, tl.load(x + i))  # bug
        tl.store(out + i, tl.where(i == 1, 0, blocks), mask=i < n)  # cause

    x, out = numpy.int32([5, 0, 3, 0]), zeros(4)
    kernel[(1,)](x, out, 3)
    assert out.tolist() == [3, 0, 4, 0]
    with report(limn.KernelError, kernel, "lane [3]: an integer division by zero", "stores"):
        kernel[(1,)](x, out, 4)


@pytest.mark.parametrize("debug", [False, True])
def test_guards_and_masked_asserts_hide_a_division_by_zero_and_a_mask_uses_it(debug):
    @triton.jit
    def kernel(x, out, GUARDS: tl.constexpr):
        i = tl.arange(0, 4)
        divisor = tl.load(x + i)
        quotient = 12 // divisor  # bug
        tl.device_assert((divisor == 0) | (quotient + 1 > 1))
        is_on = (divisor == 0) | (quotient > 2) if GUARDS else quotient > 2
        tl.store(out + i, 1, mask=is_on)  # cause

    x, out = numpy.int32([6, 0, 3, 2]), zeros(4)
    kernel[(1,)](x, out, True, debug=debug)
    assert out.tolist() == [0, 1, 1, 1]
    with report(limn.KernelError, kernel, "lane [1]: an integer division by zero", "a mask"):
        kernel[(1,)](x, out, False, debug=debug)


def test_an_atomic_that_makes_a_nan_is_reported():
    @triton.jit
    def kernel(x):
        tl.atomic_add(x, float("-inf"))

    with pytest.warns(limn.LimnWarning, match="stores a NaN in element 0 of x"):
        kernel[(1,)](numpy.float32([numpy.inf]))


def test_a_flipped_block_is_stored_under_the_flipped_mask():
    @triton.jit
    def kernel(x, out, n):
        i = tl.arange(0, 4)
        tl.store(out + i, tl.flip(tl.load(x + i, mask=i < n), 0), mask=3 - i < n)

    out = zeros(4)
    kernel[(1,)](numpy.float32([1, 2, 3]), out, 3)
    assert out.tolist() == [0, 3, 2, 1]


def test_a_stored_nan_has_the_line_that_made_it_and_the_results_stay():
    @triton.jit
    def kernel(x):
        i = tl.program_id(0) * 4 + tl.arange(0, 4)
        value = tl.load(x + i)
        harmless = tl.where(value > 0, tl.sqrt(value), 0)
        ratio = value / value  # cause
        tl.store(x + i, (ratio + harmless).to(tl.float16))  # bug

    kernel[(1,)](numpy.float32([4, -1, numpy.nan, 1]))
    x = numpy.float32([4, -1, 9, 1, 4, 0, 4, 4])
    with report(limn.LimnWarning, kernel, "program 1, lane [1]: stores a NaN in element 5", "made"):
        kernel[(2,)](x)
    numpy.testing.assert_array_equal(x, [3, 1, 4, 2, 3, numpy.nan, 3, 3])


def test_a_masked_off_lane_is_reported_only_if_it_reaches_a_store():
    @triton.jit
    def kernel(x, out, n, SUMS: tl.constexpr):
        i = tl.arange(0, 4)
        value = tl.load(x + i, mask=i < n)  # cause
        tl.store(out + i, value * 2, mask=i < n)
        tl.store(out + 3, tl.sum(value if SUMS else tl.where(i < n, value, 0)))  # bug

    kernel[(1,)](zeros(3), zeros(4), 3, False)
    with report(limn.LimnWarning, kernel, "stores an undefined value in element 3", "no `other`"):
        kernel[(1,)](zeros(3), zeros(4), 3, True)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32, torch.int64])
def test_memory_from_empty_is_reported_until_it_is_written(dtype):
    @triton.jit
    def kernel(out):
        old = tl.load(out + tl.arange(0, 4))  # cause
        tl.store(out + tl.arange(0, 4), old + 1)  # bug

    kernel[(1,)](torch.empty(4, dtype=dtype, device="cuda").fill_(2))
    out = torch.empty_like(torch.zeros(4, dtype=dtype))
    out[:3] = 0
    with report(limn.LimnWarning, kernel, "lane [3]: stores an uninitialised value", "`empty`"):
        kernel[(1,)](out)


def test_a_gather_outside_its_block_is_reported():
    @triton.jit
    def kernel(out):
        i = tl.arange(0, 4)
        moved = tl.gather(i, i + 1, 0)  # bug
        tl.store(out + i, moved)  # cause

    with report(limn.KernelError, kernel, "lane [3]: an index is outside its tensor", "stores"):
        kernel[(1,)](zeros(4))


def test_inline_assembly_is_an_error_at_its_line():
    @triton.jit
    def kernel(out):
        x = tl.inline_asm_elementwise("mov.u32 $0, 1;", "=r", [], tl.int32, True, 1)  # bug
        tl.store(out, x)

    with report(limn.KernelError, kernel, "inline assembly cannot run on the CPU"):
        kernel[(1,)](zeros(1))
