// A frame's variables. Structures, arrays and pointers open into their parts.

import type { JSX } from "preact";
import { useState } from "preact/hooks";

import type { Local, State, VariablePart } from "../protocol";
import { useAnswer } from "../data/hooks";
import type { Question } from "../data/question";
import { Icon, IconButton, Pager } from "../parts/controls";
import { Remark, Sentence } from "../parts/notice";
import { ValueButton } from "../parts/values";
import { useFocus } from "../state/focus";
import { showWatch, type Watch } from "../state/stops";
import { classes, tileName } from "../text";

const INDENT = 1.5;

/** What every row of one variable needs. `open` has the keys of the parts that are open. */
interface Tree {
  root: Watch;
  key: string;
  open: ReadonlySet<string>;
  toggle: (key: string) => void;
}

function Parts({ tree, path }: { tree: Tree; path: number[] }): JSX.Element {
  const size = useFocus().overview.page_sizes.parts;
  const [page, setPage] = useState(0);
  const within = path.length > 0 ? path.join(".") : undefined;
  const parts = useAnswer("parts", { ...tree.root, path: within, page });
  const { tile, step, frame } = tree.root;
  const originOf = ({ opens, expression }: VariablePart): Question<"origin"> | undefined =>
    opens || expression === null ? undefined : { tile, step, frame, address: expression };
  return (
    <div class={classes(parts.isStale && "outdated")} aria-busy={parts.isStale}>
      {parts.value?.rows.map((part, index) => (
        <Part
          key={index}
          tree={tree}
          path={[...path, page * size + index]}
          part={part}
          origin={originOf(part)}
        />
      ))}
      <Remark text={parts.error} />
      <p class="item">
        <Pager
          noun="parts"
          page={page}
          size={size}
          count={parts.value?.count ?? 0}
          onChange={setPage}
        />
      </p>
    </div>
  );
}

function Part(props: {
  tree: Tree;
  path: number[];
  part: VariablePart;
  isKnown?: boolean;
  origin?: Question<"origin">;
}): JSX.Element {
  const { tree, path, part, isKnown = true, origin } = props;
  const { name, expression } = part;
  const key = [tree.key, ...path].join(" ");
  const isOpen = part.opens && tree.open.has(key);
  return (
    <>
      <p class="item local" style={{ marginLeft: `${path.length * INDENT}ch` }}>
        {part.opens ? (
          <button
            class="opener cut"
            title={part.type}
            aria-expanded={isOpen}
            onClick={() => tree.toggle(key)}
          >
            <Icon name={isOpen ? "down" : "right"} />
            <span>{name}</span>
          </button>
        ) : (
          <span class="cut" title={part.type}>
            {name}
          </span>
        )}
        {expression !== null && (
          <IconButton
            icon="watch"
            title={`Watch ${expression}`}
            onClick={() => showWatch({ ...tree.root, place: expression })}
          />
        )}
        <span class={classes("shown", !isKnown && "faint")} title={part.string ?? part.text}>
          {part.string === undefined ? (
            <ValueButton text={part.text} origin={origin} />
          ) : (
            <span class="hljs-string">{part.string}</span>
          )}
        </span>
      </p>
      {isOpen && <Parts tree={tree} path={path} />}
    </>
  );
}

/** Without optimisation, every variable has a place in memory. */
function isOptimised({ state, addr }: Local): boolean {
  return state === "optimised_away" || (state === "known" && addr === undefined);
}

function OptimisedNote(): JSX.Element {
  const remedy = useFocus().overview.trace?.is_imported
    ? "compile with `-O0`"
    : "run again with `--flag=-O0`";
  return (
    <div class="wide note">
      <Sentence
        text={`this code looks optimised, so values may be missing or ahead of the line; to see them all, ${remedy}`}
      />
    </div>
  );
}

/** What was opened stays open from step to step, also while another pane has this one's room. */
let lastOpen: ReadonlySet<string> = new Set();

export function Locals({ state, frame }: { state: State; frame: number }): JSX.Element {
  const [open, setOpen] = useState(lastOpen);
  const toggle = (key: string): void => {
    lastOpen = new Set(open.has(key) ? [...open].filter((each) => each !== key) : [...open, key]);
    setOpen(lastOpen);
  };
  const { locals = [], function: owner } = state.stack[frame] ?? {};
  const here = { tile: tileName(state.tile), step: state.step, frame };
  const keyOf = ({ name }: Local): string => `${owner} ${name}`;
  const isWide = locals.some((local) => local.opens && open.has(keyOf(local)));
  return (
    <>
      <section class={classes(isWide && "wide")} aria-label="Local variables">
        <h3>Local variables</h3>
        {!state.has_locals && (
          <Remark text="they need the program's ELF file, which this run does not have" />
        )}
        {state.has_locals && locals.length === 0 && <p class="faint">None here</p>}
        {locals.map((local, index) => {
          const { name, type, text = "", opens = false, string } = local;
          const expression = local.addr === undefined ? null : name;
          return (
            <Part
              key={keyOf(local)}
              tree={{ root: { ...here, place: name }, key: keyOf(local), open, toggle }}
              path={[]}
              part={{ name, type, text, opens, string, expression }}
              isKnown={local.state === "known"}
              origin={local.has_origin ? { ...here, local: index } : undefined}
            />
          );
        })}
      </section>
      {locals.some(isOptimised) && <OptimisedNote />}
    </>
  );
}
