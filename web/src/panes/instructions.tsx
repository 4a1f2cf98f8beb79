// The listing, by itself or with its source lines, and what is known of the chosen instruction.

import type { JSX } from "preact";

import type { CodeRow, Counts, Frame, InstructionRow, Kernel, Layout } from "../protocol";
import { usePages } from "../data/hooks";
import { Pane, Switch } from "../parts/controls";
import { List } from "../parts/list";
import { Notice, Remark } from "../parts/notice";
import { Scroller, useScrolling } from "../parts/scroller";
import { Assembly, tokenise, Tokens } from "../parts/syntax";
import { Count, FrameText, Operands } from "../parts/values";
import { useFocus, useInstruction } from "../state/focus";
import { atInstruction, atLine, select } from "../state/selection";
import { classes, placeText, range, shortName } from "../text";
import { bandOf, type Link } from "./link";

const INDENT = 2;

function Instruction(props: {
  row: InstructionRow;
  path?: string;
  link: Link;
  counts?: Counts;
  layout: Layout;
}): JSX.Element {
  const { row, path, link } = props;
  const { chosen, running, state, whyNoSteps } = useFocus();
  const lines = row.frames
    .filter(({ file, line }) => file === path && line !== 0)
    .map(({ line }) => line);
  const [line] = lines;
  const isRunning = running.instruction === row.instruction;
  const [innermost, ...callers] = row.frames;
  const step = isRunning && state.value?.addr === row.addr ? state.value : undefined;
  return (
    <div
      data-address={row.addr}
      class={classes(
        "row fitted instruction",
        line !== undefined && bandOf(line),
        chosen.place?.file === link.file && lines.includes(chosen.place.line) && "linked",
        chosen.instruction === row.instruction && "chosen",
        isRunning && "running",
        lines.includes(link.hovered ?? -1) && "hovered",
      )}
      onMouseEnter={() => link.hover(line)}
      onClick={() => select(atInstruction(row.instruction))}
    >
      {whyNoSteps === undefined && (
        <Count counts={props.counts} index={row.instruction} noun="times run" />
      )}
      <span class="number">{row.addr}</span>
      <Assembly text={row.asm} />
      {step ? (
        <Operands step={step} />
      ) : (
        props.layout === "plain" &&
        callers.length > 0 && (
          <span class="inlined cut" title={innermost?.function ?? undefined}>
            {shortName(innermost?.function ?? "")}
          </span>
        )
      )}
    </div>
  );
}

function Heading({ row }: { row: Exclude<CodeRow, InstructionRow> }): JSX.Element {
  const { is_binary } = useFocus().overview;
  if (row.kind === "function") {
    return (
      <div
        class="row fitted function"
        onClick={() => select(atInstruction(row.instruction, row.name))}
      >
        <span class="name cut" title={row.name}>
          {row.name === "" ? "(no function)" : shortName(row.name)}
        </span>
        {row.role !== "" && !is_binary && <span class="tag">{row.role}</span>}
      </div>
    );
  }
  if (row.kind === "block") {
    return <div class="row block">{row.name}:</div>;
  }
  return (
    <div
      class="row fitted quoted"
      onClick={() => select({ ...atLine(row.file, row.line), instruction: row.instruction })}
    >
      <span class="place" style={{ paddingLeft: `${row.depth * INDENT}ch` }}>
        {row.depth > 0 && `${shortName(row.function ?? "??")} `}
        {row.line === 0 ? "(no line)" : placeText(row)}
      </span>
      <span class="text" title={row.line_text}>
        <Tokens tokens={tokenise([row.line_text], row.file ?? "")[0]} />
      </span>
    </div>
  );
}

/** The real function first, then what is inlined into it. */
function InlineStack({ row }: { row?: InstructionRow }): JSX.Element {
  const { overview, chosen } = useFocus();
  const isChosen = (frame: Frame): boolean =>
    frame.line === chosen.function?.frame.line && frame.file === chosen.function.frame.file;
  const task = overview.is_binary ? undefined : row?.task_id;
  const notes = [task === undefined ? "" : `task ${task}`, row?.block].filter(Boolean);
  return (
    <List class="inline-stack" role="group" label="Inline stack">
      {row?.frames.toReversed().map((frame, depth) => (
        <>
          {depth > 0 && <span class="faint">›</span>}
          <button
            aria-pressed={isChosen(frame)}
            onClick={() =>
              select({ ...atLine(frame.file, frame.line), instruction: row.instruction })
            }
          >
            <FrameText frame={frame} />
          </button>
        </>
      ))}
      {row?.frames.length === 0 && <span class="faint">This instruction has no source.</span>}
      <span class="faint end">{notes.join(" · ")}</span>
    </List>
  );
}

export function InstructionsPane({ kernel, link }: { kernel: Kernel; link: Link }): JSX.Element {
  const { overview, selection, tileName: tile, chosen, whyNoSteps } = useFocus();
  const layout = selection.layout ?? "plain";
  const size = overview.page_sizes.code;
  const wanted = useInstruction(overview, kernel, layout, chosen.instruction).number;
  const scrolling = useScrolling(kernel[layout].rows, wanted, `${kernel.id} ${layout}`);
  const pages = usePages("code", { kernel: kernel.id, layout }, scrolling, size);
  const rows = range(scrolling.first, scrolling.end).map(
    (number) => pages.at(number)?.rows[number % size],
  );
  const starts = kernel[layout].pages;
  const ids = {
    first: starts[Math.floor(scrolling.first / size)] ?? 0,
    end: Math.min(
      (starts[Math.ceil(scrolling.end / size)] ?? Infinity) + 1,
      kernel.instruction_count,
    ),
  };
  const counts = usePages(
    "counts",
    whyNoSteps === undefined && tile ? { kernel: kernel.id, tile } : null,
    ids,
    size,
  );

  const layouts = (
    <span class="end">
      <Switch
        label="Layout"
        value={layout}
        choices={[
          { value: "plain", title: "Side by side" },
          { value: "interleaved", title: "Interleaved" },
        ]}
        onChange={(value) => select({ layout: value })}
      />
    </span>
  );
  return (
    <Pane name="Instructions" bar={layouts}>
      <Remark text={pages.error} />
      {kernel.instruction_count === 0 && (
        <Notice title="No instructions" why="the debug info lists none" />
      )}
      <Scroller scrolling={scrolling} onLeave={() => link.hover(undefined)}>
        {rows.map((row, offset) => {
          const key = scrolling.first + offset;
          if (row?.kind === "instruction") {
            return (
              <Instruction
                key={key}
                row={row}
                path={kernel.files[link.file]}
                link={link}
                layout={layout}
                counts={counts.at(row.instruction)}
              />
            );
          }
          return row ? <Heading key={key} row={row} /> : <div key={key} class="row" />;
        })}
      </Scroller>
      <InlineStack row={chosen.row} />
    </Pane>
  );
}
