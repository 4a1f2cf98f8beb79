import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

const ICONS = {
  left: "M10 3 5 8l5 5",
  right: "m6 3 5 5-5 5",
  search: "M11 7a4 4 0 1 1-8 0 4 4 0 0 1 8 0m-1 3 4 4",
  theme: "M13.5 9.5a5.7 5.7 0 1 1-7-7 5.6 5.6 0 0 0 7 7",
  help: "M5.5 5.7a2.5 2.5 0 1 1 3.7 2.2C8.4 8.3 8 8.8 8 9.8m0 3v.1",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  fit: "M2.5 6V2.5H6m4 0h3.5V6m0 4v3.5H10m-4 0H2.5V10",
  enlarge: "M9.5 2.5h4v4m0-4L9 7M6.5 13.5h-4v-4m0 4L7 9",
  watch: "M1.5 8s2.5-4.5 6.5-4.5S14.5 8 14.5 8 12 12.5 8 12.5 1.5 8 1.5 8M8 7v2",
  down: "m3 6 5 5 5-5",
  close: "m4 4 8 8m0-8-8 8",
};

export function Icon({ name }: { name: keyof typeof ICONS }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}

export function IconButton(props: {
  icon: keyof typeof ICONS;
  title: string;
  disabled?: boolean;
  onClick: () => void;
}): JSX.Element {
  return (
    <button
      class="icon-button"
      title={props.title}
      aria-label={props.title}
      disabled={props.disabled}
      onClick={props.onClick}
    >
      <Icon name={props.icon} />
    </button>
  );
}

/** One of a few, side by side. `whyNot` disables a choice. */
export function Switch<T extends string>(props: {
  label: string;
  value: T;
  choices: { value: T; title: string; whyNot?: string }[];
  onChange: (value: T) => void;
}): JSX.Element {
  return (
    <span class="switch" role="group" aria-label={props.label}>
      {props.choices.map(({ value, title, whyNot }) => (
        <button
          key={value}
          aria-pressed={value === props.value}
          disabled={whyNot !== undefined}
          title={whyNot}
          onClick={() => props.onChange(value)}
        >
          {title}
        </button>
      ))}
    </span>
  );
}

/** After a choice with the mouse it gives the keys back to the page. */
export function Menu(props: {
  label: string;
  value: string;
  onChange: (value: string) => void;
  children: ComponentChildren;
}): JSX.Element {
  const isByMouse = useRef(false);
  return (
    <select
      aria-label={props.label}
      value={props.value}
      onPointerDown={() => (isByMouse.current = true)}
      onKeyDown={() => (isByMouse.current = false)}
      onChange={({ currentTarget }) => {
        props.onChange(currentTarget.value);
        if (isByMouse.current) {
          currentTarget.blur();
        }
      }}
    >
      {props.children}
    </select>
  );
}

/** It shows the value until the user types, and takes what was typed at Enter. */
export function Field(props: {
  id: string;
  label: string;
  value: string;
  placeholder?: string;
  onEnter: (text: string) => void;
}): JSX.Element {
  const [typed, setTyped] = useState<string>();
  const text = typed ?? props.value;
  return (
    <label class="field">
      {props.label}
      <input
        id={props.id}
        autocomplete="off"
        spellcheck={false}
        placeholder={props.placeholder}
        value={text}
        style={{ width: `${Math.max(text.length, props.placeholder?.length ?? 3) + 2}ch` }}
        onFocus={({ currentTarget }) => currentTarget.select()}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        onBlur={() => setTyped(undefined)}
        onKeyDown={({ key, currentTarget }) => {
          if (key === "Enter") {
            props.onEnter(currentTarget.value);
          }
          if (key === "Enter" || key === "Escape") {
            currentTarget.blur();
          }
        }}
      />
    </label>
  );
}

/** Between two arrows: which part of a long list is shown. */
export function Pager(props: {
  noun: string;
  page: number;
  size: number;
  count: number;
  onChange: (page: number) => void;
}): JSX.Element | null {
  const { noun, page, size, count, onChange } = props;
  const end = Math.min(count, (page + 1) * size);
  return count <= size || page * size >= count ? null : (
    <span class="pager">
      <IconButton
        icon="left"
        title={`Earlier ${noun}`}
        disabled={page === 0}
        onClick={() => onChange(page - 1)}
      />
      {noun} {page * size + 1}–{end} of {count}
      <IconButton
        icon="right"
        title={`Later ${noun}`}
        disabled={end === count}
        onClick={() => onChange(page + 1)}
      />
    </span>
  );
}

/** Escape, or a click beside it, closes it. */
export function Dialog(props: {
  name: string;
  onClose: () => void;
  children: ComponentChildren;
}): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      ref={dialog}
      aria-label={props.name}
      onClose={props.onClose}
      onClick={({ target }) => {
        if (target === dialog.current) {
          props.onClose();
        }
      }}
    >
      {props.children}
    </dialog>
  );
}

export function Pane(props: {
  name: string;
  bar?: ComponentChildren;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <section class="pane" aria-label={props.name}>
      <header class="bar">
        <h2>{props.name}</h2>
        {props.bar}
      </header>
      {props.children}
    </section>
  );
}
