# Makes gdb ready for `limn gdbserver`. It is read before gdb connects.

# A trace has no loader and no kernel for gdb to ask, and steps one instruction by itself.
set osabi none
set remotetimeout unlimited
set print thread-events off
set trust-readonly-sections on

# gdb would read whole lines of the stack, and each byte that was never written costs a search.
set stack-cache off

# A watchpoint belongs to the tile that is chosen when it is inserted, so gdb is to keep it there.
set breakpoint always-inserted on

define limn-skip
  with logging file /dev/null -- with logging redirect on -- with logging enabled on -- skip $arg0 $arg1
end
document limn-skip
Does what `skip` does, without a message.
end

limn-skip -gfile */limn/device/*

# `step` and `next` stay on their tile, though the others pass the same breakpoints meanwhile.
define target hookpost-remote
  set scheduler-locking step
end

# gdb cannot unwind from some epilogues, so a step back passes those unless it is by instruction.
define hook-reverse-stepi
  set $limn_exact = 1
end
define hook-reverse-nexti
  set $limn_exact = 0
end
define hook-reverse-step
  set $limn_exact = 0
end
define hook-reverse-next
  set $limn_exact = 0
end

# Reading a register tells the stub which tile is chosen.
define hook-monitor
  maintenance flush register-cache
  set $limn_step_before = $step
  set $limn_thread_before = $limn_thread
end

# gdb does not expect a monitor's command to move the program.
define hookpost-monitor
  maintenance flush register-cache
  maintenance flush dcache
  if $limn_thread != $limn_thread_before || $step != $limn_step_before
    eval "thread %d", $limn_thread
  end
end

# No program is running that could be lost.
define hook-quit
  set confirm off
end
