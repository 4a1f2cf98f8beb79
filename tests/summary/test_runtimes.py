"""Calls of MPI, OpenMP and OpenACC, and the intrinsics that need the host."""
import pytest

from summaries import C_COMPILERS, ask, names_in, summarize


def obstacles(work, code):
    return {each["callee"]: each["kind"] for each in ask(work, "offload", code)["obstacles"]}


def uses(work, variable):
    """Returns whether it is read, and whether it is written."""
    answer = ask(work, "uses", variable)
    assert answer["complete"]
    return bool(answer["reads"]), bool(answer["writes"])


DEVICE = """
module m
  use omp_lib
  use openacc
  real :: a(9), sent(9), fetched(9)
contains
  subroutine kernel
    if (acc_on_device(acc_device_host)) a = omp_get_thread_num() + omp_get_team_size(1_8)
  end subroutine
  subroutine transfer
    call acc_copyin(sent)
    call acc_update_self(fetched, 36)
    call omp_set_default_device(0)
  end subroutine
end module
program p
  use m
  call kernel
  call transfer
end
"""


def test_what_a_device_can_call_is_no_obstacle_and_leaves_answers_complete(work):
    summarize(work, "gfortran", {"a.f90": DEVICE}, "-fopenmp -fopenacc")
    plan = ask(work, "offload", "kernel")
    assert (plan["obstacles"], plan["complete"]) == ([], True)
    assert ask(work, "callers", "kernel")["complete"]
    assert list(obstacles(work, "transfer").values()) == ["host only"] * 3
    assert (uses(work, "sent"), uses(work, "fetched")) == ((True, False), (False, True))


EXCHANGE = """
subroutine exchange
  {interface}
  real :: edge(9), halo(9), total
  integer :: rank, error
  common /fields/ edge, halo, total, rank
  call mpi_comm_rank(mpi_comm_world, rank, error)
  call mpi_sendrecv(edge, 9, mpi_real, 0, 0, halo, 9, mpi_real, 0, 0, mpi_comm_world, &
    mpi_status_ignore, error)
  call mpi_allreduce(mpi_in_place, total, 1, mpi_real, mpi_sum, mpi_comm_world, error)
end
program p
  call exchange
end
"""


@pytest.mark.parametrize("interface", ["include 'mpif.h'", "use mpi", "use mpi_f08"])
def test_mpi_reads_what_it_sends_and_writes_what_it_receives_in_fortran(work, interface):
    flags = work.shell("mpif90 --showme:compile").strip()
    summarize(work, "gfortran", {"a.f90": EXCHANGE.format(interface=interface)}, flags)
    assert list(obstacles(work, "exchange").values()) == ["host only"] * 3
    assert ask(work, "callers", "exchange")["complete"]
    assert [uses(work, name) for name in ("edge", "halo", "rank", "total")] == [
        (True, False),
        (False, True),
        (False, True),
        (True, True),
    ]


C_CALLS = """
#include <mpi.h>
#include <time.h>
float edge[9], halo[9];
char text[9];
void exchange(void) {
  MPI_Request requests[2];
  MPI_Isend(edge, 9, MPI_FLOAT, 0, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Irecv(halo, 9, MPI_FLOAT, 0, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}
void stamp(struct tm *now) { strftime(text, 9, "%H", now); }
int main(void) { exchange(); }
"""


@pytest.mark.per_compiler
@pytest.mark.parametrize("compiler", C_COMPILERS)
def test_mpi_is_known_in_c_though_its_header_is_not_the_systems(work, compiler):
    summarize(work, compiler, {"a.c": C_CALLS}, work.shell("mpicc --showme:compile").strip())
    assert list(obstacles(work, "exchange").values()) == ["host only"] * 3
    assert obstacles(work, "stamp") == {"strftime": "host only"}
    assert ask(work, "callers", "exchange")["complete"]
    assert (uses(work, "edge"), uses(work, "halo")) == ((True, False), (False, True))


LOOKALIKES = """
subroutine start(n)
  call mpi_setup(n)
  call acc_wait(n)
end
subroutine acc_wait(n)
  n = 1
end
"""


def test_a_programs_own_procedure_is_not_taken_for_a_runtimes(work):
    summarize(work, "gfortran", {"a.f90": LOOKALIKES})
    assert obstacles(work, "start") == {"mpi_setup": "no summary"}
    assert names_in(ask(work, "offload", "start")["functions"]) == ["acc_wait"]


INTRINSICS = """
subroutine host(a, n, text)
  real :: a(9)
  character(9) :: text
  call execute_command_line('true')
  call random_number(a)
  call cpu_time(a(1))
  call system_clock(n)
  call get_command_argument(1, text)
  call chdir(text)
  n = time8()
end
subroutine arithmetic(a, n, text)
  real :: a(n, n)
  character(9) :: text
  a = matmul(a, cshift(a, 1))
  n = index(adjustl(text), 'x') + selected_int_kind(n)
end
"""


def test_intrinsics_with_hidden_state_or_system_calls_need_the_host(work):
    summarize(work, "gfortran", {"a.f90": INTRINSICS})
    assert list(obstacles(work, "host").values()) == ["host only"] * 7
    # The results of `cshift` and `matmul` need temporaries, and that is all.
    assert obstacles(work, "arithmetic") == {None: "allocation"}
