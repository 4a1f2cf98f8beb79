// The theme follows the system's until the user chooses one.

import { recall, remember } from "./storage";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function apply(): void {
  const system = prefersDark.matches ? "dark" : "light";
  document.documentElement.dataset.theme = recall("theme") ?? system;
  dispatchEvent(new Event("themechange"));
}

export function startTheme(): void {
  prefersDark.addEventListener("change", apply);
  apply();
}

export function toggleTheme(): void {
  remember("theme", document.documentElement.dataset.theme === "dark" ? "light" : "dark");
  apply();
}
