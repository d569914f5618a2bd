import { button, expect, idle, markdown, open, send, test } from '../support/fixtures';

const numbered = (count: number, line: (n: number) => string): string =>
  Array.from({ length: count }, (_, n) => `${line(n)}\n`).join('');

test('half-written syntax shows as it will end, and a selection survives', async ({ page, services }) => {
  await open(page, '/');
  await send(page, 'Write');
  const reply = (await services.model()).say('Keep 😀 this and **bo');
  await expect(markdown(page).locator('strong')).toHaveText('bo');
  reply.say('ld** then chosen words');
  await expect(markdown(page)).toHaveText('Keep 😀 this and bold then chosen words');
  await markdown(page).evaluate((root) => {
    const { firstChild, lastChild } = root.children[0];
    if (firstChild && lastChild) getSelection()?.setBaseAndExtent(firstChild, 8, lastChild, 12);
  });

  reply.say(' and [a link](https://example.com/a');
  await expect(markdown(page).locator('a:not([href])')).toHaveText('a link');
  reply.say(').\n\n| a | b |\n|-');
  await expect(markdown(page).getByRole('link')).toHaveAttribute('rel', 'noopener noreferrer');
  await expect(markdown(page)).not.toContainText('|');
  reply.say('-|--|\n| 1 | 2 |').end();
  await idle(page);
  await expect(markdown(page).getByRole('cell')).toHaveText(['1', '2']);
  expect(await page.evaluate(() => String(getSelection()))).toBe('this and bold then chosen');
});

test("a reload goes on from the server's nodes, and ends as the server renders it", async ({ page, services }) => {
  const text = [
    `See [the notes].\n\n${numbered(40, (n) => `${n + 1}. Item **${n}**`)}`,
    `| n | name |\n|--:|---|\n${numbered(40, (n) => `| ${n} | \`row\` |`)}`,
    `\`\`\`\n${numbered(40, (n) => `  call(${n} < 2);`)}\`\`\`\n\n[the notes]: /notes\n\nThe end.`,
  ].join('\n');
  await page.addInitScript(() => {
    let removed = 0;
    new MutationObserver((changes) => {
      const inside = changes.filter(({ target }) => target instanceof Element && target.closest('.gb-markdown'));
      removed += inside.flatMap((change) => [...change.removedNodes]).length;
      document.documentElement.dataset.removed = String(removed);
    }).observe(document, { childList: true, subtree: true });
  });
  await open(page, '/');
  await send(page, 'Write');
  const cut = text.indexOf('**20') + 4;
  const reply = (await services.model()).say(text.slice(0, cut));
  await expect(markdown(page).locator('strong').last()).toHaveText('20');
  await open(page);

  for (const piece of text.slice(cut).match(/.{1,50}/gs) ?? []) {
    reply.say(piece);
    await page.evaluate(() => new Promise(requestAnimationFrame));
  }
  reply.end();
  await idle(page);
  await expect(markdown(page).getByRole('link')).toHaveText('the notes');
  await expect(page.locator('html')).toHaveAttribute('data-removed', '0');
  await expect(markdown(page).getByRole('list').getByRole('listitem')).toHaveCount(40);
  await expect(markdown(page).getByRole('table').getByRole('row')).toHaveCount(41);
  const edges = await markdown(page)
    .locator('tr > :last-child')
    .evaluateAll((cells) => cells.map((cell) => cell.getBoundingClientRect().left));
  expect(new Set(edges).size).toBe(1);

  const streamed = await markdown(page).innerHTML();
  await open(page);
  expect(await markdown(page).innerHTML()).toBe(streamed);
});

test('an outside image loads only on a click', async ({ page, services }) => {
  await open(page, '/');
  await send(page, 'Show it');
  (await services.model()).say(`![A chart](${services.url}/chart.png?secret)`).end();
  const load = markdown(page).getByRole('button', { name: `Load image from ${new URL(services.url).host}` });
  await expect(load).toContainText('A chart');
  await idle(page);
  await open(page);
  expect(services.unanswered).toEqual([]);

  await load.click();
  (await services.next('/chart.png')).json({}, 404);
  await expect(markdown(page).getByRole('img', { name: 'A chart' })).toBeAttached();
  await expect(load).toBeHidden();
});

test('Copy takes the whole of a code block', async ({ page, context, services }) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  const code = numbered(40, (n) => (n % 5 ? `\tline <${n}>` : '')).trimEnd();
  await open(page, '/');
  await send(page, 'Write code');
  (await services.model()).say(`\`\`\`python\n${code}\n\`\`\``).end();
  await expect(markdown(page).locator('.gb-code-head span')).toHaveText('python');
  await idle(page);
  await button(markdown(page), 'Copy').click();
  await expect(button(markdown(page), 'Copied')).toBeVisible();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(code);
});
