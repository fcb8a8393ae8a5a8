// The view, which lives in the URL's fragment so that it can be shared.
import { useCallback, useEffect, useRef, useState } from "preact/hooks";

export interface View {
  /** `demo`, `served`, `local:NAME`, `saved:NAME` or a URL. */
  src: string;
  path?: string;
  field?: string;
  mode?: string;
  /** The axes across and down the image, and the one that a plot runs along. */
  x?: number;
  y?: number;
  along?: number;
  /** A position on each axis. */
  at?: number[];
  /** The centre of the image, and the elements to a pixel. */
  camera?: number[];
  colours?: string;
  range?: number[];
  /** The pixel that is plotted. */
  pick?: number[];
}

/** A `step` is one that the browser's Back button undoes. */
export type Change = (patch: Partial<View>, how?: "step") => void;

const TEXTS = ["src", "path", "field", "mode", "colours"] as const;
const AXES = ["x", "y", "along"] as const;
const LISTS = { at: undefined, camera: 3, range: 2, pick: 2 };

/** Whatever does not make sense is left out. */
function parse(fragment: string): View {
  const [given, view] = [new URLSearchParams(fragment.slice(1)), {} as Record<string, unknown>];
  for (const name of TEXTS) view[name] = given.get(name) ?? undefined;
  for (const name of AXES)
    view[name] = /^\d+$/.test(given.get(name) ?? "") ? Number(given.get(name)) : undefined;
  for (const [name, length] of Object.entries(LISTS)) {
    const numbers = given.get(name)?.split(",").map(Number);
    if (numbers?.every(Number.isFinite) && numbers.length === (length ?? numbers.length))
      view[name] = numbers;
  }
  return { ...view, src: (view.src as string) || "demo" };
}

function print(view: View): string {
  const members = Object.entries(view).filter(([, value]) => value !== undefined);
  return `#${members.map(([name, value]) => `${name}=${encodeURIComponent(value).replace(/%(2C|2F|3A)/g, decodeURIComponent)}`).join("&")}`;
}

/** A patch that changes `src` or `path` starts a new view of it. */
export function useView(): [View, Change] {
  const [view, setView] = useState(() => parse(location.hash));
  const [latest, timer] = [useRef(view), useRef(0)];
  useEffect(() => {
    const follow = (): void => {
      clearTimeout(timer.current);
      timer.current = 0;
      latest.current = parse(location.hash);
      setView(latest.current);
    };
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  const change = useCallback<Change>((patch, how) => {
    const old = latest.current;
    latest.current = { ...("src" in patch || "path" in patch ? { src: old.src } : old), ...patch };
    setView(latest.current);
    if (how === "step") history.pushState(null, "", print(latest.current));
    // Browsers limit how often a page may change its address.
    timer.current ||= setTimeout(() => {
      timer.current = 0;
      history.replaceState(null, "", print(latest.current));
    }, 150);
  }, []);
  return [view, change];
}
