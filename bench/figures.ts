// Summing up and printing.

export type Row = Record<string, number>;

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)];
}

/** The median time of so many goes, in milliseconds. */
export async function timed(work: () => Promise<unknown>, goes = 9): Promise<number> {
  const times: number[] = [];
  while (times.length < goes) {
    const started = performance.now();
    await work();
    times.push(performance.now() - started);
  }
  return percentile(times, 0.5);
}

export function print(title: string, rows: Record<string, Row>): void {
  const round = (value: number): number => Number(value.toFixed(value < 100 ? 1 : 0));
  const rounded = (row: Row): Row => Object.fromEntries(Object.entries(row).map(([key, it]) => [key, round(it)]));
  console.log(`\n${title}`);
  console.table(Object.fromEntries(Object.entries(rows).map(([name, row]) => [name, rounded(row)])));
}

/** Prints times at the usual sizes beside those at ten times that. */
export async function atBothSizes(measure: (scale: number) => Promise<Row>): Promise<void> {
  const [usual, large] = [await measure(1), await measure(10)];
  const row = (name: string): [string, Row] => [name, { 'usual ms': usual[name], 'ten times ms': large[name] }];
  print('Sizes are the usual ones', Object.fromEntries(Object.keys(usual).map(row)));
}
