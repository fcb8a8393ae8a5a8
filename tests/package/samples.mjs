// The code samples in the manual.

/** The code of each fenced block of this kind, such as `js` or `js browser`. */
export function samplesOf(markdown, kind) {
  const blocks = markdown.matchAll(new RegExp(`^\`\`\`${kind}\n(.*?)^\`\`\``, "gms"));
  return Array.from(blocks, ([, code]) => code);
}

/** The lines that a sample says it prints, in a comment after each `console.log`. */
export function promisedLines(code) {
  return Array.from(code.matchAll(/console\.log\(.*\); \/\/ (.*)/g), ([, line]) => line);
}
