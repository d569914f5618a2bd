// Keeps a server busy with reconnects, slow readers, Stop and failing tools. Fails if an event is lost or differs.

import { deepStrictEqual, equal } from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { answer, dice, times } from './corpus.ts';
import { print, type Row } from './figures.ts';
import { Model, prompt, type Script } from './model.ts';
import { type Event, Glassbox, readEvents } from './servers.ts';

const USERS = 50;

export async function soak(minutes = '30'): Promise<void> {
  const server = await new Glassbox(await Model.start()).start();
  const [end, rows] = [performance.now() + +minutes * 60_000, {} as Record<string, Row>];
  let [conversations, events] = [0, 0];
  const user = async (): Promise<void> => {
    while (performance.now() < end) {
      const count = await converse(server, conversations++);
      events += count;
    }
  };
  const watch = async (): Promise<void> => {
    for (let tenth = 1; tenth <= 10; tenth++) {
      await sleep(+minutes * 6000);
      rows[`${tenth * 10}%`] = { events, MB: server.memoryMb('RSS'), 'open files': server.openFiles() };
    }
  };
  await Promise.all([watch(), ...times(USERS, user)]);
  print(`${USERS} users in ${conversations} conversations, with no event lost`, rows);
  await server.stop();
}

async function converse(server: Glassbox, number: number): Promise<number> {
  const [below, path, seen] = [dice(number), `/api/conversations/soak${number}`, [] as Event[]];
  const command = (body: object) => server.ask(`${path}/commands`, JSON.stringify(body));
  // This one reads nothing until the end.
  const stalled = await fetch(`${server.url}${path}/events`);
  for (let turn = 0; turn < 5; turn++) {
    const [kind, seed, from] = [below(4), below(1e6), seen.length];
    const calls: Script = { shape: 'calls', tokens: 3, rate: 0, seed, tool: below(2) ? 'broken' : 'missing' };
    await command({
      type: 'send',
      message: prompt(kind === 0 ? calls : { shape: 'mixed', tokens: 300, rate: 100, seed }),
    });
    const stopped = kind === 1 && sleep(below(2000)).then(() => command({ type: 'stop' }));
    while (!seen.slice(from).some((event) => event.type === 'done')) {
      await readEvents(`${server.url}${path}/events?after=${seen.length}`, undefined, (event) => {
        equal(event.seq, seen.push(event), 'a gap or a repeat');
        return event.type === 'done' || below(20) === 0;
      });
    }
    await stopped;
    const text = seen.slice(from).flatMap((event) => (event.type === 'text_delta' ? event.content : []));
    if (kind > 1) equal(text.join(''), answer('mixed', 300, seed).join(''));
  }
  let late = '';
  for await (const text of stalled.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    late += text;
    if (late.includes(`id: ${seen.length}\n`) && late.endsWith('\n\n')) break;
  }
  for (const copy of [late, await server.ask(`${path}/events?follow=false`)]) {
    const all = [...copy.matchAll(/^data: (\{.*)$/gm)].map((line) => JSON.parse(line[1]));
    deepStrictEqual(all.slice(0, seen.length), seen);
  }
  return seen.length;
}
