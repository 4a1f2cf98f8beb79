// How a run that went wrong ended: who waits for whom, and the tiles by their stacks.

import type { JSX } from "preact";

import type { Report, TileGroup, TileName, WaitCause } from "../answers";
import { Remark } from "../parts/notice";
import { FrameText } from "../parts/values";
import { atLine, atStep, jump } from "../state/selection";
import { counted } from "../text";

export function TileLink({ tile }: { tile: TileName }): JSX.Element {
  return (
    <button class="link" onClick={() => jump(atStep(tile))}>
      ({tile})
    </button>
  );
}

function Cause({ cause }: { cause: WaitCause }): JSX.Element {
  return (
    <article>
      <h3>{cause.length > 1 ? `A cycle of ${cause.length} waits` : "A wait that cannot end"}</h3>
      {cause.waits.map(({ tile, other, is_sending }) => (
        <p key={tile}>
          <TileLink tile={tile} /> waits to {is_sending ? "send to" : "receive from"}{" "}
          <TileLink tile={other} />
        </p>
      ))}
      {cause.length > cause.waits.length && <p class="faint">and so on</p>}
      {cause.behind > 0 && (
        <p class="faint">with {counted(cause.behind, "more tile")} held up behind</p>
      )}
    </article>
  );
}

function Group({ group }: { group: TileGroup }): JSX.Element {
  return (
    <article>
      <h3>
        <span class={`tag ${group.state}`}>{group.state}</span>{" "}
        <button class="link" onClick={() => jump(atStep(group.first))}>
          {group.tiles}
        </button>
      </h3>
      <p>{group.reason}</p>
      {group.frames.map((frame) => (
        <button
          class="row"
          onClick={() => jump({ ...atStep(group.first), ...atLine(frame.file, frame.line) })}
        >
          <FrameText frame={frame} fallback="??" />
        </button>
      ))}
    </article>
  );
}

export function Outcome({ report }: { report: Report }): JSX.Element | null {
  if (report.groups.length === 0 && report.warnings.length === 0) {
    return null;
  }
  const more =
    report.group_count - report.groups.length + report.cause_count - report.causes.length;
  // Waits that a fault has caused are not the news.
  const isDeadlock = report.ending === "deadlock";
  const causes = report.causes.map((cause) => <Cause cause={cause} />);
  return (
    <section class="outcome" aria-label="Outcome">
      {isDeadlock && causes}
      {report.groups.map((group) => (
        <Group group={group} />
      ))}
      {!isDeadlock && causes}
      {more > 0 && <Remark text={`there are ${more} more; report.json has them all`} />}
      {report.warnings.map((warning) => (
        <Remark text={warning} />
      ))}
    </section>
  );
}
