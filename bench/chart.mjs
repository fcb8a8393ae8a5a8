// The chart in docs/performance.md.

const SERIES = [
  ["default", "#2563eb", "default settings"],
  ["workers: 0", "#93b4f5", "one thread"],
];
const [LEFT, WIDTH, TOP, ROW] = [230, 470, 62, 40];

/** @param {{ label: string, ratios: Record<string, number> }[]} rows */
export function chart(rows) {
  const scale =
    WIDTH / Math.max(...rows.flatMap(({ ratios }) => SERIES.map(([name]) => ratios[name])));
  const [height, parity] = [TOP + ROW * rows.length + 24, (LEFT + scale).toFixed(1)];
  const bars = rows.flatMap(({ label, ratios }, row) => [
    `<text x="${LEFT - 10}" y="${TOP + ROW * row + 19}" text-anchor="end">${label}</text>`,
    ...SERIES.map(([name, colour], at) => {
      const [y, length] = [TOP + ROW * row + 15 * at, Math.round(ratios[name] * scale)];
      return `<rect x="${LEFT}" y="${y}" width="${length}" height="14" fill="${colour}"/><text x="${LEFT + length + 5}" y="${y + 12}" font-size="12">${ratios[name].toFixed(1)}x</text>`;
    }),
  ]);
  const legend = SERIES.map(
    ([, colour, text], at) =>
      `<rect x="${LEFT + 150 * at}" y="36" width="12" height="12" fill="${colour}"/><text x="${LEFT + 150 * at + 17}" y="47">${text}</text>`,
  );
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="760" height="${height}" font-family="sans-serif" font-size="13" fill="#1f2937">`,
    "<title>Speed relative to zarrita</title>",
    '<rect width="100%" height="100%" fill="white"/>',
    `<text x="${LEFT}" y="22" font-size="15" font-weight="bold">Times as fast as zarrita, on two cores</text>`,
    ...legend,
    ...bars,
    `<path d="M${parity} ${TOP - 4}V${height - 24}" stroke="#1f2937" stroke-dasharray="3"/>`,
    `<text x="${parity}" y="${height - 10}" text-anchor="middle" font-size="12">zarrita</text>`,
    "</svg>\n",
  ].join("\n");
}
