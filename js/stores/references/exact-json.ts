// Prepares the text of a reference set, so that `JSON.parse` loses nothing of it.
//
// A set may hold a metadata file as a JSON object. Parsed, its fill value 9223372036854775807 would
// be rounded, and Python's bare `NaN` refused. So the object becomes a string of its own text,
// which is the other way to hold a file, and which the core then reads exactly.

/** No integer with fewer digits is beyond 2^53. */
const LONG_INTEGER = /^-?\d{16,}$/;
const LEAST_LONG_INTEGER_LENGTH = 16;

function isEscaped(text: string, position: number): boolean {
  let backslashCount = 0;
  while (text[position - backslashCount - 1] === "\\") backslashCount++;
  return backslashCount % 2 === 1;
}

/** The position after the string that opens at `start`. */
function endOfString(text: string, start: number): number {
  let quote = text.indexOf('"', start + 1);
  while (quote >= 0 && isEscaped(text, quote)) quote = text.indexOf('"', quote + 1);
  return quote < 0 ? text.length : quote + 1;
}

/** The position after the object that opens at `start`. */
function endOfObject(text: string, start: number): number {
  let depth = 0;
  let position = start;
  while (position < text.length) {
    const character = text[position];
    position = character === '"' ? endOfString(text, position) : position + 1;
    if (character === "{") depth++;
    if (character === "}") depth--;
    if (depth === 0) break;
  }
  return position;
}

function isDigit(character: string): boolean {
  return character >= "0" && character <= "9";
}

/** The position after the number that begins at `start`. */
function endOfNumber(text: string, start: number): number {
  let position = start + 1;
  while (isDigit(text[position]) || "+-.eE".includes(text[position])) position++;
  return position;
}

function isUnsafeInteger(literal: string): boolean {
  return LONG_INTEGER.test(literal) && !Number.isSafeInteger(Number(literal));
}

/**
 * Puts quotes around each entry that is an object, and around any other integer beyond 2^53. The
 * entries stand at the top, or in the member `entriesName`. Text that is not JSON stays invalid.
 */
export function quoteInexactParts(text: string, entriesName: string): string {
  const pieces: string[] = [];
  let copiedUpTo = 0;
  const quote = (start: number, end: number): void => {
    pieces.push(text.slice(copiedUpTo, start), JSON.stringify(text.slice(start, end)));
    copiedUpTo = end;
  };

  /** How many objects and lists are open. */
  let depth = 0;
  /** The name of the member of the outermost object that is being read. */
  let topName = "";
  const isAtEntry = (): boolean => {
    if (topName === entriesName) return depth === 2;
    return depth === 1 && topName !== "templates";
  };

  for (let start = 0, end = 1; start < text.length; start = end, end = start + 1) {
    const character = text[start];
    if (character === '"') {
      end = endOfString(text, start);
      if (depth === 1) topName = text.slice(start + 1, end - 1);
    } else if (character === "{" && isAtEntry()) {
      end = endOfObject(text, start);
      quote(start, end);
    } else if (character === "{" || character === "[") {
      depth++;
    } else if (character === "}" || character === "]") {
      depth--;
    } else if (character === "-" || isDigit(character)) {
      end = endOfNumber(text, start);
      const isLong = end - start >= LEAST_LONG_INTEGER_LENGTH;
      if (isLong && isUnsafeInteger(text.slice(start, end))) quote(start, end);
    }
  }
  return pieces.join("") + text.slice(copiedUpTo);
}
