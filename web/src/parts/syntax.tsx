// Colours source and assembly. It makes elements and text nodes, never markup.

import type { ElementContent, RootContent } from "hast";
import cpp from "highlight.js/lib/languages/cpp";
import fortran from "highlight.js/lib/languages/fortran";
import llvm from "highlight.js/lib/languages/llvm";
import python from "highlight.js/lib/languages/python";
import rust from "highlight.js/lib/languages/rust";
import { createLowlight } from "lowlight";
import type { JSX } from "preact";

const lowlight = createLowlight({ cpp, fortran, llvm, python, rust });

// Kernel languages mostly look like C, so that is the default.
const LANGUAGES: [RegExp, string | undefined][] = [
  [/\.(f|for|ftn|f\d\d)$/i, "fortran"],
  [/\.(w?ll|m?l?ir)$/, "llvm"],
  [/\.py$/, "python"],
  [/\.rs$/, "rust"],
  [/\.(s|asm)$/i, undefined],
  [/^/, "cpp"],
];

export interface Token {
  text: string;
  kind?: string;
}

/** The tokens of each line. `path` tells the language. */
export function tokenise(lines: string[], path: string): Token[][] {
  const language = LANGUAGES.find(([pattern]) => pattern.test(path))?.[1];
  if (language === undefined) {
    return lines.map((text) => [{ text }]);
  }
  const result: Token[][] = [[]];
  const walk = (node: RootContent | ElementContent, kind?: string): void => {
    if (node.type === "element") {
      const names = node.properties.className;
      node.children.forEach((child) => walk(child, Array.isArray(names) ? String(names[0]) : kind));
    } else if (node.type === "text") {
      node.value.split("\n").forEach((text, index) => {
        if (index > 0) {
          result.push([]);
        }
        result.at(-1)?.push({ text, kind });
      });
    }
  };
  lowlight.highlight(language, lines.join("\n")).children.forEach((node) => walk(node));
  return result;
}

export function Tokens({ tokens }: { tokens?: Token[] }): JSX.Element {
  return (
    <>
      {tokens?.map(({ text, kind }) =>
        kind === undefined ? text : <span class={kind}>{text}</span>,
      )}
    </>
  );
}

/** The first word is the operation, in any instruction set. */
export function Assembly({ text }: { text: string }): JSX.Element {
  const [, operation = "", rest = ""] = /^(\S*)(.*)$/s.exec(text) ?? [];
  const operands = rest.split(/(<.*>|-?\b(?:0x[\da-f]+|\d+(?:\.\d+)?)\b)/i).map((part, index) => {
    const kind = part.startsWith("<") ? "hljs-comment" : "hljs-number";
    return { text: part, kind: index % 2 === 1 ? kind : undefined };
  });
  return (
    <span class="asm" title={text}>
      <Tokens tokens={[{ text: operation, kind: "operation" }, ...operands]} />
    </span>
  );
}
