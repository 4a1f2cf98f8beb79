// How a run that went wrong ended: what the checks found, who waits for whom, and the tiles by their
// stacks.

import type { JSX } from "preact";

import type {
  Frame,
  PlacedWait,
  Race,
  RaceStart,
  Report,
  ReportFrame,
  TileGroup,
  TileId,
  Unmatched,
  WaitCause,
} from "../protocol";
import { List } from "../parts/list";
import { Quoting, Remark, Sentence } from "../parts/notice";
import { useRevealed } from "../parts/revealed";
import { Some } from "../parts/some";
import { FrameText } from "../parts/values";
import { useFocus } from "../state/focus";
import { atLine, atStep, atTime, jump, type Selection } from "../state/selection";
import { classes, counted, grouped, tileName } from "../text";

const MOST_FRAMES = 4;

const STATES_OF_OTHERS = {
  finished: ", which has finished",
  faulted: ", which has faulted",
  running: ", which is still running",
  waiting: "",
};

/** It goes to where the tile is at the end of the run. */
export function TileLink({ tile }: { tile: TileId }): JSX.Element {
  return (
    <button class="link" onClick={() => jump(atStep(tileName(tile)))}>
      ({tileName(tile)})
    </button>
  );
}

function FrameRow({ frame, moment }: { frame: Frame; moment: Selection }): JSX.Element {
  return (
    <button class="row" onClick={() => jump({ ...moment, ...atLine(frame.file, frame.line) })}>
      <FrameText frame={frame} fallback="??" />
    </button>
  );
}

function Frames({ frames, moment }: { frames: ReportFrame[]; moment: Selection }): JSX.Element {
  return (
    <Some most={MOST_FRAMES} noun="call">
      {frames.map((frame) => (
        <>
          <FrameRow frame={frame} moment={moment} />
          {frame.omitted_after !== undefined && (
            <p class="faint">⋮ {counted(frame.omitted_after, "more call")}</p>
          )}
        </>
      ))}
    </Some>
  );
}

function WaitLines({ wait }: { wait: PlacedWait }): JSX.Element {
  return (
    <>
      <p class="item">
        <TileLink tile={wait.tile} /> waits to {wait.to === "send" ? "send to" : "receive from"}{" "}
        <TileLink tile={wait.for} />
        {STATES_OF_OTHERS[wait.other_state]}
      </p>
      {wait.frame && <FrameRow frame={wait.frame} moment={atStep(tileName(wait.tile))} />}
      {wait.line_text && (
        <p class="quote" title={wait.line_text}>
          {wait.line_text}
        </p>
      )}
    </>
  );
}

function headingOf({ length, waits }: WaitCause): string {
  if (length > 1) {
    return `A cycle of ${length} waits`;
  }
  return waits[0]?.other_state === "running"
    ? "A wait that was open when the run stopped"
    : "A wait that cannot end";
}

function Cause({ cause }: { cause: WaitCause }): JSX.Element {
  const unlisted = cause.length - cause.waits.length;
  return (
    <article>
      <h3>{headingOf(cause)}</h3>
      {cause.waits.map((wait) => (
        <WaitLines wait={wait} />
      ))}
      {unlisted > 0 && (
        <p class="faint">and {counted(unlisted, "more wait")}, ringed in the grid</p>
      )}
      {cause.behind > 0 && (
        <p class="faint">with {counted(cause.behind, "more tile")} held up behind</p>
      )}
    </article>
  );
}

function Group({ group, isOwn }: { group: TileGroup; isOwn: boolean }): JSX.Element {
  const article = useRevealed<HTMLElement>(isOwn && group.state !== "waiting");
  const tile = useFocus().tile.value;
  const ownReason = isOwn ? tile?.ending?.reason : undefined;
  const moment = atStep(tileName(group.first_tile));
  return (
    <article ref={article} class={classes(isOwn && "own")}>
      <h3 class="item">
        <span class={`tag ${group.state}`}>{group.state}</span>{" "}
        <button class="link" onClick={() => jump(moment)}>
          {group.tiles_text}
        </button>
      </h3>
      <p>
        <Sentence text={group.reason} />
      </p>
      {ownReason !== undefined && ownReason !== group.reason && <p>On this tile: {ownReason}</p>}
      <Frames frames={group.frames} moment={moment} />
    </article>
  );
}

function UnmatchedWord({ word }: { word: Unmatched }): JSX.Element {
  const own = <TileLink tile={word.tile} />;
  const other = <TileLink tile={word.for} />;
  return (
    <article>
      <h3>The oldest unmatched {word.to}</h3>
      <p class="item">
        {word.to === "send" ? (
          <>
            {own} sent {other} a word, which arrived at time {grouped(word.time)}
          </>
        ) : (
          <>
            {own} has waited for {other} since time {grouped(word.time)}
          </>
        )}
      </p>
      <Frames frames={word.frames} moment={atStep(tileName(word.tile))} />
    </article>
  );
}

function RaceFinding({ race }: { race: Race }): JSX.Element {
  const tile = tileName(race.tile);
  const describe = (run: string, start: RaceStart | null, moment: Selection): JSX.Element =>
    start ? (
      <>
        <p>
          {run} it starts, at time {grouped(start.time)}:
        </p>
        <Frames frames={start.frames} moment={moment} />
      </>
    ) : (
      <p>{run} it starts nothing more.</p>
    );
  return (
    <article>
      <h3>A race</h3>
      <p class="item">
        The schedules part on <TileLink tile={race.tile} />, at its task or handler number{" "}
        {race.starts_before + 1} after main.
      </p>
      {describe("In this run", race.this_run, atTime(tile, race.this_run?.time))}
      {describe(`With seed ${race.seed}`, race.other_run, atStep(tile))}
      <p class="item">
        In the end, <TileLink tile={race.differing_tile} /> differs in{" "}
        <Quoting text={race.differences.join(", ")} />.
      </p>
    </article>
  );
}

export function Outcome({ report }: { report: Report }): JSX.Element | null {
  const { tile } = useFocus();
  const own = tile.isStale ? undefined : tile.value?.ending?.group;
  if (report.groups.length === 0 && report.warnings.length === 0 && !report.race) {
    return null;
  }
  const more =
    report.group_count - report.groups.length + report.cause_count - report.causes.length;
  // Waits that a fault has caused are not the news.
  const isDeadlock = report.ending === "deadlock";
  const waits = [
    ...report.causes.map((cause) => <Cause cause={cause} />),
    ...report.unmatched.map((word) => <UnmatchedWord word={word} />),
  ];
  return (
    <List class="outcome" role="region" label="Outcome">
      {report.race && <RaceFinding race={report.race} />}
      {isDeadlock && waits}
      {report.groups.map((group, index) => (
        <Group group={group} isOwn={index === own} />
      ))}
      {!isDeadlock && waits}
      {more > 0 && <Remark text={`there are ${more} more; report.json has them all`} />}
      {report.warnings.map((warning) => (
        <Remark text={warning} />
      ))}
    </List>
  );
}
