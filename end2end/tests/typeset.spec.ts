import { expect, idle, markdown, open, send, test } from '../support/fixtures';

test('formulas become MathML as they finish, and are in the page without JavaScript', async ({
  page,
  browser,
  services,
}) => {
  await open(page, '/');
  await send(page, 'Solve');
  const reply = (await services.model()).say('It costs $5 or $10 in `$HOME`. Let $x^2$ and \\(y_1\\) be');
  await expect(markdown(page).locator('math')).toHaveCount(2);
  reply.say(' such that\n\n$$\n\\begin{aligned} x &= \\frac{-b \\pm \\sqrt{b^2-4ac}}{2a} \\\\');
  await expect(markdown(page).locator('.gb-tex')).toContainText('\\frac');
  await open(page);
  reply.say(' y + 1 &= \\boxed{42} \\end{aligned}\n$$\n\nand \\[\\sum_{i=1}^n i\\] but $\\frac{a$ is broken.').end();
  await idle(page);
  await expect(markdown(page).locator('math[display=block]')).toHaveCount(2);
  await expect(markdown(page).locator('code')).toHaveText(['$HOME', '\\frac{a']);
  await expect(markdown(page)).toContainText('It costs $5 or $10 in $HOME.');

  const plain = await (await browser.newContext({ javaScriptEnabled: false })).newPage();
  await plain.goto(page.url());
  expect(await markdown(plain).innerHTML()).toBe(await markdown(page).innerHTML());
  await plain.context().close();
});

test('code is coloured once its block has ended, while the answer goes on', async ({ page, services }) => {
  const asked: string[] = [];
  page.on('request', (request) => request.url().endsWith('/typeset') && asked.push(request.postData() ?? ''));
  await open(page, '/');
  await send(page, 'Write code');
  const reply = (await services.model()).say('```rust\nlet a = "<b>";\n');
  await expect(markdown(page).locator('pre')).toHaveText('let a = "<b>";');
  reply.say('```\n\n```python\nimport os');
  await expect(markdown(page).locator('.gb-keyword')).toHaveText(['let']);
  expect(asked.join()).not.toContain('import');

  reply.say('\n```\n\nSee [a].\n\n[a]: /there\n').end();
  await expect(markdown(page).locator('.gb-keyword')).toHaveText(['let', 'import']);
  await expect(markdown(page).locator('pre')).toHaveText(['let a = "<b>";', 'import os']);
  await open(page);
  await expect(markdown(page).locator('.gb-string')).toHaveText('"<b>"');
});

test('only the lines in view are coloured', async ({ page, services }) => {
  await open(page, '/');
  await send(page, 'Write code');
  (await services.model()).say(`\`\`\`go\n${'var a = 1\n'.repeat(320)}\`\`\``).end();
  const groups = markdown(page).locator('pre .gb-group');
  await expect(groups.last().locator('.gb-constant')).toHaveCount(16);
  await expect(groups.nth(8).locator('span')).toHaveCount(0);
  await groups.nth(8).scrollIntoViewIfNeeded();
  await expect(groups.nth(8).locator('.gb-constant')).toHaveCount(16);
});

test('a wide formula scrolls by keyboard', async ({ page, services }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await open(page, '/');
  await send(page, 'Sum');
  (await services.model()).say(`$$${'a + '.repeat(40)}z$$`).end();
  const formula = markdown(page).locator('.gb-display:has(math)');
  await page.getByRole('button', { name: 'Edit message' }).focus();
  await expect(formula).toHaveAttribute('tabindex', '0');
  await page.keyboard.press('Tab');
  await page.keyboard.press('ArrowRight');
  await expect.poll(() => formula.evaluate((it) => it.scrollLeft)).toBeGreaterThan(0);
});

test('code that an answer has scrolled past is coloured when the person goes back to it', async ({
  page,
  services,
}) => {
  await open(page, '/');
  await send(page, 'Write code');
  (await services.model()).say(
    `\`\`\`go\nvar a = 1\n\`\`\`\n\n${'A line.\n\n'.repeat(60)}\`\`\`js\nlet b\n\`\`\`\n\nAnd`,
  );
  await expect(markdown(page).locator('pre').last().locator('.gb-keyword')).toHaveText('let');
  await expect(markdown(page).locator('.gb-constant')).toHaveCount(0);
  await markdown(page).locator('pre').first().scrollIntoViewIfNeeded();
  await expect(markdown(page).locator('.gb-constant')).toHaveText('1');
});
