// What the page shows. It lives in the URL's fragment, so that it can be shared.
import { useCallback, useEffect, useRef, useState } from "preact/hooks";

/** The fields have the names of the fragment's parameters, which shared links depend on. */
export interface View {
  /** The store: `demo`, `served`, `local:NAME`, `saved:NAME` or a URL. */
  src: string;
  /** The node in the store. */
  path?: string;
  /** Which of a map's variables, or of a well's images. */
  member?: string;
  /** An expression of the dataset's variables, which is shown in place of the node. */
  expr?: string;
  /** The field of a record or a complex number that is drawn. */
  field?: string;
  /** `table`, `chart`, or `single` for one channel at a time. Each type has its own default. */
  mode?: string;
  /** The axis that runs across the image. */
  x?: number;
  /** The axis that runs down the image. */
  y?: number;
  /** The axis that the plot of a pixel runs along. */
  along?: number;
  /** A position on each axis. */
  at?: number[];
  /** For each axis, `mean`, `max` or `min` in place of its position, or nothing. */
  reduce?: string[];
  /** 1 if the image's first row is at the bottom, and 0 if at the top. By default north is up. */
  flip?: number;
  /** The channels that show. */
  show?: number[];
  /** For each channel, its window as `LOW:HIGH`, or `auto`, or nothing for the image's own. */
  windows?: string[];
  /** The label image that is laid over the image. Empty for none. */
  labels?: string;
  /** The x and y of the image's centre, and the elements to a pixel. */
  camera?: number[];
  /** The name of the colour map. */
  colours?: string;
  /** The values at the two ends of the colour map, if they are not automatic. */
  range?: number[];
  /** The x and y of the pixel that is plotted. */
  pick?: number[];
  /** The x and y at which the analysed box starts, and those before which it ends. */
  box?: number[];
  /** The first row of the table that is in sight. */
  row?: number;
}

/**
 * Changes some fields of the view. A change of `src` or `path` resets the fields below them. With
 * `addToHistory`, the browser's Back button undoes the change.
 */
export type UpdateView = (changes: Partial<View>, options?: { addToHistory: boolean }) => void;

type NumberListName = "at" | "camera" | "range" | "pick" | "box" | "show";

/** Browsers limit how often a page may change its address. */
const ADDRESS_UPDATE_MS = 150;

/** Whatever does not make sense is left out. */
function parseFragment(fragment: string): View {
  const parameters = new URLSearchParams(fragment.slice(1));
  const text = (name: string): string | undefined => parameters.get(name) ?? undefined;
  const wholeNumber = (name: string): number | undefined => {
    const digits = text(name) ?? "";
    return /^\d+$/.test(digits) ? Number(digits) : undefined;
  };
  const view: View = {
    src: text("src") || "demo",
    path: text("path"),
    field: text("field"),
    mode: text("mode"),
    colours: text("colours"),
    member: text("member"),
    expr: text("expr") || undefined,
    labels: text("labels"),
    reduce: text("reduce")?.split(","),
    windows: text("windows")?.split(","),
    x: wholeNumber("x"),
    y: wholeNumber("y"),
    along: wholeNumber("along"),
    flip: wholeNumber("flip"),
    row: wholeNumber("row"),
  };
  const readList = (name: NumberListName, length?: number): void => {
    const numbers = text(name)?.split(",").filter(Boolean).map(Number);
    if (!numbers?.every(Number.isFinite)) return;
    if (length === undefined || numbers.length === length) view[name] = numbers;
  };
  readList("at");
  readList("camera", 3);
  readList("range", 2);
  readList("pick", 2);
  readList("box", 4);
  readList("show");
  return view;
}

/** Commas, slashes and colons stay as they are, to keep the address readable. */
function encodeParameter(value: unknown): string {
  return encodeURIComponent(String(value)).replace(/%(2C|2F|3A)/g, decodeURIComponent);
}

function formatFragment(view: View): string {
  const parameters = Object.entries(view)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${encodeParameter(value)}`);
  return `#${parameters.join("&")}`;
}

/** The view, kept in step with the address in both directions. */
export function useView(): { view: View; updateView: UpdateView } {
  const [view, setView] = useState(() => parseFragment(location.hash));
  // Several updates may come before the next render, and each builds on the last.
  const latestView = useRef(view);
  const addressTimer = useRef<number | undefined>(undefined);

  useEffect(() => {
    const followAddress = (): void => {
      clearTimeout(addressTimer.current);
      addressTimer.current = undefined;
      latestView.current = parseFragment(location.hash);
      setView(latestView.current);
    };
    addEventListener("hashchange", followAddress);
    return () => removeEventListener("hashchange", followAddress);
  }, []);

  const updateView = useCallback<UpdateView>((changes, options) => {
    const showsOtherNode = "src" in changes || "path" in changes;
    const kept = showsOtherNode ? { src: latestView.current.src } : latestView.current;
    latestView.current = { ...kept, ...changes };
    setView(latestView.current);
    if (options?.addToHistory) history.pushState(null, "", formatFragment(latestView.current));
    addressTimer.current ??= setTimeout(() => {
      addressTimer.current = undefined;
      history.replaceState(null, "", formatFragment(latestView.current));
    }, ADDRESS_UPDATE_MS);
  }, []);

  return { view, updateView };
}
