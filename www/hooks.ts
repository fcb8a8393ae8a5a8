// General hooks: loading, measuring an element, and following an event source.
import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";

/** Is told what share of a task is done, from 0 to 1. */
export type OnProgress = (share: number) => void;

/** The state of what `useAsync` loads. */
export interface AsyncState<T> {
  /** Undefined while the load is pending, so that nothing old shows under new inputs. */
  value?: T;
  error?: unknown;
  isPending: boolean;
  /** While a load is pending, the value from before. */
  previous?: T;
  /** The share of a pending load that is done, if it says. */
  progress?: number;
  retry(): void;
}

/** How a load is going or how it ended, and the inputs that it is for. */
interface Outcome<T> {
  value?: T;
  error?: unknown;
  share?: number;
  inputs: unknown[];
}

/** Runs `load` whenever `given` change, and cancels the run before. */
export function useAsync<T>(
  load: (signal: AbortSignal, onProgress: OnProgress) => Promise<T>,
  given: unknown[],
): AsyncState<T> {
  const [settled, setSettled] = useState<Outcome<T>>();
  const [running, setRunning] = useState<Outcome<T>>();
  const [attempt, setAttempt] = useState(0);
  const inputs = [...given, attempt];
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    const onProgress: OnProgress = (share) => signal.aborted || setRunning({ share, inputs });
    load(signal, onProgress).then(
      (value) => signal.aborted || setSettled({ value, inputs }),
      (error) => signal.aborted || setSettled({ error, inputs }),
    );
    return () => controller.abort();
  }, inputs);

  const isCurrent = (outcome: Outcome<T> | undefined): boolean =>
    outcome?.inputs.every((input, index) => Object.is(input, inputs[index])) ?? false;
  const retry = (): void => setAttempt((count) => count + 1);
  if (isCurrent(settled)) {
    return { value: settled?.value, error: settled?.error, isPending: false, retry };
  }
  const progress = isCurrent(running) ? running?.share : undefined;
  return { previous: settled?.value, progress, isPending: true, retry };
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
