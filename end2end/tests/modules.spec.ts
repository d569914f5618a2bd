import { button, composer, expect, idle, open, send, test } from '../support/fixtures';

test('fetches each module when it is first needed, and with the page if that shows it', async ({ page, services }) => {
  const fetched: string[] = [];
  page.on('request', (request) => fetched.push(...(/split_(\w+)\.wasm/.exec(request.url())?.slice(1) ?? [])));
  await open(page, '/');
  expect(fetched).toEqual([]);

  await send(page, 'What is the weather in Paris?');
  (await services.model()).call('get_weather', { city: 'Paris' }).end();
  await services.locate();
  await services.forecast();
  (await services.model()).say('It is **mild**.').end();
  await expect(page.locator('.gb-answer strong')).toHaveText('mild');
  await expect(page.locator('.gb-weather')).toBeVisible();
  await idle(page);
  expect(fetched.splice(0)).toEqual(['markdown', 'calls']);

  await open(page);
  expect(fetched).toEqual(['calls']);
  await page.locator('.gb-call summary').press('Enter');
  await expect(page.locator('.gb-call-body')).toContainText('Paris');
});

test('says when a module does not come, loses nothing, and shows it once it has', async ({ page, services }) => {
  await page.route('**/split_*.wasm', (route) => route.fulfill({ status: 404 }));
  await open(page, '/');
  await send(page, 'Go on');
  const components = [{ type: 'action_buttons', buttons: [{ id: 'yes', label: 'Yes' }] }];
  (await services.model()).say('**Shall** I?').call('show_ui', { components }).end();
  await expect(page.locator('.gb-answer').first()).toHaveText('**Shall** I?');
  await expect(page.getByRole('alert').filter({ hasText: "didn't load" }).first()).toBeVisible();
  await composer(page).fill('A draft');

  await page.unrouteAll();
  await expect(page.locator('.gb-answer strong')).toHaveText('Shall');
  await expect(button(page, 'Yes')).toBeEnabled();
  await expect(composer(page)).toHaveValue('A draft');
});
