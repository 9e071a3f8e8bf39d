// Which presses are the page's, and which are text or the browser's.

const REPEATS = /^(Arrow|[+=-]$)/;

/**
 * The name of a press in the table of keys, or nothing.
 * @param {{key: string, repeat?: boolean, ctrlKey?: boolean, metaKey?: boolean, altKey?: boolean}} press
 * @param {{typing: boolean, letters: boolean}} context
 */
export function keyName({ key, repeat, ctrlKey, metaKey, altKey }, { typing, letters }) {
  const command = (ctrlKey || metaKey) && !altKey;
  if (repeat && !REPEATS.test(key)) return undefined;
  if (key === "F8" || (command && key === "Enter")) return "F8";
  if (typing) return undefined;
  if (command) return key === "z" ? "u" : undefined;
  if (key.length > 1) return altKey ? `Alt+${key}` : key;
  // AltGr, which some keyboards need for a sign such as #, arrives as Ctrl and Alt.
  if (altKey && !ctrlKey) return undefined;
  // Dictation often leaves Caps Lock on.
  return letters ? key.toLowerCase() : undefined;
}
