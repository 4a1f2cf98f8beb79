// The theme follows the system's until the user chooses one.

const KEY = "limn-theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
let chosen: string | null = null;

function apply(): void {
  document.documentElement.dataset.theme = chosen ?? (prefersDark.matches ? "dark" : "light");
  dispatchEvent(new Event("themechange"));
}

/** A page from a file, or in a sandbox, may have no storage. */
function withStorage(work: (storage: Storage) => void): void {
  try {
    work(localStorage);
  } catch {
    return;
  }
}

export function startTheme(): void {
  withStorage((storage) => (chosen = storage.getItem(KEY)));
  prefersDark.addEventListener("change", apply);
  apply();
}

export function toggleTheme(): void {
  const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  chosen = theme;
  withStorage((storage) => storage.setItem(KEY, theme));
  apply();
}
