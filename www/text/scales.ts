// The labels of a colour bar or a plot's axis, whose places are numbers or dates.
import { shortenDate } from "./elements.js";
import { formatTick } from "./numbers.js";

const MILLISECONDS_PER_DAY = 86_400_000;
/** A scale of dates that steps by at least this many days leaves out the time of day. */
const LEAST_STEP_OF_BARE_DATES = 3;

/** How the places of a scale are written and read. */
export interface ScaleText {
  /** `spacing` is the distance to the next label. */
  format(place: number, spacing: number): string;
  /** Gives NaN for text that is no place. */
  parse(text: string): number;
}

export const NUMBER_SCALE: ScaleText = {
  format: formatTick,
  parse: (text) => (text.trim() === "" ? Number.NaN : Number(text)),
};

/** For milliseconds since 1970, in UTC. */
export const DATE_SCALE: ScaleText = {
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
