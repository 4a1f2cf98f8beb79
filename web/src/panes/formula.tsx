// What went into a value: a tree of formulas in the source's terms.

import type { JSX } from "preact";

import type { AskedValue, ValueNode } from "../protocol";
import { useAnswer, useProgress } from "../data/hooks";
import type { Question } from "../data/question";
import { Sentence } from "../parts/notice";
import { useFocus } from "../state/focus";
import { atStep, jump, select } from "../state/selection";
import { classes, isNonFinite, ownFrame, placeText, tileName } from "../text";

/** An export has the trees of this depth; see src/protocol/requests/origin_requests.cpp. */
const USUAL_DEPTH = 2;
const INDENT = 2;

function goesDeeper(node: ValueNode): boolean {
  return node.inputs.length > 0 ? node.inputs.some(goesDeeper) : !node.formula && !node.remark;
}

function Node(props: { node: ValueNode; depth: number; parent?: ValueNode }): JSX.Element {
  const { node, depth, parent } = props;
  const { step } = node;
  const frame = ownFrame(step?.frames ?? []);
  const tile = tileName(node.tile);
  const value = String(node.value ?? "?");
  return (
    <>
      <p class="item term" style={{ marginLeft: `${depth * INDENT}ch` }}>
        <b>
          {node.name}
          {parent && tileName(parent.tile) !== tile && `@(${tile})`}
        </b>
        {" = "}
        <span class={classes("value", isNonFinite(value) && "bad")}>{value}</span>
        {node.formula && ` ← ${node.formula}`}{" "}
        {step && (
          <button class="link" onClick={() => jump(atStep(tileName(step.tile), step.step))}>
            {frame?.file ? placeText(frame) : step.addr} on ({tileName(step.tile)})
          </button>
        )}{" "}
        {node.remark && (
          <span class="faint">
            <Sentence text={node.remark} />
          </span>
        )}
      </p>
      {node.inputs.map((input) => (
        <Node node={input} depth={depth + 1} parent={node} />
      ))}
    </>
  );
}

/** A NaN's own way says more than its formula, so there the tree waits to be asked for. */
export function Formula(props: { question: Question<"origin">; asked: AskedValue }): JSX.Element {
  const usual = isNonFinite(props.asked.text ?? "") ? undefined : USUAL_DEPTH;
  const { depth = usual } = useFocus().selection;
  const question = depth === undefined ? null : { ...props.question, depth };
  const origin = useAnswer("origin", question);
  useProgress("origin", question, origin.isStale);
  const tree = origin.value?.tree;
  const offersMore = !origin.isStale && (depth === undefined || (tree && goesDeeper(tree)));
  return (
    <section class="formula" aria-label="Formula">
      {tree && <Node node={tree} depth={0} />}
      <p class="item faint">
        {origin.isStale && "Working out the formula…"}
        {!origin.isStale && origin.error && <Sentence text={`no formula: ${origin.error}`} />}
        {offersMore && (
          <button class="link" onClick={() => select({ depth: depth ? depth + 1 : USUAL_DEPTH })}>
            {depth === undefined ? "Show the formula" : "One level deeper"}
          </button>
        )}
      </p>
    </section>
  );
}
