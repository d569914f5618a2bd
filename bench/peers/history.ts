// What the peers' pages start from.

import type { UIMessage } from 'ai';

export const history: UIMessage[] = JSON.parse(document.getElementById('history')?.textContent ?? '[]');
export const root = document.getElementById('root') as HTMLElement;
