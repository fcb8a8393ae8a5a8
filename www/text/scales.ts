// The labels of a colour bar or a plot's axis, whose places are numbers or dates.
import { tickStep, ticks } from "d3-array";
import { shortenDate } from "../../js/format/elements.js";
import { formatTick } from "../../js/format/numbers.js";

const MILLISECONDS_PER_DAY = 86_400_000;
/** A scale of dates that steps by at least this many days leaves out the time of day. */
const LEAST_STEP_OF_BARE_DATES = 3;
const MILLISECONDS_PER_SECOND = 1000;
/** The steps of a clock in seconds, from one second to half a day. */
const CLOCK_STEPS = [1, 2, 5, 15, 30, 60, 120, 300, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200];

/** How the places of a scale are written and read. */
export interface ScaleText {
  /** `spacing` is the distance to the next label. */
  format(place: number, spacing: number): string;
  /** Gives NaN for text that is no place. */
  parse(text: string): number;
  /** About `count` round places between two others. */
  ticks(min: number, max: number, count: number): number[];
  /** What the labels count, if they are numbers where the readouts are dates. */
  unit?: string;
}

/** Ticks at round times of day, or at midnight. */
function dateTicks(min: number, max: number, count: number): number[] {
  const seconds = (max - min) / count / MILLISECONDS_PER_SECOND;
  if (seconds < 1) return ticks(min, max, count);
  const clockStep = CLOCK_STEPS.find((own) => own >= seconds);
  const days = Math.ceil(tickStep(0, (max - min) / MILLISECONDS_PER_DAY, count));
  const step = clockStep ? clockStep * MILLISECONDS_PER_SECOND : days * MILLISECONDS_PER_DAY;
  const first = Math.ceil(min / step);
  const length = Math.floor(max / step) - first + 1;
  return Array.from({ length }, (_, index) => (first + index) * step);
}

export const NUMBER_SCALE: ScaleText = {
  format: formatTick,
  ticks,
  parse: (text) => (text.trim() === "" ? Number.NaN : Number(text)),
};

/** For milliseconds since 1970, in UTC. */
export const DATE_SCALE: ScaleText = {
  ticks: dateTicks,
  format(place, spacing) {
    const iso = new Date(place).toJSON()?.slice(0, -1);
    if (iso === undefined) return formatTick(place, spacing);
    const isCoarse = spacing >= LEAST_STEP_OF_BARE_DATES * MILLISECONDS_PER_DAY;
    return isCoarse ? iso.split("T")[0] : shortenDate(iso);
  },
  parse(text) {
    const iso = text.trim().replace(" ", "T");
    return Date.parse(iso.includes("T") ? `${iso}Z` : iso);
  },
};
