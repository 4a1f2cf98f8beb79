/** What joins the source to the instructions: the file that is shown, and the line under the mouse. */
export interface Link {
  file: number;
  hovered?: number;
  hover: (line: number | undefined) => void;
}

const BAND_COUNT = 6;

/** A line and its instructions have one colour. */
export function bandOf(line: number): string {
  return `band band-${line % BAND_COUNT}`;
}
