// A variable's values, as a table or as a heat map.

import type { JSX } from "preact";

import type { Matrix } from "../protocol";
import { useAnswer } from "../data/hooks";
import type { Question } from "../data/question";
import { Pager } from "../parts/controls";
import { List } from "../parts/list";
import { Missing, Remark, Veiled } from "../parts/notice";
import { ValueButton } from "../parts/values";
import { PictureView } from "../picture/picture_view";
import { useStepper } from "../state/commands";
import { useFocus } from "../state/focus";
import { showOrigin } from "../state/origin";
import { select } from "../state/selection";
import { classes, parseTile } from "../text";

const OTHER_TYPES = "tiles on which it has another type or shape are left empty";

/** `[2][3]` */
function subscripts(shape: number[], element: number): string {
  let rest = element;
  const indexes = shape.toReversed().map((length) => {
    const index = rest % length;
    rest = Math.floor(rest / length);
    return `[${index}]`;
  });
  return indexes.reverse().join("");
}

interface Element {
  tile: string;
  name: string;
  origin: Question<"origin">;
}

function elementAt(
  question: Question<"heat">,
  matrix: Matrix,
  row: number,
  column: number,
): Element {
  const { scope, ...rest } = question;
  const tile =
    scope === "tile"
      ? String(question.tile)
      : `${Math.floor(column / matrix.tile_columns)},${Math.floor(row / matrix.tile_rows)}`;
  const element = (row % matrix.tile_rows) * matrix.tile_columns + (column % matrix.tile_columns);
  const name = `${question.symbol}${subscripts(matrix.shape, element)}`;
  return {
    tile,
    name: scope === "tile" ? name : `(${tile}) ${name}`,
    origin: { ...rest, of: tile, element },
  };
}

/** A vector's rows are numbered by their first elements. */
function rowHeading(matrix: Matrix, row: number, isOfGrid: boolean): string {
  const own = row % matrix.tile_rows;
  const index =
    matrix.shape.length > 1
      ? subscripts(matrix.shape.slice(0, -1), own)
      : `[${own * matrix.tile_columns}]`;
  const parts = [
    isOfGrid && `y=${Math.floor(row / matrix.tile_rows)}`,
    matrix.tile_rows > 1 && index,
  ];
  return parts.filter(Boolean).join(" ");
}

function columnHeading(matrix: Matrix, column: number): string {
  const own = column % matrix.tile_columns;
  return matrix.shape.length === 1 && matrix.tile_rows > 1 ? `+${own}` : `[${own}]`;
}

/** Each tile's heading spans its columns, and stays in sight while any of them is. */
function TileHeadings({ matrix, columns }: { matrix: Matrix; columns: number[] }): JSX.Element {
  const tiles = columns.map((column) => Math.floor(column / matrix.tile_columns));
  return (
    <tr class="tiles">
      <th />
      {[...new Set(tiles)].map((x) => (
        <th colSpan={tiles.filter((each) => each === x).length}>
          <span>x={x}</span>
        </th>
      ))}
    </tr>
  );
}

interface ValuesProps {
  question?: Question<"heat">;
  /** The moment, in words. */
  when: string;
}

export function MemoryTable({ question, when }: ValuesProps): JSX.Element {
  const { overview, selection } = useFocus();
  const { down = 0, across = 0 } = selection;
  const table = useAnswer("table", question && { ...question, down, across });
  const matrix = table.value;
  if (matrix === undefined) {
    return <Missing what="the values" answer={table} />;
  }
  const { table_rows: height, table_columns: width } = overview.page_sizes;
  const isOfGrid = question?.scope === "grid";
  const isEdge = (place: number, size: number): boolean =>
    isOfGrid && size > 1 && place % size === 0;
  const drawCell = (text: string, row: number, column: number): JSX.Element => {
    const element = question && text !== "" ? elementAt(question, matrix, row, column) : undefined;
    return (
      <td class={classes(isEdge(column, matrix.tile_columns) && "edge")}>
        <ValueButton
          text={text}
          origin={overview.why_no_trace === null ? element?.origin : undefined}
        />
      </td>
    );
  };
  const columns = matrix.cells[0]?.map((_, offset) => across * width + offset) ?? [];
  const isOneColumn = matrix.tile_columns === 1 && matrix.shape.length < 2;
  return (
    <Veiled isStale={table.isStale}>
      {matrix.has_other_types && <Remark text={OTHER_TYPES} />}
      <List class="scroller">
        <table class="values">
          <thead>
            {isOfGrid && <TileHeadings matrix={matrix} columns={columns} />}
            {!isOneColumn && (
              <tr>
                <th />
                {columns.map((column) => (
                  <th>{columnHeading(matrix, column)}</th>
                ))}
              </tr>
            )}
          </thead>
          <tbody>
            {matrix.cells.map((cells, offset) => {
              const row = down * height + offset;
              return (
                <tr class={classes(isEdge(row, matrix.tile_rows) && "edge")}>
                  <th>{rowHeading(matrix, row, isOfGrid)}</th>
                  {cells.map((text, index) => drawCell(text, row, across * width + index))}
                </tr>
              );
            })}
          </tbody>
        </table>
      </List>
      <div class="options">
        <span class="when">{when}</span>
        <Pager
          noun="rows"
          page={down}
          size={height}
          count={matrix.rows}
          onChange={(page) => select({ down: page })}
        />
        <Pager
          noun="columns"
          page={across}
          size={width}
          count={matrix.columns}
          onChange={(page) => select({ across: page })}
        />
      </div>
    </Veiled>
  );
}

export function HeatMap({ question, when }: ValuesProps): JSX.Element {
  const stepper = useStepper();
  const { overview, tileName } = useFocus();
  const heat = useAnswer("heat", question);
  const picture = heat.value;
  if (picture === undefined) {
    return <Missing what="the heat map" answer={heat} />;
  }
  const isOfGrid = question?.scope === "grid";
  const isBlock = picture.block_rows * picture.block_columns > 1;
  const block = {
    x: picture.tile_columns / picture.block_columns,
    y: picture.tile_rows / picture.block_rows,
  };
  const own = parseTile(tileName ?? "");
  const elementOf = ({ x, y }: { x: number; y: number }): Element =>
    elementAt(question ?? {}, picture, y * picture.block_rows, x * picture.block_columns);
  return (
    <Veiled isStale={heat.isStale}>
      {picture.has_other_types && <Remark text={OTHER_TYPES} />}
      <PictureView
        label="The heat map"
        when={when}
        picture={picture}
        marks={
          isOfGrid
            ? {
                block,
                chosen: { x: own.x * block.x, y: own.y * block.y, width: block.x, height: block.y },
              }
            : {}
        }
        nameOf={(cell) => `${isBlock ? "the mean from " : ""}${elementOf(cell).name}`}
        onPick={(cell) => {
          const element = elementOf(cell);
          if (overview.why_no_trace === null && !isBlock) {
            showOrigin(element.origin);
          } else {
            stepper.changeTile(() => element.tile);
          }
        }}
      />
    </Veiled>
  );
}
