// Seeded Markdown answers, cut into tokens of a model's size.

export type Shape = 'mixed' | 'code' | 'table' | 'list' | 'prose' | 'chinese';
export const SHAPES: Shape[] = ['mixed', 'code', 'table', 'list'];

const WORDS: string[] = `stream event client server request result schema buffer window record
history message channel timeout cursor payload worker review option summary latency
the a of to and in with for when each every then is are keeps sends reads writes`.split(/\s+/);
const HAN: string[] = [...'用户希望系统能够批量导入数据并检查每条记录是否完整然后生成报告'];

/** Gives whole numbers under a bound. */
export function dice(seed: number): (bound: number) => number {
  let state = seed * 2654435761 + 1;
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state >>> 8) % bound;
  };
}

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

const letter = dice(7);
export const VOCABULARY = {
  prose: times(30_000, () => times(2 + letter(8), () => 'abcdefghilmnoprstu'[letter(18)]).join('')),
  chinese: times(2500, (at) => String.fromCodePoint(0x4e00 + at)),
};

/** Words drawn by Zipf's law from many, so that they repeat no more than a language's do. */
export function zipf(below: (bound: number) => number, count: number, shape: 'prose' | 'chinese' = 'prose'): string {
  const all = VOCABULARY[shape];
  const word = (): string => all[Math.floor(all.length ** (below(1e6) / 1e6)) - 1];
  return times(count, word).join(shape === 'prose' ? ' ' : '');
}

/** An export of so many turns, a quarter of them in Chinese. Each follows the one before, unless `parent` differs. */
export function transcript(
  below: (bound: number) => number,
  count: number,
  parent = (at: number) => at || null,
): string {
  const turns = times(count, (at) => ({
    id: at + 1,
    parent: parent(at),
    input: { message: zipf(below, 15, at % 4 ? 'prose' : 'chinese') },
    parts: [{ text: { text: zipf(below, 120, at % 4 ? 'prose' : 'chinese') } }],
    ending: { status: 'completed' },
  }));
  return JSON.stringify({ format: 'glassbox/1', title: zipf(below, 4), tip: count, turns });
}

function writer(shape: Shape, seed: number): { open: string; next: (index: number) => string; close: string } {
  const below = dice(seed);
  const word = (): string => WORDS[below(WORDS.length)];
  const words = (count: number): string => times(count, word).join(' ');
  const sentence = (): string => {
    const inline = [`**${words(2)}**`, `\`${word()}()\``, `*${word()}*`, `[${word()}](https://example.com/${word()})`];
    return `${words(4 + below(6))} ${inline[below(4)]} ${words(3 + below(6))}.`;
  };
  const line = (at: number): string =>
    `    let ${word()}_${at} = ${word()}.get("${word()}").unwrap_or(${below(99)});\n`;
  const row = (at: number): string => `| ${at} | ${words(2)} | \`${word()}\` | ${below(9999)} |\n`;
  const item = (): string => `- ${sentence()}\n`;
  const head = '| n | name | key | size |\n|---|---|---|---:|\n';
  const paragraph = (): string => `${times(3, sentence).join(' ')}\n\n`;
  const blocks = [
    () => `## ${words(3)}\n\n`,
    paragraph,
    () => `${times(4, item).join('')}\n`,
    paragraph,
    () => `\`\`\`rust\nfn ${word()}() {\n${times(8, line).join('')}}\n\`\`\`\n\n`,
    () => `${times(60, () => HAN[below(HAN.length)]).join('')}。\n\n`,
    () => `${head}${times(5, row).join('')}\n`,
  ];
  return {
    mixed: { open: '', next: (at: number) => blocks[at % blocks.length](), close: '' },
    code: { open: '```rust\n', next: line, close: '```\n\n' },
    table: { open: head, next: row, close: '\n' },
    list: { open: '', next: item, close: '\n' },
    prose: { open: '', next: () => `${zipf(below, 8)}. `, close: '' },
    chinese: { open: '', next: () => `${zipf(below, 15, 'chinese')}。`, close: '' },
  }[shape];
}

function cut(text: string): string[] {
  return text.match(/ ?[A-Za-z]{1,8}|[\s\S]{1,2}/g) ?? [];
}

export function endMark(seed: number): string {
  return `Answer ${seed} ends here.`;
}

/** About so many tokens of Markdown, and then the seed's end mark. */
export function answer(shape: Shape, tokens: number, seed: number): string[] {
  const { open, next, close } = writer(shape, seed);
  const written = cut(open);
  for (let at = 0; written.length < tokens; at++) written.push(...cut(next(at)));
  return [...written, ...cut(close), endMark(seed)];
}
