import type { Locator } from '@playwright/test';
import { button, composer, expect, idle, open, paragraph, send, test } from '../support/fixtures';

async function press(control: Locator): Promise<void> {
  await control.press('Enter');
}

test('the focus stays with a call whose buttons come and go', async ({ page, services }) => {
  await open(page, '/');
  await send(page, 'Where am I?');
  (await services.model()).call('get_location', {}).end();
  const line = page.locator('.gb-call-fold > summary');
  await press(button(page, 'Edit'));
  await expect(page.getByLabel('Arguments')).toBeFocused();
  await press(button(page, 'Back'));
  await expect(line).toBeFocused();
  await press(button(page, 'Approve'));
  await expect(line).toBeFocused();
});

test('the focus comes back from an editor, and stays with the arrows between versions', async ({ page, services }) => {
  await open(page, '/');
  await send(page, 'Hello');
  (await services.model()).say('One.').end();
  await press(button(page, 'Edit message'));
  await expect(page.getByLabel('Edited message')).toBeFocused();
  await press(button(page, 'Cancel'));
  await expect(button(page, 'Edit message')).toBeFocused();

  for (const answer of ['Two.', 'Three.']) {
    await press(button(page, 'Regenerate'));
    (await services.model()).say(answer).end();
    await expect(page.locator('.gb-answer')).toHaveText(answer);
    await expect(composer(page)).toBeFocused();
    await idle(page);
  }
  await press(button(page, 'Previous version'));
  await expect(page.locator('.gb-answer')).toHaveText('Two.');
  await expect(button(page, 'Previous version')).toBeFocused();
  await page.keyboard.press('Enter');
  await expect(page.locator('.gb-answer')).toHaveText('One.');
  await expect(page.locator('.gb-versions')).toBeFocused();
});

test('the focus outlives Stop, a renamed row and a change of page, and a click beside it lets it go', async ({
  page,
  services,
}) => {
  await open(page, '/');
  await send(page, 'Hello');
  await services.model();
  await press(button(page, 'Stop'));
  await expect(composer(page)).toBeFocused();

  await press(button(page, 'Options'));
  await page.getByLabel('Title').fill('Plans');
  await press(page.getByLabel('Title'));
  await expect(page.locator('.gb-listings li', { hasText: 'Plans' })).toBeFocused();

  await press(page.getByRole('link', { name: 'Inspect' }));
  await expect(page.getByRole('main')).toBeFocused();

  await open(page, '/');
  await page.getByRole('heading').click();
  await page.getByRole('button', { name: 'Weather' }).evaluate((starter: HTMLElement) => starter.click());
  await expect(page.locator('.gb-turn')).toBeVisible();
  await expect(page.locator('body')).toBeFocused();
});

test.describe('on a phone', () => {
  test.use({ viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true });

  test.describe('with a known context window', () => {
    test.use({ model: '[model]\nbase_url = "SERVICES/v1"\nname = "a-model-of-long-name"\ncontext_window = 128000' });

    test("the gauge and Stop leave room for the model's name", async ({ page, services }) => {
      await open(page, '/');
      await send(page, 'Hello');
      (await services.model()).say('Hi');
      await expect(page.getByLabel('Context window')).toBeVisible();
      await expect(button(page, 'Stop')).toBeVisible();
      expect((await page.getByLabel('Model', { exact: true }).boundingBox())?.width).toBeGreaterThan(100);
    });
  });

  test('the keyboard stays down for reading, and the end stays in view when it comes up', async ({
    page,
    services,
  }) => {
    await open(page, '/');
    await send(page, 'Hello');
    (await services.model()).say(`${'A line.\n\n'.repeat(40)}The end.`).end();
    await expect(page.getByText('The end.', { exact: true })).toBeInViewport();
    await open(page);
    await expect(composer(page)).not.toBeFocused();
    await composer(page).tap();
    await page.setViewportSize({ width: 390, height: 420 });
    await expect(page.getByText('The end.', { exact: true })).toBeInViewport();
    await expect(button(page, 'Send')).toBeInViewport({ ratio: 1 });

    await page.setViewportSize({ width: 390, height: 800 });
    await send(page, 'More');
    (await services.model()).say('A line.\n\n'.repeat(10)).end();
    await expect(button(page, 'Regenerate')).toHaveCount(2);
    await expect(paragraph(page, 'A line.')).toHaveCount(50);
    await button(page, 'Edit message').last().tap();
    await page.setViewportSize({ width: 390, height: 420 });
    await expect(button(page, 'Jump to the latest')).toBeVisible();
    await expect(page.getByLabel('Edited message')).toBeInViewport({ ratio: 1 });
  });
});
