import { audit } from '../support/audit';
import { button, composer, expect, idle, open, send, test } from '../support/fixtures';

const components = [
  { type: 'selection', title: 'Size', options: ['Small', 'Large'] },
  { type: 'form', title: 'Booking', fields: [{ name: 'guests', label: 'Guests', type: 'number', required: true }] },
  { type: 'confirmation', title: 'Go ahead?', summary: [{ label: 'Cost', value: '12' }], warning: 'No refunds' },
  { type: 'table', columns: ['Part', 'Count'], rows: [['bolt', 7]], selectable: true },
  { type: 'chart', kind: 'bar', title: 'Stock', labels: ['a', 'b'], series: [{ name: 'Units', values: [1, 2] }] },
];

for (const [colorScheme, width] of [
  ['light', 1280],
  ['dark', 390],
] as const) {
  test.describe(`${colorScheme} at ${width} px`, () => {
    test.use({ colorScheme, viewport: { width, height: 800 } });

    test('axe finds nothing in any state', async ({ page, services }) => {
      test.slow();
      await open(page, '/');
      await composer(page).fill('/');
      await expect(page.getByRole('option', { name: /get_weather/ })).toBeVisible();
      await audit(page, 'the welcome and the list of tools');

      await send(page, 'Hello');
      const step = (await services.model())
        .think('Hmm.')
        .say('A [link](https://example.com).\n\n```js\nlet a = 1;\n```');
      step.call('get_weather', { city: 'Paris' }).call('get_location', {}).call('missing', {}).end();
      await services.locate();
      await button(page, 'Edit').click();
      await audit(page, 'calls that run, wait and failed');
      await services.forecast();
      await idle(page);

      await send(page, 'Show me');
      (await services.model()).call('show_ui', { message: 'Here.', components }).end();
      await button(page, 'Submit').click();
      await audit(page, 'open components, one with a fault');
      await button(page, 'Small').click();
      (await services.model()).json({ error: { message: 'Incorrect API key' } }, 401);
      await expect(button(page, 'Retry')).toBeVisible();
      await audit(page, 'an answered component and a failed run');

      await page.keyboard.press('Control+k');
      await audit(page, 'the palette');
      await page.keyboard.press('Escape');
      if (width < 800) await button(page, 'Conversations').click();
      await button(page, 'Options').click();
      await audit(page, 'the options');
      await open(page);
      await page
        .locator('.gb-composer [type=file]')
        .setInputFiles({ name: 'a.txt', mimeType: '', buffer: Buffer.from('a') });
      await expect(button(page, 'Remove a.txt')).toBeVisible();
      await audit(page, 'an attachment');
      await page.getByRole('link', { name: 'Inspect' }).first().click();
      await page.locator('tbody tr').first().click();
      for (const view of ['Waterfall', 'Events', 'Replay']) {
        await page.getByText(view, { exact: true }).click();
        await audit(page, `the inspector's ${view}`);
      }
      await open(page, '/tools');
      await audit(page, 'the Tools page');
      await open(page, '/models');
      await button(page, 'Add a model').click();
      await audit(page, 'the Models page');
    });
  });
}

test('a screen reader hears a finished answer, and not its tokens', async ({ page, services }) => {
  await open(page, '/');
  await send(page, 'Hello');
  const answer = (await services.model()).say('It is **fine**');
  await expect(page.locator('.gb-answer')).toHaveText('It is fine');
  await expect(page.locator('[aria-live], [role=status], [role=alert]').filter({ hasText: 'fine' })).toHaveCount(0);
  answer.end();
  await expect(page.locator('.gb-announcer[aria-live]')).toHaveText('The answer is complete: It is fine');
  await expect(composer(page)).toBeFocused();
});

test.describe('in a Chinese browser', () => {
  test.use({ locale: 'zh-CN' });

  test("the page and the server's messages are Chinese, until the switch says English", async ({ page, services }) => {
    await open(page, '/');
    await expect(page.getByRole('heading', { name: '今天做点什么？' })).toBeVisible();
    await send(page, '我在哪里？');
    (await services.model()).call('get_location', {}).end();
    await button(page, '拒绝').click();
    await page.getByLabel('原因').press('Enter');
    (await services.model()).say('好的。\n\n```\n1\n```\n\n![图](/1)').end();
    await idle(page);
    await open(page);
    await expect(page.locator('.gb-call')).toContainText(/你的位置.*已取消.*已拒绝，未运行。/);
    const shown = await page.locator('.gb-app').innerText();
    expect(new Set(shown.match(/[a-z_]{3,}/gi))).toEqual(new Set(['Glassbox', 'get_location', 'scripted', 'token']));

    await expect(button(page, '复制')).toBeVisible();

    await page.getByRole('link', { name: '检查' }).click();
    await expect(page.locator('.gb-details')).toContainText('用户发送了消息。');
    await page.goBack();

    await page.keyboard.press('Control+k');
    await page.getByRole('option', { name: 'English' }).click();
    await expect(page.locator('html')).toHaveAttribute('lang', 'en');
    await expect(page.locator('.gb-call')).toContainText('Denied, so not run.');
  });
});
