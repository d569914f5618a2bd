import { button, composer, expect, idle, open, paragraph, postTool, send, test } from '../support/fixtures';

test('Enter that ends an IME composition does not send', async ({ page, services }) => {
  await open(page, '/');
  await composer(page).fill('北京');
  await composer(page).dispatchEvent('keydown', { key: 'Enter', isComposing: true });
  await composer(page).dispatchEvent('keydown', { key: 'Enter', keyCode: 229 });
  await composer(page).press('Shift+Enter');
  await composer(page).pressSequentially('天气');
  await composer(page).press('Enter');
  expect((await services.model()).last).toBe('北京\n天气');
});

test('follows the stream until the person scrolls up', async ({ page, services }) => {
  await open(page, '/');
  await send(page, 'Write a lot');
  const reply = await services.model();
  const write = (mark: string) => reply.say(`${'A paragraph.\n\n'.repeat(60)}${mark}\n\n`);
  write('First mark');
  await expect(paragraph(page, 'First mark')).toBeInViewport();

  await page.mouse.move(700, 300);
  await page.mouse.wheel(0, -600);
  await expect(button(page, 'Jump to the latest')).toBeVisible();
  write('Second mark');
  await expect(page.getByText('Second mark')).toBeAttached();
  await expect(page.getByText('Second mark')).not.toBeInViewport();

  await button(page, 'Jump to the latest').click();
  write('Third mark');
  await expect(page.getByText('Third mark')).toBeInViewport();
});

test('while an answer pauses, the page keeps to its end and shows its start when asked', async ({ page, services }) => {
  await open(page, '/');
  await send(page, 'Write a lot');
  (await services.model()).say(`The start\n\n${'A paragraph.\n\n'.repeat(100)}The end`);
  await expect(paragraph(page, 'The end')).toBeInViewport();
  // With no script, nothing would undo the clipping.
  expect(await (await page.request.get(page.url())).text()).not.toContain('data-pursuing');
  await paragraph(page, 'The start').evaluate((start) => start.style.setProperty('height', '2000px'));
  await expect(page.getByText('The end')).toBeInViewport();
  await page.locator('.gb-scroll').evaluate((viewport) => viewport.scrollTo(0, 0));
  await expect(page.getByText('The start')).toBeInViewport();
});

test('follows the stream when something shrinks just ahead of the next piece', async ({ page, services }) => {
  await open(page, '/');
  await send(page, 'Write a lot');
  const reply = await services.model();
  reply.say(`The start\n\n${'A paragraph.\n\n'.repeat(60)}`);
  await paragraph(page, 'The start').evaluate((start) => {
    // As when each piece comes ahead of the scroll's event, and ahead of the observer.
    addEventListener('scroll', (event) => event.stopPropagation(), true);
    const text = start.closest('.gb-markdown') as Element;
    const shrinking = new MutationObserver(() => {
      shrinking.disconnect();
      start.remove();
    });
    shrinking.observe(text, { childList: true, subtree: true, characterData: true });
  });
  for (const mark of ['First mark', 'Second mark']) {
    reply.say(`${'A paragraph.\n\n'.repeat(30)}${mark}\n\n`);
    await expect(page.getByText(mark)).toBeInViewport();
  }
});

test('opens a long conversation at its end, and loads earlier turns in place', async ({ page, request, services }) => {
  for (let turn = 1; turn <= 23; turn++) {
    const sent = request.post('/chat/stream', { data: { sessionId: 'long', message: `Question ${turn}.` } });
    (await services.model()).say(`Answer ${turn}.`).end();
    await sent;
  }
  await open(page, '/c/long');
  await expect(page.getByText('Answer 23.')).toBeInViewport();
  await expect(page.locator('.gb-turn')).toHaveCount(10);
  await page.locator('.gb-scroll').evaluate((viewport) => viewport.scrollTo(0, 0));
  await expect(page.locator('.gb-turn')).toHaveCount(20);
  await expect(page.getByText('Answer 14.')).toBeInViewport();
  await page.locator('.gb-scroll').evaluate((viewport) => viewport.scrollTo(0, 0));
  await expect(page.locator('.gb-said')).toHaveText(Array.from({ length: 23 }, (_, i) => `Question ${i + 1}.`));
});

test('moves between conversations while one goes on', async ({ page, services }) => {
  await open(page, '/');
  await send(page, 'The slow one');
  const slow = (await services.model()).say('Still ');
  await expect(page.locator('.gb-answer')).toHaveText('Still');
  await page.getByRole('link', { name: 'New conversation' }).click();
  await expect(page.locator('.gb-welcome')).toBeVisible();
  await send(page, 'The quick one');
  (await services.model()).say('Quick.').end();
  await expect(page.locator('.gb-answer')).toHaveText('Quick.');
  await expect(page.locator('.gb-listings a')).toHaveText(['The quick one', 'The slow one']);

  slow.say('here.').end();
  await page.goBack();
  await expect(page.locator('.gb-answer')).toHaveText('Still here.');
  await expect(page).toHaveTitle('The slow one · Glassbox');
  await idle(page);
});

test('text from people, models and tools stays text', async ({ page, services }) => {
  const markup = '</script></textarea><img src=x onerror=alert(1)><!--';
  await open(page, '/');
  await send(page, markup);
  (await services.model()).call(markup, { [markup]: markup }).end();
  (await services.model()).say(markup).end();
  await expect(page.locator('.gb-answer')).toHaveText(markup);
  await open(page);
  await expect(page.locator('.gb-said')).toHaveText(markup);
  await expect(page.locator('.gb-call')).toContainText(markup);
  await expect(page.locator('img')).toHaveCount(0);
});

test('an address that leads nowhere says so, and leads back', async ({ page }) => {
  expect((await page.goto('/nowhere'))?.status()).toBe(404);
  await expect(page.getByRole('alert')).toHaveText('There is nothing at this address.');
  await page.getByRole('link', { name: 'New conversation' }).click();
  await expect(composer(page)).toBeVisible();
});

test.describe('without JavaScript', () => {
  test.use({
    javaScriptEnabled: false,
    settings: postTool('publish', 'Publishes a text.', 'text'),
  });

  test('a message can be sent and its answer read', async ({ page, services }) => {
    await page.goto('/');
    await composer(page).fill('Hello');
    const sent = button(page, 'Send').click();
    (await services.model()).say('Hi **there**.').end();
    await sent;
    await expect(async () => {
      await page.reload();
      await expect(page.locator('.gb-answer strong')).toHaveText('there', { timeout: 200 });
    }).toPass();
  });

  test('a call is approved or denied, and a failed run is retried', async ({ page, services }) => {
    await page.goto('/');
    await composer(page).fill('Send both');
    const sent = button(page, 'Send').click();
    (await services.model()).call('publish', { text: 'yes' }).call('publish', { text: 'no' }).end();
    await sent;
    const press = async (name: string, count: number) => {
      await expect(button(page, name)).toHaveCount(count);
      await button(page, name).last().click();
    };
    await press('Deny', 2);
    const approved = press('Approve', 1);
    const published = await services.next('/publish');
    expect(published.body).toEqual({ text: 'yes' });
    published.json({});
    (await services.model()).json({ error: { message: 'No' } }, 401);
    await approved;
    const retried = press('Retry', 1);
    (await services.model()).say('One was sent.').end();
    await retried;
    await expect(page.locator('.gb-answer')).toHaveText('One was sent.');
  });
});
