import type { JSX } from "preact";

import { Dialog, IconButton } from "../parts/controls";
import { Sentence } from "../parts/notice";
import type { Command } from "../state/commands";
import { useFocus } from "../state/focus";

const ARROWS: Record<string, string> = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
};

const MOUSE_IN_TRACE = [
  ["Click a value", "Where it came from"],
  ["Click a line's number", "Set or clear a breakpoint"],
  ["Double-click a line", "Its next execution"],
  ["Drag, wheel", "Pan and zoom a grid or the timeline"],
];

const MOUSE = [
  ["Click a line again", "Its next instructions"],
  ["Tab, arrows, Enter", "To a list; within it; choose"],
];

function keyText(key: string): string {
  const shifted = /^[A-Z]$/.test(key) ? `⇧${key}` : key.length === 1 ? key.toUpperCase() : key;
  return shifted.replace("Shift+", "⇧").replace(/Arrow\w+/, (arrow) => ARROWS[arrow] ?? arrow);
}

function Title({ text, onClose }: { text: string; onClose: () => void }): JSX.Element {
  return (
    <header class="bar">
      <h2 class="grow">{text}</h2>
      <IconButton icon="close" title="Close" onClick={onClose} />
    </header>
  );
}

export function Help({
  commands,
  onClose,
}: {
  commands: Command[];
  onClose: () => void;
}): JSX.Element {
  const { trace } = useFocus().overview;
  const groups = [...new Set(commands.map(({ group }) => group))];
  return (
    <Dialog name="Help" onClose={onClose}>
      <Title text="Keys and mouse" onClose={onClose} />
      <div class="help">
        {groups.map((group) => (
          <section>
            <h3>{group}</h3>
            {commands
              .filter((command) => command.group === group)
              .map(({ keys, title }) => (
                <p>
                  <span>
                    {keys.map((key) => (
                      <kbd>{keyText(key)}</kbd>
                    ))}
                  </span>
                  {title}
                </p>
              ))}
          </section>
        ))}
        <section>
          <h3>Mouse and lists</h3>
          {[...(trace ? MOUSE_IN_TRACE : []), ...MOUSE].map(([what, effect]) => (
            <p>
              <span>{what}</span>
              {effect}
            </p>
          ))}
        </section>
      </div>
    </Dialog>
  );
}

export function LeftOut({ notes, onClose }: { notes: string[]; onClose: () => void }): JSX.Element {
  return (
    <Dialog name="This export" onClose={onClose}>
      <Title text="This page is an export" onClose={onClose} />
      <div class="prose">
        <p>{notes.length === 0 ? "Nothing was left out." : "These were left out of it:"}</p>
        <ul>
          {notes.map((note) => (
            <li>{note}</li>
          ))}
        </ul>
        <p class="faint">
          <Sentence text="on the run itself, `limn view` has everything; `--size-limit` makes a larger export" />
        </p>
      </div>
    </Dialog>
  );
}
