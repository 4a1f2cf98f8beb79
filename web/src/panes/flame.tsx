// A flame graph, with callers above their callees.

import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";

import type { CallNode } from "../protocol";
import { useSize } from "../parts/size";
import { List } from "../parts/list";
import { atStep, jump } from "../state/selection";
import { classes, counted, percent, shortName, tileName } from "../text";
import { bandOf } from "./link";

/** A narrower bar shows when its caller is zoomed to. */
const NARROWEST_BAR = 2;

interface Bar {
  node: CallNode;
  /** The instructions to the left of it. */
  start: number;
}

/** Returns the bars of each depth. A node's callees follow it in the list. */
function layOut(nodes: CallNode[]): Bar[][] {
  const levels: Bar[][] = [];
  const nextStarts = [0];
  for (const node of nodes) {
    const start = nextStarts[node.depth] ?? 0;
    nextStarts[node.depth] = start + node.count;
    nextStarts[node.depth + 1] = start;
    (levels[node.depth] ??= []).push({ node, start });
  }
  return levels;
}

export function goToCall({ tile, step, frame }: CallNode): void {
  jump(atStep(tileName(tile), step, frame));
}

function colourOf(name: string): string {
  return bandOf(new TextEncoder().encode(name).reduce((sum, byte) => sum + byte, 0));
}

/** A click goes to where the call first runs, and widens it to the whole pane. */
export function Flame({ nodes, total }: { nodes: CallNode[]; total: number }): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  const { width } = useSize(element);
  const [zoomed, setZoomed] = useState<Bar>();
  const focus = zoomed && nodes.includes(zoomed.node) ? zoomed : undefined;
  const [first, count] = focus ? [focus.start, focus.node.count] : [0, total];
  const drawBar = (bar: Bar): JSX.Element | null => {
    const { node, start } = bar;
    const left = Math.max(0, (start - first) / count);
    const right = Math.min(1, (start + node.count - first) / count);
    if ((right - left) * width < NARROWEST_BAR) {
      return null;
    }
    const name = node.function ?? "(no function)";
    const amount = `${counted(node.count, "instruction")}, ${percent(node.count, total)}`;
    return (
      <button
        key={start}
        class={classes(
          colourOf(name),
          node.inlined && "is-inlined",
          node === focus?.node && "chosen",
        )}
        style={{ left: `${100 * left}%`, width: `${100 * (right - left)}%` }}
        title={`${name}${node.inlined ? " (inlined)" : ""}: ${amount}; ${percent(node.own_count, total)} are its own`}
        onClick={() => {
          setZoomed(bar);
          goToCall(node);
        }}
      >
        {shortName(name)} {percent(node.count, total)}
      </button>
    );
  };
  return (
    <List class="scroller flame" role="region" label="Flame graph" element={element}>
      <div class="item">
        <button class="all" onClick={() => setZoomed(undefined)}>
          All {counted(total, "instruction")}
        </button>
      </div>
      {layOut(nodes).map((bars) => (
        <div class="item">{bars.map(drawBar)}</div>
      ))}
    </List>
  );
}
