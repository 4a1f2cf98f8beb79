import type { JSX } from "preact";
import { useMemo } from "preact/hooks";

import { digitsFor, rounded } from "../text";
import {
  ALARM_COLOUR,
  categoryColour,
  FIRST_SHADE,
  NON_FINITE,
  SCALE,
  UNKNOWN,
  UNKNOWN_COLOUR,
} from "./colours";
import type { Cells, Point } from "./draw";

export function Swatch(props: { colour: string; name: string; isRing?: boolean }): JSX.Element {
  const { colour, name, isRing } = props;
  return (
    <span>
      <i style={isRing ? { border: `2px solid ${colour}` } : { background: colour }} />
      {name}
    </span>
  );
}

export function Legend(props: {
  cells: Cells;
  hasRings: boolean;
  nameOf: (cell: Point) => string;
  onPick: (cell: Point) => void;
}): JSX.Element {
  const { picture, codes } = props.cells;
  const present = useMemo(() => {
    const seen = new Array<boolean>(256).fill(false);
    codes.forEach((code) => (seen[code] = true));
    return seen;
  }, [codes]);
  const [lowest, highest] =
    picture.range?.map((end) => rounded(end, digitsFor(picture.range))) ?? [];
  const [bottom, top] =
    picture.extremes?.map((index) => ({
      x: index % picture.width,
      y: Math.floor(index / picture.width),
    })) ?? [];
  return (
    <div class="legend">
      {picture.legend?.map(
        (name, index) =>
          present[FIRST_SHADE + index] && (
            <Swatch colour={categoryColour(name, index)} name={name} />
          ),
      )}
      {lowest !== undefined && lowest === highest && (
        <Swatch colour={SCALE[0] ?? ""} name={lowest} />
      )}
      {bottom && top && lowest !== highest && (
        <span>
          <button
            class="link"
            title={`The lowest: ${props.nameOf(bottom)}`}
            onClick={() => props.onPick(bottom)}
          >
            {lowest}
          </button>
          <i class="scale" style={{ background: `linear-gradient(to right, ${SCALE.join()})` }} />
          <button class="link" title="The highest" onClick={() => props.onPick(top)}>
            {highest} at {props.nameOf(top)}
          </button>
        </span>
      )}
      {props.hasRings && <Swatch colour={ALARM_COLOUR} name="in a cycle" isRing />}
      {present[NON_FINITE] && <Swatch colour={ALARM_COLOUR} name="NaN, ∞" />}
      {present[UNKNOWN] && <Swatch colour={UNKNOWN_COLOUR} name="not known" />}
    </div>
  );
}
