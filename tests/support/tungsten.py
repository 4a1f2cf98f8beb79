"""Debug info as another compiler writes it: word addresses, and none of Limn's own keys."""


def kernel(ucid="0"):
    def frame(file, line, function):
        return {"file": file, "line": line, "func": function}

    return {
        "version": 1,
        "arch": "sdr",
        "source_file": "dot.w",
        "ucid": ucid,
        "parameters": {"WIDTH": "64"},
        "tasks": [{"id": 3, "name": "dot_task", "entry_addr": "0x0010", "status": "active_block"}],
        "handlers": [{"name": "on_wavelet", "entry_addr": "0x0014"}],
        "declarations": [
            {
                "name": "row",
                "type": "hp",
                "address": "0x3000",
                "section": "cache",
                "dims": [{"name": "i", "extent": 64}],
                "is_register": False,
            },
            {
                "name": "r4",
                "type": "sp",
                "address": None,
                "dims": [],
                "section": None,
                "is_register": True,
            },
        ],
        "instructions": [
            {
                "addr": "0x0010",
                "asm": "mov16 R4 = 0;",
                "source": frame("dot.w", 4, "dot"),
                "inline_stack": [],
                "task_id": 3,
                "block": "entry",
            },
            {
                "addr": "0x0012",
                "asm": "fmach R4 = R1, R2;",
                "source": frame("dot.w", 5, "dot"),
                "inline_stack": [frame("ops.w", 8, "fma"), frame("ops.w", 20, "accumulate")],
                "task_id": 3,
                "block": "loop",
            },
            {
                "addr": "0x0014",
                "asm": "term;",
                "source": None,
                "inline_stack": [],
                "task_id": None,
                "block": None,
            },
        ],
        "ir_passes": [{"id": 0, "name": "lower", "wll_file": "dot-000-lower.wll"}],
        "source_lines": {
            "dot.w": [[4, "  sp sum = 0;"], [5, "  accumulate(sum); // µ"]],
            "ops.w": [[8, "  a += b * c;"]],
        },
    }


def layout():
    return {"0": kernel("0"), "7": kernel("7"), ".map": [[["0"], ["0", "7"]], [[], ["7"]]]}
