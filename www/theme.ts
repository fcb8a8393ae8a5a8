import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { useRenderOnChange } from "./hooks.js";

/** The page's colour scheme. */
export type Theme = "light" | "dark";

/** The other theme. */
export function oppositeTheme(theme: Theme): Theme {
  return theme === "dark" ? "light" : "dark";
}

/** Applies the system's theme to the page, or after a toggle the opposite one. */
export function useTheme(): { theme: Theme; toggleTheme(): void } {
  const prefersDark = useMemo(() => matchMedia("(prefers-color-scheme: dark)"), []);
  const [isToggled, setToggled] = useState(false);
  useRenderOnChange(prefersDark);
  const systemTheme = prefersDark.matches ? "dark" : "light";
  const theme = isToggled ? oppositeTheme(systemTheme) : systemTheme;
  useLayoutEffect(() => document.documentElement.style.setProperty("color-scheme", theme), [theme]);
  return { theme, toggleTheme: () => setToggled(!isToggled) };
}
