"""Makes raw memory dumps from C that prints, with the device header alone."""
import json

from workspace import ROOT

INCLUDE = f"-I{ROOT}/include"

# The body runs once for each core and lane. The buffers lie between other bytes, as on a board.
BOARD = """#define LIMN_DEVICE_LANE() lane
#include <limn/device/print.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
static void kernel(limn_print_buffer* out, int core, int lane) {{
#line 1 "src/kernel.c"
{body}
}}
static uint32_t memory[{cores}][LIMN_PRINT_BUFFER_BYTES({size}) / 4];
int main(void) {{
  for (int core = {cores} - 1; core >= 0; --core) {{
    limn_print_buffer* out = limn_print_init(memory[core], sizeof memory[core], core);
    for (int lane = 0; lane < {lanes}; ++lane) kernel(out, core, lane);
    fputs("LIMNPBUF and other bytes.", stdout);
    fwrite(memory[core], sizeof memory[core], 1, stdout);
  }}
}}
"""


def dump(work, body, name="dump", cores=1, lanes=1, size=16384, flags="", compiler="gcc"):
    work.write({"board.c": BOARD.format(body=body, cores=cores, lanes=lanes, size=size)})
    work.shell(f"{compiler} {INCLUDE} {flags} board.c -o board && ./board > {name}")
    return name


def records(work, *arguments, **parsing):
    text = work.run("limn", "print", "--json", *arguments).stdout
    return [json.loads(line, **parsing) for line in text.splitlines()]
