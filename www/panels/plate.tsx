// A plate as a grid of wells, each with a small picture of its first image.
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type * as zarr from "zarr-wasm";
import { useAsync } from "../hooks.js";
import { readThumbnail } from "../image/thumbnail.js";
import { causeOf } from "../problems/explain.js";
import { formatCount } from "../text/format.js";

/** Whether an element has come into sight, so that a large plate loads only the wells that show. */
function useHasBeenSeen(element: { current: HTMLElement | null }): boolean {
  const [hasBeenSeen, setSeen] = useState(false);
  useLayoutEffect(() => {
    const observer = new IntersectionObserver((entries) => {
      if (entries.some(({ isIntersecting }) => isIntersecting)) setSeen(true);
    });
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return hasBeenSeen;
}

interface WellProps {
  group: zarr.ZarrGroup;
  well: zarr.Well;
  onOpen(path: string): void;
}

function WellButton({ group, well, onOpen }: WellProps): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [field] = well.fields;
  const isWanted = useHasBeenSeen(canvas) && field !== undefined;
  const thumbnail = useAsync(
    async (signal) => (isWanted ? readThumbnail(group, field, signal) : undefined),
    [isWanted],
  );
  useLayoutEffect(() => {
    const picture = thumbnail.value;
    if (!picture || !canvas.current) return;
    canvas.current.width = picture.width;
    canvas.current.height = picture.height;
    canvas.current.getContext("2d")?.drawImage(picture, 0, 0);
  }, [thumbnail.value]);

  const name = `${well.row}${well.column}`;
  const hasFailed = thumbnail.error !== undefined;
  return (
    <button
      type="button"
      class={hasFailed ? "well failed" : "well"}
      aria-label={`Well ${name}`}
      aria-busy={thumbnail.isPending}
      title={
        hasFailed
          ? causeOf(thumbnail.error)
          : `${name}: ${formatCount(well.fields.length, "image")}`
      }
      disabled={field === undefined}
      onClick={() => onOpen(well.path)}
    >
      <canvas ref={canvas} width={1} height={1} />
      <span>{hasFailed ? `${name} !` : name}</span>
    </button>
  );
}

interface PlateProps {
  group: zarr.ZarrGroup;
  plate: zarr.Plate;
  /** Takes the path of a well below the plate. */
  onOpen(path: string): void;
}

export function Plate({ group, plate, onOpen }: PlateProps): JSX.Element {
  const { name, rows, columns, wells } = plate;
  const cellAt = (row: string, column: string): JSX.Element => {
    const well = wells.find((own) => own.row === row && own.column === column);
    return well ? <WellButton group={group} well={well} onOpen={onOpen} /> : <i class="well" />;
  };
  return (
    <>
      <h1>
        {name ?? "Plate"} <small>{formatCount(wells.length, "well")}</small>
      </h1>
      <div class="plate">
        <table aria-label="Wells" style={{ "--columns": columns.length }}>
          <thead>
            <tr>
              <td />
              {columns.map((column) => (
                <th key={column} scope="col">
                  {column}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr key={row}>
                <th scope="row">{row}</th>
                {columns.map((column) => (
                  <td key={column}>{cellAt(row, column)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </>
  );
}
