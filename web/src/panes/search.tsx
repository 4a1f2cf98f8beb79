import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

import type { Name } from "../protocol";
import { useAnswer } from "../data/hooks";
import { Dialog, Icon } from "../parts/controls";
import { Remark } from "../parts/notice";
import { useFocus } from "../state/focus";
import { atInstruction, atLine, atSymbol, jump } from "../state/selection";
import { clamp, classes, grouped, shortName } from "../text";

const KEY_STEPS: Partial<Record<string, number>> = { ArrowUp: -1, ArrowDown: 1 };

const MOST_RESULTS = 50;

/** The earlier the text comes in a name, and the shorter that is, the better. */
function rank(names: Name[], wanted: string): Name[] {
  if (wanted === "") {
    return names;
  }
  return names
    .map((name) => ({ name, place: name.name.toLowerCase().indexOf(wanted.toLowerCase()) }))
    .filter(({ place }) => place >= 0)
    .sort((a, b) => a.place - b.place || a.name.name.length - b.name.name.length)
    .map(({ name }) => name);
}

export function Search({ onClose }: { onClose: () => void }): JSX.Element {
  const { overview, kernel, whyNoKernel } = useFocus();
  const [text, setText] = useState("");
  const [marked, setMarked] = useState(0);
  // Enter may come before the answer to what was typed.
  const [isEntered, setEntered] = useState(false);
  const part = text.trim();
  const found = useAnswer("names", kernel.value ? { kernel: kernel.value.id, part } : null);
  const given = found.value ?? { names: [], count: 0 };
  const matches = rank(given.names, part);
  const names = matches.slice(0, MOST_RESULTS);
  const count = matches.length + given.count - given.names.length;
  const go = ({ kind, name, target }: Name): void => {
    onClose();
    if (kind === "variable") {
      jump({ tab: "memory", ...atSymbol(name) });
    } else {
      jump(
        kind === "file"
          ? atLine(kernel.value?.files[target] ?? "", 0)
          : atInstruction(target, name),
      );
    }
  };
  useLayoutEffect(() => {
    const name = names[marked];
    if (isEntered && !found.isStale && name) {
      go(name);
    }
  });
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = KEY_STEPS[event.key];
    if (step !== undefined || event.key === "Enter") {
      event.preventDefault();
      setMarked(clamp(marked + (step ?? 0), 0, names.length - 1));
      setEntered(step === undefined);
    }
  };
  return (
    <Dialog name="Search" onClose={onClose}>
      <label class="search-field">
        <Icon name="search" />
        <input
          type="text"
          aria-label="Name"
          placeholder={`A function, variable or file of ${overview.kernels[kernel.value?.id ?? -1] ?? "a kernel"}`}
          spellcheck={false}
          value={text}
          onInput={({ currentTarget }) => {
            setText(currentTarget.value);
            setMarked(0);
            setEntered(false);
          }}
          onKeyDown={onKeyDown}
        />
      </label>
      <div class="matches" role="listbox">
        {names.map((name, index) => (
          <div
            role="option"
            aria-selected={index === marked}
            class={classes("row fitted", index === marked && "chosen")}
            ref={(row) => {
              if (index === marked) {
                row?.scrollIntoView({ block: "nearest" });
              }
            }}
            onClick={() => go(name)}
          >
            <span class="tag">{name.kind}</span>
            <span class="name cut" title={name.name}>
              {shortName(name.name)}
            </span>
            <span class="faint cut end">{name.detail}</span>
          </div>
        ))}
      </div>
      <Remark text={kernel.value ? found.error : whyNoKernel} />
      {found.value && count !== names.length && (
        <p class="faint hint">
          The best {names.length} of {grouped(count)}
        </p>
      )}
      {found.value && count === 0 && <p class="faint hint">No name has that in it.</p>}
    </Dialog>
  );
}
