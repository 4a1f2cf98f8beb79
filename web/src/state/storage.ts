// What the browser keeps from one visit to the next. A page from a file, or in a sandbox, may have
// no storage, and then keeps it only while it is open.

const kept = new Map<string, string>();

export function recall(key: string): string | undefined {
  try {
    return kept.get(key) ?? localStorage.getItem(`limn-${key}`) ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(key: string, text: string): void {
  kept.set(key, text);
  try {
    localStorage.setItem(`limn-${key}`, text);
  } catch {
    return;
  }
}
