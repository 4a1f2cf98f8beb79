# What `limn build` links into every kernel: the way into its tasks, and the ways out.
#
# A tile asks the runner for something with `ecall`, and says what in a7. The first two numbers are
# Linux's, so a kernel that uses no tile features also runs under qemu-riscv32.
        .equ END_TASK, 93       # a0 is its status. Returns the next task's address in a0.
        .equ END_TILE, 94       # a0 is the status.
        .equ ABORT, 1000
        .equ FAIL_ASSERT, 1001  # a3 is the condition's text.

        .cfi_sections .debug_frame

        .macro begin name
        .weak \name
        .type \name, @function
\name:
        .cfi_startproc
        .endm

        .macro end name
        .cfi_endproc
        .size \name, . - \name
        .endm

        .macro request name, number
        begin \name
        li a7, \number
        ecall
        end \name
        .endm

        .macro do_nothing name
        begin \name
        ret
        end \name
        .endm

# These give the linker script's sections their flags.
        .section .limn_stack, "aw", @nobits
        .section .tdata, "awT", @progbits
        .zero 16

        .section .text.limn_start, "ax"

# The runner has loaded the data. Clearing `.bss` here would undo `limn mem set`.
        begin _start
        .cfi_undefined ra
        la sp, limn_detail_stack_top
        la tp, limn_detail_thread_data
        la s0, limn_detail_constructors
        la s1, limn_detail_constructors_end
.Lconstruct:
        beq s0, s1, .Lmain
        lw a0, 0(s0)
        addi s0, s0, 4
        jalr a0
        j .Lconstruct
.Lmain:
        li a0, 0
        li a1, 0
        call main
.Lnext_task:
        li a7, END_TASK
        ecall
        jalr a0
        li a0, 0
        j .Lnext_task
        end _start

        request exit, END_TILE
        request _exit, END_TILE
        request abort, ABORT
        request __cxa_pure_virtual, ABORT
        request __assert_func, FAIL_ASSERT

# A virtual destructor names `operator delete`, though nothing is on a heap.
        do_nothing _ZdlPv
        do_nothing _ZdlPvj
