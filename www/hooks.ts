import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";

export interface Outcome<T> {
  value?: T;
  error?: unknown;
  /** While it is, `value` is still the one from before. */
  isPending: boolean;
}

/** Runs `load` whenever `inputs` change, and cancels the run before. */
export function useAsync<T>(
  load: (signal: AbortSignal) => Promise<T>,
  inputs: unknown[],
): Outcome<T> {
  const [settled, setSettled] = useState<{ value?: T; error?: unknown; inputs: unknown[] }>();
  useEffect(() => {
    const controller = new AbortController();
    const settle = (outcome: object): unknown =>
      controller.signal.aborted || setSettled({ ...outcome, inputs });
    load(controller.signal).then(
      (value) => settle({ value }),
      (error) => settle({ error }),
    );
    return () => controller.abort();
  }, inputs);
  const isPending = !settled?.inputs.every((input, at) => Object.is(input, inputs[at]));
  return { value: settled?.value, error: isPending ? undefined : settled?.error, isPending };
}

export function useSize(element: RefObject<HTMLElement | null>): [width: number, height: number] {
  const [size, setSize] = useState<[number, number]>([0, 0]);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) =>
      setSize([Math.floor(contentRect.width), Math.floor(contentRect.height)]),
    );
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return size;
}

/** Renders again whenever `source` says that it has changed. */
export function useChanges(source: EventTarget): void {
  const [, setCount] = useState(0);
  useLayoutEffect(() => {
    const update = (): void => setCount((count) => count + 1);
    source.addEventListener("change", update);
    return () => source.removeEventListener("change", update);
  }, [source]);
}
