import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { useChanges } from "./hooks.js";

/** The system's, until it is toggled. */
export function useTheme(): [theme: "light" | "dark", toggle: () => void] {
  const [system, [isOpposite, setOpposite]] = [
    useMemo(() => matchMedia("(prefers-color-scheme: dark)"), []),
    useState(false),
  ];
  useChanges(system);
  const theme = system.matches !== isOpposite ? "dark" : "light";
  useLayoutEffect(() => document.documentElement.style.setProperty("color-scheme", theme), [theme]);
  return [theme, () => setOpposite(!isOpposite)];
}
