// A source file, or the IR after a pass.

import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";

import type { Kernel, TextPage } from "../protocol";
import { useAnswer, usePages } from "../data/hooks";
import { describeError } from "../data/question";
import { Menu, Pane } from "../parts/controls";
import { Notice, Remark } from "../parts/notice";
import { Scroller, useScrolling } from "../parts/scroller";
import { tokenise, Tokens, type Token } from "../parts/syntax";
import { Count } from "../parts/values";
import { useStepper } from "../state/commands";
import { useFocus } from "../state/focus";
import { atLine, jump, select } from "../state/selection";
import { breakpointsOf, isAt, toggleBreakpoint } from "../state/stops";
import { baseName, classes, range, tileName } from "../text";
import { bandOf, type Link } from "./link";

/** Safari has no `requestIdleCallback`. */
function whenIdle(work: () => void): void {
  if (typeof requestIdleCallback === "function") {
    requestIdleCallback(work, { timeout: 300 });
  } else {
    setTimeout(work);
  }
}

const tokensByPage = new WeakMap<TextPage, Token[][]>();

/** Colouring a page can take longer than showing it, so a new one is plain for a moment. */
function useTokens(path: string): (page: TextPage) => Token[][] {
  const [, setColoured] = useState(0);
  return (page) => {
    let tokens = tokensByPage.get(page);
    if (tokens === undefined) {
      const lines = page.lines.map((line) => line ?? "");
      tokens = lines.map((text) => [{ text }]);
      tokensByPage.set(page, tokens);
      whenIdle(() => {
        tokensByPage.set(page, tokenise(lines, path));
        setColoured((count) => count + 1);
      });
    }
    return tokens;
  };
}

function FileMenu({
  kernel,
  file,
  pass,
}: {
  kernel: Kernel;
  file: number;
  pass?: number;
}): JSX.Element {
  const uses = new Map<string, number>();
  for (const name of kernel.files.map(baseName)) {
    uses.set(name, (uses.get(name) ?? 0) + 1);
  }
  const shown = (path: string): string =>
    uses.get(baseName(path)) === 1 ? baseName(path) : `${baseName(path)} (${path})`;
  return (
    <Menu
      label="File"
      value={pass === undefined ? `file ${file}` : `pass ${pass}`}
      onChange={(value) => {
        const index = Number(value.split(" ")[1]);
        jump(value.startsWith("pass") ? { pass: index } : atLine(kernel.files[index] ?? "", 0));
      }}
    >
      {kernel.files.map((path, index) => (
        <option value={`file ${index}`}>{shown(path)}</option>
      ))}
      {kernel.passes.length > 0 && (
        <optgroup label="IR after each pass">
          {kernel.passes.map(({ name }, index) => (
            <option value={`pass ${index}`}>
              {index}: {name}
            </option>
          ))}
        </optgroup>
      )}
    </Menu>
  );
}

/** With `path`, a click sets or clears a breakpoint. */
function LineNumber(props: {
  line: number;
  digits: number;
  path?: string;
  hasBreakpoint: boolean;
}): JSX.Element {
  const { line, digits, path, hasBreakpoint } = props;
  const style = { minWidth: `${digits + 2}ch` };
  if (path === undefined) {
    return (
      <span class="number" style={style}>
        {line}
      </span>
    );
  }
  return (
    <button
      class="number"
      style={style}
      aria-label={`Breakpoint at line ${line}`}
      aria-pressed={hasBreakpoint}
      title={hasBreakpoint ? "Clear the breakpoint (B)" : "Set a breakpoint (B)"}
      onClick={(event) => {
        event.stopPropagation();
        toggleBreakpoint(path, line);
      }}
      onDblClick={(event) => event.stopPropagation()}
    >
      {line}
    </button>
  );
}

export function SourcePane({ kernel, link }: { kernel: Kernel; link: Link }): JSX.Element {
  const { overview, selection, tile, chosen, running, whyNoSteps } = useFocus();
  const stepper = useStepper();
  const { pass } = selection;
  const { file } = link;
  const isIr = pass !== undefined;
  const path = (isIr ? kernel.passes[pass]?.file : kernel.files[file]) ?? "";
  const tokensOf = useTokens(path);
  const route = isIr ? "ir" : "source";
  const question = path === "" ? null : { kernel: kernel.id, ...(isIr ? { pass } : { file }) };
  const size = overview.page_sizes.text;
  const chosenLine = !isIr && chosen.place?.file === file ? chosen.place.line : undefined;

  // Any page tells the length, and an export is sure to have the chosen line's.
  const wanted = chosenLine === undefined ? undefined : Math.max(0, chosenLine - 1);
  const headPage = useRef(0);
  headPage.current = isIr ? 0 : wanted === undefined ? headPage.current : Math.floor(wanted / size);
  const head = useAnswer(route, question && { ...question, page: headPage.current });
  const count = head.value?.line_count ?? 0;
  const scrolling = useScrolling(
    count,
    head.isStale ? undefined : isIr ? 0 : wanted,
    `${kernel.id} ${path}`,
  );
  const pages = usePages(
    route,
    head.isStale && head.value === undefined ? null : question,
    scrolling,
    size,
  );
  const hasCounts = whyNoSteps === undefined && !isIr;
  const counts = usePages(
    "line_counts",
    hasCounts && question && tile.value ? { ...question, tile: tileName(tile.value.tile) } : null,
    scrolling,
    size,
  );

  const breakpoints = breakpointsOf(selection);

  // Each further click goes to the line's next run of instructions.
  const choose = (line: number, starts: number[]): void => {
    const next =
      line === chosenLine ? starts.find((start) => start > (chosen.instruction ?? -1)) : undefined;
    select({ ...atLine(path, line), instruction: next ?? starts[0] });
  };
  const drawLine = (index: number): JSX.Element => {
    const line = index + 1;
    const page = pages.at(index);
    const place = (page?.context ?? 0) + (index % size);
    const starts = page?.code[line];
    const isRunning = !isIr && running.place?.file === file && running.place.line === line;
    return (
      <div
        key={line}
        data-line={line}
        class={classes(
          "row line",
          starts && bandOf(line),
          line === chosenLine && "chosen",
          isRunning && "running",
          !isIr && link.hovered === line && "hovered",
        )}
        onMouseEnter={() => link.hover(starts && line)}
        onClick={() => !isIr && choose(line, starts ?? [])}
        onDblClick={() =>
          starts && hasCounts && stepper.findExecution("forward", { file: path, line })
        }
      >
        {hasCounts && (
          <Count counts={counts.at(index)} index={line} noun="instructions ran for this line" />
        )}
        <LineNumber
          line={line}
          digits={String(count).length}
          path={starts && hasCounts ? path : undefined}
          hasBreakpoint={!isIr && breakpoints.some((each) => isAt(each, path, line))}
        />
        <span class="text">
          {page?.lines[place] === null ? (
            <span class="faint">⋯</span>
          ) : (
            page && <Tokens tokens={tokensOf(page)[place]} />
          )}
        </span>
      </div>
    );
  };

  const hasFiles = kernel.files.length + kernel.passes.length > 0;
  return (
    <Pane
      name="Source"
      bar={
        hasFiles && (
          <>
            <FileMenu kernel={kernel} file={file} pass={pass} />
            <span class="faint cut path" title={path}>
              {path}
            </span>
          </>
        )
      }
    >
      <Remark
        text={head.value?.doubt ? describeError(head.value.doubt) : (head.error ?? pages.error)}
      />
      {path === "" && (
        <Notice
          title="No source"
          why={
            kernel.is_from_log
              ? "the log has no source lines; `limn trace import --program FILE` adds them"
              : "there is no debug info; compile with `-g`, and do not strip the file"
          }
        />
      )}
      <Scroller scrolling={scrolling} onLeave={() => link.hover(undefined)}>
        {range(scrolling.first, scrolling.end).map(drawLine)}
      </Scroller>
    </Pane>
  );
}
