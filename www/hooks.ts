// General hooks: loading, measuring an element, and following an event source.
import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";

/** The state of what `useAsync` loads. */
export interface AsyncState<T> {
  value?: T;
  error?: unknown;
  /** While a load is pending, `value` is still the one from before. */
  isPending: boolean;
}

/** How a load ended, and the inputs that it was for. */
interface Settled<T> {
  value?: T;
  error?: unknown;
  inputs: unknown[];
}

/** Runs `load` whenever `inputs` change, and cancels the run before. */
export function useAsync<T>(
  load: (signal: AbortSignal) => Promise<T>,
  inputs: unknown[],
): AsyncState<T> {
  const [settled, setSettled] = useState<Settled<T>>();
  useEffect(() => {
    const controller = new AbortController();
    const settle = (outcome: Settled<T>): void => {
      if (!controller.signal.aborted) setSettled(outcome);
    };
    load(controller.signal).then(
      (value) => settle({ value, inputs }),
      (error) => settle({ error, inputs }),
    );
    return () => controller.abort();
  }, inputs);
  const isCurrent = settled?.inputs.every((input, index) => Object.is(input, inputs[index]));
  if (!isCurrent) return { value: settled?.value, isPending: true };
  return { value: settled?.value, error: settled?.error, isPending: false };
}

/** A size in CSS pixels. */
export interface Size {
  width: number;
  height: number;
}

/** The size of an element's content, which is zero until it has been measured. */
export function useSize(element: RefObject<HTMLElement | null>): Size {
  const [size, setSize] = useState<Size>({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => {
      setSize({ width: Math.floor(contentRect.width), height: Math.floor(contentRect.height) });
    });
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return size;
}

/** Renders again whenever `source` sends a "change" event. */
export function useRenderOnChange(source: EventTarget): void {
  const [, setChangeCount] = useState(0);
  useLayoutEffect(() => {
    const renderAgain = (): void => setChangeCount((count) => count + 1);
    source.addEventListener("change", renderAgain);
    return () => source.removeEventListener("change", renderAgain);
  }, [source]);
}
