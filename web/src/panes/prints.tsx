import type { JSX } from "preact";

import type { Print } from "../protocol";
import { useAnswer } from "../data/hooks";
import type { Question } from "../data/question";
import { Pager, Switch } from "../parts/controls";
import { List } from "../parts/list";
import { Missing, Notice, Remark, Veiled } from "../parts/notice";
import { useRevealed } from "../parts/revealed";
import { ValueButton } from "../parts/values";
import { useStepper } from "../state/commands";
import { useFocus } from "../state/focus";
import { select } from "../state/selection";
import { classes, placeText, tileName } from "../text";

function PrintRow({ print, isChosen }: { print: Print; isChosen: boolean }): JSX.Element {
  const { overview, tileName: own } = useFocus();
  const stepper = useStepper();
  const prefix = print.label.trim();
  const row = useRevealed<HTMLDivElement>(isChosen);
  const originOf = (value: number): Question<"origin"> | undefined =>
    overview.why_no_trace === null ? { print: print.print, value } : undefined;
  return (
    <div
      ref={row}
      class={classes(
        "row print",
        print.kind === "assert" && "bad",
        tileName(print.tile) === own && "linked",
        isChosen && "chosen",
      )}
      onClick={() => stepper.goToPrint(print)}
    >
      <span class="tile">({tileName(print.tile)})</span>
      <span class="place link">{placeText(print)}</span>
      <span class="printed">
        {prefix !== "" && `${prefix} `}
        {print.parts.map(({ text, value }) =>
          value === undefined ? text : <ValueButton text={text} origin={originOf(value)} />,
        )}
      </span>
    </div>
  );
}

/** The prints of a failed run open at the failure. */
export function PrintsPane(): JSX.Element {
  const { overview, selection, tile, tileName: chosenTile } = useFocus();
  const size = overview.page_sizes.prints;
  const scope = selection.prints ?? "all";
  const own = scope === "own" ? chosenTile : undefined;
  const hasFailed = !!overview.report?.groups.length;
  const chosen = selection.print ?? (hasFailed ? overview.first_print : undefined);
  const page = selection.print_page ?? (own ? 0 : Math.floor(overview.first_print / size));
  const prints = useAnswer("prints", { tile: own, page });
  const { count = 0, rows = [], warnings = [] } = prints.value ?? {};
  const isPastEnd = count > 0 && rows.length === 0;
  const nobody = own === undefined ? "no tile has" : "this tile has not";
  return (
    <>
      <div class="options">
        <Switch
          label="Whose prints"
          value={scope}
          choices={[
            { value: "all", title: "All tiles" },
            { value: "own", title: "This tile" },
          ]}
          onChange={(value) => select({ prints: value, print_page: undefined })}
        />
        <Pager
          noun="prints"
          page={page}
          size={size}
          count={count}
          onChange={(next) => select({ print_page: next })}
        />
      </div>
      {warnings.map((warning) => (
        <Remark text={warning} />
      ))}
      {prints.value === undefined ? (
        <Missing what="the prints" answer={prints} />
      ) : (
        <Veiled isStale={prints.isStale || (own !== undefined && tile.isStale)}>
          {count === 0 && (
            <Notice
              title="No prints"
              why={`${nobody} printed anything; a kernel prints with \`LIMN_PRINT\``}
            />
          )}
          {isPastEnd && (
            <Notice title="The prints end before this page">
              <button class="action" onClick={() => select({ print_page: 0 })}>
                Go to the first
              </button>
            </Notice>
          )}
          <List class="scroller" key={rows[0]?.print}>
            <div class="rows">
              {rows.map((print) => (
                <PrintRow key={print.print} print={print} isChosen={print.print === chosen} />
              ))}
            </div>
          </List>
        </Veiled>
      )}
    </>
  );
}
