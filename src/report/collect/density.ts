import type { Density } from '../data.js';

const ROWS_PER_DECADE = 12;
/** From 1 ms up; the last row takes whatever is longer. */
const ROWS = 8 * ROWS_PER_DECADE;
const BYTES_PER_CELL = 24;

/** Counts every operation by its start and length. Columns double in width whenever there are too many cells. */
export class DensityGrid {
  private columnMs = 125;
  private counts = new Map<number, number>();
  private readonly maxCells: number;

  constructor(maxBytes: number) {
    this.maxCells = Math.max(2 * ROWS, maxBytes / BYTES_PER_CELL);
  }

  get density(): Density {
    const cells = Array.from(this.counts, ([cell, count]): Density['cells'][number] => [
      Math.floor(cell / ROWS),
      cell % ROWS,
      count,
    ]);
    return { columnMs: this.columnMs, rowsPerDecade: ROWS_PER_DECADE, cells };
  }

  add(startMs: number, ms: number): void {
    const row = Math.min(ROWS - 1, Math.floor(Math.log10(Math.max(1, ms)) * ROWS_PER_DECADE));
    this.count(Math.floor(startMs / this.columnMs), row, 1);
    while (this.counts.size > this.maxCells) {
      const { cells } = this.density;
      this.columnMs *= 2;
      this.counts = new Map();
      for (const [column, cellRow, count] of cells) this.count(Math.floor(column / 2), cellRow, count);
    }
  }

  private count(column: number, row: number, count: number): void {
    const cell = column * ROWS + row;
    this.counts.set(cell, (this.counts.get(cell) ?? 0) + count);
  }
}
