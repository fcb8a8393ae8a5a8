// The statistics of a box in the image, from every element of the finest level.
import type { JSX } from "preact";
import type { Channel } from "../data/channels.js";
import { type Slab, selectFrom, slabKey } from "../data/slab.js";
import type { Statistic } from "../data/values.js";
import { type OnProgress, useAsync } from "../hooks.js";
import type { Interval } from "../numbers.js";
import { Working } from "../panels/working.js";
import { Problem } from "../problems/problem.js";

const HEADINGS = new Map<Statistic, string>([
  ["count", "Count"],
  ["mean", "Mean"],
  ["std", "Std. dev."],
  ["min", "Min"],
  ["max", "Max"],
]);
/** Times get no mean or deviation, which would be bare numbers. */
const STATISTICS_OF_TIMES: Statistic[] = ["count", "min", "max"];

interface StatisticsProps {
  slab: Slab;
  /** Its stretch along each of the image's axes. */
  box: Map<number, Interval>;
  /** What to call the values, or else the channels that name them. */
  title: string;
  channels?: Channel[];
  onCancel(): void;
}

/** A row of texts for each channel. */
async function readStatistics(
  { slab, box }: StatisticsProps,
  signal: AbortSignal,
  onProgress: OnProgress,
): Promise<string[][]> {
  const stepCount = slab.channels.length * HEADINGS.size;
  const rows: string[][] = [];
  for (const channel of slab.channels) {
    const values = selectFrom(slab, { level: slab.levels[0], channel }, box);
    const row: string[] = [];
    for (const statistic of HEADINGS.keys()) {
      if (values.holdsTimes && !STATISTICS_OF_TIMES.includes(statistic)) {
        row.push("–");
        continue;
      }
      const step = rows.length * HEADINGS.size + row.length;
      const { textAt } = await values.reduce(statistic).read({
        signal,
        onProgress: ({ done, total }) => onProgress((step + done / (total || 1)) / stepCount),
      });
      row.push(textAt(0));
    }
    rows.push(row);
  }
  return rows;
}

export function Statistics(props: StatisticsProps): JSX.Element {
  const { slab, box, title, channels, onCancel } = props;
  const key = JSON.stringify([[...box], slabKey(slab, [...box.keys()])]);
  const reading = useAsync(
    (signal, onProgress) => readStatistics(props, signal, onProgress),
    [slab.levels, key],
  );
  if (reading.error !== undefined) return <Problem error={reading.error} onRetry={reading.retry} />;
  const nameOf = (channel: number): string => (channels?.[1] ? channels[channel].label : title);
  return (
    <div class="statistics" aria-busy={reading.isPending}>
      {slab.channels.map((channel, row) => (
        <dl key={channel} aria-label={`Statistics of ${nameOf(channel)}`}>
          <dt class="name">{nameOf(channel)}</dt>
          {[...HEADINGS.values()].map((heading, column) => (
            <div key={heading}>
              <dt>{heading}</dt>
              <dd>{reading.value?.[row][column] ?? "…"}</dd>
            </div>
          ))}
        </dl>
      ))}
      {reading.isPending && (
        <Working label="Computing the statistics" progress={reading.progress} onCancel={onCancel} />
      )}
    </div>
  );
}
