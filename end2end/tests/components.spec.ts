import type { Page } from '@playwright/test';
import { button, composer, expect, idle, open, send, test } from '../support/fixtures';
import type { Services } from '../support/services';

const booking = {
  type: 'form',
  title: 'Booking',
  fields: [
    { name: 'name', label: 'Name', type: 'text', required: true },
    { name: 'guests', label: 'Guests', type: 'number', required: true, max: 8 },
  ],
};

async function show(page: Page, services: Services, ...components: object[]): Promise<void> {
  await send(page, 'Book a table');
  (await services.model()).call('show_ui', { message: 'Tell me more.', components }).end();
}

test('a form by the model appears whole, keeps its draft, and its values reach the model', async ({
  page,
  services,
}) => {
  await open(page, '/c/booking');
  await send(page, 'Book a table');
  const text = JSON.stringify({ message: 'Tell me more.', components: [booking] });
  const step = (await services.model()).call('show_ui', text.slice(0, 80));
  await expect(page.locator('.gb-ui-skeleton')).toBeVisible();
  step.moreArguments(text.slice(80)).end();
  await expect(page.locator('.gb-ui-skeleton')).toHaveCount(0);

  await page.getByLabel('Name').fill('Window party');
  await page.getByLabel('Guests').fill('9');
  await open(page);
  await expect(page.getByLabel('Name')).toHaveValue('Window party');
  await page.getByLabel('Guests').press('Enter');
  await expect(page.getByLabel('Guests')).toHaveAttribute('aria-invalid', 'true');
  await page.getByLabel('Guests').fill('4');
  await page.getByLabel('Guests').press('Enter');

  const answer = await services.model();
  expect(JSON.parse(answer.last).action.payload.formData).toEqual({ name: 'Window party', guests: 4 });
  answer.say('Booked.').end();
  await idle(page);
  await open(page);
  await expect(page.locator('.gb-ui')).toHaveAttribute('data-state', 'answered');
  await expect(page.locator('.gb-acted')).toHaveText('Submitted Booking');
});

test('an unknown component is named, and its neighbours work', async ({ page, services }) => {
  await open(page, '/c/later');
  await show(page, services, { type: 'text', content: 'From a later version' }, booking);
  await expect(page.getByLabel('Name')).toBeVisible();
  await idle(page);

  // The page meets a server of a later version.
  await open(page, '/');
  await page.route('**/api/page/open', async (route) => {
    const body = await (await route.fetch()).text();
    await route.fulfill({ body: body.replaceAll('"type":"text","content"', '"type":"hologram","content"') });
  });
  await page.getByRole('link', { name: 'Book a table' }).click();
  await expect(page.locator('.gb-ui-unknown')).toContainText('hologram');
  await button(page, 'Cancel').click();
  expect((await services.model()).last).toContain('"cancel"');
});

test('a table of 10,000 rows names its source, and a filtered row can be chosen', async ({ page, services }) => {
  await open(page, '/');
  const rows = Array.from({ length: 10_000 }, (_, index) => [`part ${index}`, index % 97]);
  await show(page, services, { type: 'table', columns: ['Part', 'Count'], rows, selectable: true });
  await expect(page.getByText('Written by the model')).toBeVisible();
  await page.getByRole('searchbox').fill('part 9876');
  await page.locator('tbody').getByRole('button').click();
  expect(JSON.parse((await services.model()).last).row).toEqual({ Part: 'part 9876', Count: 79 });
});

test('the prompt and the built-in tools are small enough for a small model', async ({ page, services }) => {
  await open(page, '/');
  await send(page, 'Hello');
  const { messages, tools } = (await services.model()).body;
  expect(JSON.stringify(tools)).not.toMatch(/search_knowledge|generate_image|jira/);
  // The slow checks count real tokens. Here, 3.5 characters stand for one.
  expect(JSON.stringify([messages[0], tools]).length / 3.5).toBeLessThan(2000);
});

test.describe('with no model', () => {
  test.use({ model: '' });

  test('a keyword rule reaches the weather, and says that it is one', async ({ page, services }) => {
    await open(page, '/');
    await button(page, 'Weather in Paris').click();
    await services.locate();
    await services.forecast();
    await expect(page.locator('.gb-weather')).toBeVisible();
    await expect(page.locator('.gb-answer')).toContainText('no model is set');
  });

  test('a slash lists the tools, and runs one from its form', async ({ page, services }) => {
    await open(page, '/');
    await composer(page).fill('/');
    await expect(page.getByRole('option', { name: /get_local_time/ })).toBeVisible();
    await composer(page).pressSequentially('weath');
    await expect(page.getByRole('option')).toHaveCount(1);
    await composer(page).press('Enter');
    await page.getByLabel('City').fill('Paris');
    await button(page, 'Run').click();
    await services.locate();
    await services.forecast();
    await expect(page.locator('.gb-weather')).toContainText('18°C');
  });

  test('the end stays in view when an answered form shrinks', async ({ page, services }) => {
    await page.setViewportSize({ width: 1000, height: 500 });
    await open(page, '/');
    await send(page, '/get_weather Paris');
    await button(page, 'Run').click();
    await services.locate();
    await services.forecast();
    await expect(button(page, 'All tools')).toBeInViewport();
    await expect(button(page, 'Jump to the latest')).toBeHidden();
  });
});

test.describe('without JavaScript', () => {
  test.use({ javaScriptEnabled: false });

  test('a refused form comes back as it was typed, and a good one goes through', async ({ page, services }) => {
    await page.goto('/');
    await composer(page).fill('Book a table');
    const shown = services
      .model()
      .then((step) => step.call('show_ui', { message: 'More.', components: [booking] }).end());
    await Promise.all([button(page, 'Send').click(), shown]);
    await page.getByLabel('Name').fill('Window party');
    await page.getByLabel('Guests').fill('9');
    await button(page, 'Submit').click();
    await expect(page.getByLabel('Guests')).toHaveAttribute('aria-invalid', 'true');
    await expect(page.getByLabel('Name')).toHaveValue('Window party');

    await page.getByLabel('Guests').fill('4');
    await button(page, 'Submit').click();
    (await services.model()).say('Booked.').end();
    await expect(page.locator('.gb-answer').last()).toHaveText('Booked.');
  });
});
