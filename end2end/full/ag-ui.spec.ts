// Glassbox in front of a Pydantic AI agent and a LangGraph agent, which `scripts/ag-ui-agents` serves.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { printedAddress } from '../support/address';
import { test as base, button, expect, idle, open, send } from '../support/fixtures';

const test = base.extend<{ route: string }>({
  route: ['', { option: true }],
  model: async ({ route }, use) => {
    const script = join(import.meta.dirname, '../../scripts/ag-ui-agents');
    const server = spawn(script, ['0'], { stdio: ['ignore', 'pipe', 'inherit'] });
    process.once('exit', () => server.kill());
    await use(`[model]\nprovider = "ag-ui"\nbase_url = "${await printedAddress(server)}${route}"`);
    if (server.kill()) await once(server, 'exit');
  },
});

test.describe('Pydantic AI', () => {
  test.use({ route: '/pydantic-ai' });

  test('runs one tool, and another once it is edited and approved', async ({ page }) => {
    await open(page, '/c/warehouse');
    await send(page, 'Check the stock');
    const [count, reorder] = ['Count stock', 'Reorder'].map((hasText) => page.locator('.gb-call', { hasText }));
    await expect(reorder).toHaveAttribute('data-status', 'awaiting_approval');
    await expect(count).toHaveAttribute('data-status', 'success');
    await expect(page.locator('.gb-state')).toContainText('counted');

    await open(page);
    await page.screenshot({ path: test.info().outputPath('approval.png') });
    await button(reorder, 'Edit').click();
    await reorder.getByRole('textbox').fill('{"item": "paper"}');
    await button(reorder, 'Approve').click();
    await expect(page.locator('.gb-answer')).toContainText(/"in_stock":12.*Ordered paper|Ordered paper.*"in_stock":12/);
    await expect(reorder).toHaveAttribute('data-status', 'success');

    await idle(page);
    await send(page, 'And now?');
    await expect(page.locator('.gb-answer').nth(1)).toContainText('Ordered paper');
  });
});

test.describe('LangGraph', () => {
  test.use({ route: '/langgraph' });

  test('asks from inside a tool, resumes after a restart, and keeps one copy of each message', async ({
    page,
    glassbox,
  }) => {
    const book = async (guests: string) => {
      const form = page.getByRole('group', { name: 'How many are coming?' }).last();
      await form.getByLabel('Guests').fill(guests);
      await button(form, 'Submit').click();
    };
    await open(page, '/c/dinner');
    await send(page, 'The Lantern');
    const card = page.locator('.gb-call');
    await expect(card).toHaveAttribute('data-status', 'awaiting_input');
    await expect(card).toContainText('Book table');
    await idle(page);
    await glassbox.kill();
    await glassbox.start();
    await open(page);
    await page.screenshot({ path: test.info().outputPath('question.png') });
    await book('4');
    await expect(page.locator('.gb-answer')).toHaveText(/^Booked The Lantern for 4. The thread has 3 messages/);
    await expect(card).toHaveAttribute('data-status', 'success');
    await expect(page.locator('.gb-state')).toContainText('bookings');

    await idle(page);
    await send(page, 'The Mill');
    await expect(card.nth(1)).toHaveAttribute('data-status', 'awaiting_input');
    await book('2');
    await expect(page.locator('.gb-answer').nth(1)).toHaveText(/^Booked The Mill for 2. The thread has 7 messages/);
    await page.screenshot({ path: test.info().outputPath('answered.png') });
  });
});
