// Gives tests the official AG-UI client, and fails any during which it warns.

import { HttpAgent, type RunAgentParameters } from '@ag-ui/client';
import type { BaseEvent, Interrupt, Message, RunFinishedOutcome } from '@ag-ui/core';
import { test as base, expect } from './fixtures';

export class Client extends HttpAgent {
  /** The events of the newest run. */
  events: BaseEvent[] = [];

  /** Runs with a new message, if any, and gives the outcome, or the error. */
  async go(content?: Message['content'], parameters?: RunAgentParameters): Promise<RunFinishedOutcome | string> {
    if (content) this.addMessage({ id: crypto.randomUUID(), role: 'user', content } as Message);
    this.events = [];
    await this.runAgent(parameters, { onEvent: ({ event }) => void this.events.push(event) });
    const last = this.events.at(-1);
    return (last?.outcome ?? last?.message) as RunFinishedOutcome | string;
  }

  /** Resolves the one open interrupt. */
  answer(payload: unknown): Promise<RunFinishedOutcome | string> {
    return this.go(undefined, { resume: [{ interruptId: this.interrupt.id, status: 'resolved', payload }] });
  }

  get interrupt(): Interrupt {
    expect(this.pendingInterrupts).toHaveLength(1);
    return this.pendingInterrupts[0];
  }

  /** The contents of its messages in one role. */
  said(role: Message['role']): unknown[] {
    return this.messages.filter((message) => message.role === role).flatMap((message) => message.content || []);
  }

  async hears(type: string): Promise<void> {
    await expect.poll(() => this.events.map((event) => event.type)).toContain(type);
  }
}

export const test = base.extend<{ client: Client }>({
  client: async ({ glassbox }, use) => {
    const [{ warn, error }, complaints] = [console, [] as unknown[]];
    console.warn = console.error = (...words) => complaints.push(words);
    await use(new Client({ url: `${glassbox.url}/ag-ui`, threadId: 'thread' }));
    Object.assign(console, { warn, error });
    expect(complaints).toEqual([]);
  },
});
