import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";

import { Missing } from "../parts/notice";
import { Split } from "../parts/split";
import { useFocus } from "../state/focus";
import { InstructionsPane } from "./instructions";
import { SourcePane } from "./source";

/** The source and the instructions, which are linked. */
export function Code(): JSX.Element {
  const { selection, kernel, chosen, whyNoKernel } = useFocus();
  const [hovered, hover] = useState<number>();
  // An instruction without a source leaves the last file in view.
  const file = useRef({ kernel: -1, index: 0 });
  if (kernel.value === undefined) {
    return <Missing what="the code" answer={{ ...kernel, error: whyNoKernel }} />;
  }
  const { id, main_file } = kernel.value;
  const last = file.current.kernel === id ? file.current.index : main_file;
  file.current = { kernel: id, index: chosen.place?.file ?? last };
  const link = { file: file.current.index, hovered, hover };
  const instructions = <InstructionsPane kernel={kernel.value} link={link} />;
  return selection.layout === "interleaved" && selection.pass === undefined ? (
    instructions
  ) : (
    <Split name="source" way="across" share={0.55}>
      <SourcePane kernel={kernel.value} link={link} />
      {instructions}
    </Split>
  );
}
