// The chosen tile's kernel: its parameters, tasks and functions.

import type { JSX } from "preact";

import type { Entry } from "../protocol";
import { usePages } from "../data/hooks";
import { Menu, Pane } from "../parts/controls";
import { Remark, Veiled } from "../parts/notice";
import { Scroller, useScrolling } from "../parts/scroller";
import { useFocus } from "../state/focus";
import { atInstruction, FOLLOW_STEP, jump } from "../state/selection";
import { classes, range, shortName } from "../text";

export function KernelPane(): JSX.Element {
  const { overview, selection, tile, kernel, chosen, whyNoKernel } = useFocus();
  const entries = overview.is_binary ? [] : (kernel.value?.entries ?? []);
  const count = entries.length + (kernel.value?.function_count ?? 0);
  const scrolling = useScrolling(count);
  const size = overview.page_sizes.functions;
  const pages = usePages(
    "functions",
    kernel.value && { kernel: kernel.value.id },
    { first: Math.max(0, scrolling.first - entries.length), end: scrolling.end - entries.length },
    size,
  );
  const entryAt = (row: number): Entry | undefined =>
    entries[row] ?? pages.at(row - entries.length)?.rows[(row - entries.length) % size];
  const kernels = tile.value?.kernels ?? [0];
  const current = selection.function ?? chosen.function?.frame.function;

  const name =
    kernels.length > 1 ? (
      <Menu
        label="Kernel"
        value={String(kernel.value?.id)}
        onChange={(id) => jump({ ...FOLLOW_STEP, kernel: Number(id) })}
      >
        {kernels.map((id) => (
          <option value={id}>{overview.kernels[id]}</option>
        ))}
      </Menu>
    ) : (
      <span class="cut">{overview.kernels[kernel.value?.id ?? -1]}</span>
    );
  return (
    <Pane
      name={overview.is_binary ? "Functions" : "Kernel"}
      bar={
        <>
          {name}
          <span class="faint end">{kernel.value?.arch}</span>
        </>
      }
    >
      <Veiled isStale={kernel.isStale}>
        {!!kernel.value?.parameters.length && (
          <p class="parameters">{kernel.value.parameters.join("  ")}</p>
        )}
        <Remark text={kernel.value || kernel.isStale ? pages.error : whyNoKernel} />
        <Scroller scrolling={scrolling}>
          {range(scrolling.first, scrolling.end).map((row) => {
            const entry = entryAt(row);
            const id = entry?.instruction;
            const isEntry = row < entries.length;
            return (
              <button
                key={row}
                class={classes(
                  "row fitted",
                  row === entries.length - 1 && "ruled",
                  !isEntry && entry?.name === current && "linked",
                )}
                title={entry?.name}
                disabled={id === undefined}
                onClick={() => jump(atInstruction(id ?? 0, entry?.name))}
              >
                <span class="name cut">{shortName(entry?.name ?? "")}</span>
                {(isEntry || entry?.role === "inlined") && (
                  <span class="faint end">{entry?.role}</span>
                )}
              </button>
            );
          })}
        </Scroller>
      </Veiled>
    </Pane>
  );
}
