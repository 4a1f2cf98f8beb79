// Where the instructions go: a flame graph, and the hottest tiles, functions and lines.

import type { JSX } from "preact";

import type { CallNode, ProfileRow } from "../protocol";
import { useAnswer, useProgress } from "../data/hooks";
import { Switch } from "../parts/controls";
import { useEnlarged } from "../parts/enlarged";
import { List } from "../parts/list";
import { Missing, Veiled } from "../parts/notice";
import { Split } from "../parts/split";
import { useStepper } from "../state/commands";
import { useFocus } from "../state/focus";
import { atLine, select } from "../state/selection";
import { classes, counted, percent, placeText, shortName, tileName } from "../text";
import { Flame, goToCall } from "./flame";

interface HotSpot {
  name: string;
  count: number;
  go?: () => void;
}

function Hottest(props: { title: string; total: number; spots: HotSpot[] }): JSX.Element {
  const { title, total, spots } = props;
  const most = useFocus().overview.page_sizes.hottest;
  return (
    <section class="pane" aria-label={`Hottest ${title.toLowerCase()}`}>
      <h3>
        {title} {spots.length === most && <span class="faint">top {most}</span>}
      </h3>
      <List class="scroller">
        {spots.map(({ name, count, go }) => (
          <button
            class="row fitted"
            title={`${name}: ${counted(count, "instruction")}`}
            disabled={!go}
            onClick={go}
          >
            <span class="count" style={{ "--share": count / (spots[0]?.count ?? 1) }}>
              {percent(count, total)}
            </span>
            <span class={classes("cut", go && "link")}>{shortName(name)}</span>
          </button>
        ))}
      </List>
    </section>
  );
}

function HotSpots(props: { rows: ProfileRow[]; nodes: CallNode[]; total: number }): JSX.Element {
  const { rows, nodes, total } = props;
  const stepper = useStepper();
  const hottestCall = (row: ProfileRow): CallNode | undefined =>
    nodes.filter((node) => node.function === row.function).sort((a, b) => b.count - a.count)[0];
  const ofTile = ({ tile = [0, 0], count }: ProfileRow): HotSpot => ({
    name: `(${tileName(tile)})`,
    count,
    go: () => stepper.changeTile(() => tileName(tile)),
  });
  const ofFunction = (row: ProfileRow): HotSpot => {
    const call = hottestCall(row);
    return {
      name: row.function ?? "(no function)",
      count: row.count,
      go: call && (() => goToCall(call)),
    };
  };
  const ofLine = (row: ProfileRow): HotSpot => {
    const { file = null, line = 0 } = row;
    const go = (): void =>
      stepper.changeTile((own) => (row.run_on ? tileName(row.run_on) : own), atLine(file, line));
    const place = file === null || line === 0 ? "(no line)" : placeText({ file, line });
    return {
      name: `${place} ${row.function ?? ""}`,
      count: row.own_count,
      go: file === null ? undefined : go,
    };
  };
  const by = (kind: ProfileRow["by"]): ProfileRow[] => rows.filter((row) => row.by === kind);
  return (
    <div class="hot-spots">
      <Hottest title="Tiles" total={total} spots={by("tile").map(ofTile)} />
      <Hottest title="Functions" total={total} spots={by("function").map(ofFunction)} />
      <Hottest title="Lines" total={total} spots={by("line").map(ofLine)} />
    </div>
  );
}

export function ProfilePane(): JSX.Element {
  const { overview, selection, tileName: tile } = useFocus();
  const { isLarge, button } = useEnlarged();
  const scope = selection.profile ?? "all";
  const tiles = scope === "own" ? (selection.tile ?? tile) : undefined;
  const question = scope === "own" && tiles === undefined ? undefined : { tiles };
  const profile = useAnswer(
    "profile",
    question && { ...question, top: overview.page_sizes.hottest },
  );
  const calls = useAnswer("call_tree", question);
  const stepsRead = useProgress("call_tree", question ?? null, calls.isStale);
  const nodes = calls.isStale ? undefined : calls.value?.nodes;
  return (
    <div class={classes("pane", isLarge && "large")}>
      <div class="options">
        <Switch
          label="Whose instructions"
          value={scope}
          choices={[
            { value: "all", title: "All tiles" },
            { value: "own", title: "This tile" },
          ]}
          onChange={(value) => select({ profile: value })}
        />
        <span class="when grow cut">
          The whole run{tiles && ` on (${tiles})`}. Inlined calls are in italics. In the list, a
          function has what is inlined into it, and not what it calls.
        </span>
        {button}
      </div>
      {profile.value === undefined ? (
        <Missing what="the profile" answer={profile} />
      ) : (
        <Veiled isStale={profile.isStale}>
          <Split name="profile" way="across" share={0.45}>
            {nodes ? (
              <Flame nodes={nodes} total={profile.value.total} />
            ) : (
              <Missing what="the calls" answer={calls} stepsRead={stepsRead} />
            )}
            <HotSpots rows={profile.value.rows} nodes={nodes ?? []} total={profile.value.total} />
          </Split>
        </Veiled>
      )}
    </div>
  );
}
