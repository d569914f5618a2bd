// Gives each test its own server, outside services and live page.

import { test as base, expect, type Locator, type Page } from '@playwright/test';
import { Glassbox } from './glassbox';
import { Services } from './services';

export { expect };

interface Fixtures {
  /** The `[model]` table. `SERVICES` in it, and in `settings`, stands for the stand-ins' address. */
  model: string;
  /** More of the settings file. */
  settings: string;
  services: Services;
  glassbox: Glassbox;
}

export const test = base.extend<Fixtures>({
  model: ['[model]\nprovider = "openai-compatible"\nbase_url = "SERVICES/v1"\nname = "scripted"', { option: true }],
  settings: ['', { option: true }],
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  services: ({}, use) => Services.during(use),
  glassbox: async ({ services, model, settings }, use) => {
    const glassbox = new Glassbox();
    const weather = '[weather]\ngeocoding_url = "SERVICES/geocode"\nforecast_url = "SERVICES/forecast"';
    await glassbox.start([settings, model, weather].join('\n').replaceAll('SERVICES', services.url));
    await use(glassbox);
    await glassbox.remove();
  },
  baseURL: ({ glassbox }, use) => use(glassbox.url),
  context: async ({ context }, use) => {
    const faults: string[] = [];
    context.on('weberror', (error) => faults.push(error.error().message));
    context.on('console', (message) => {
      if (/panicked|Content Security Policy|hydration/i.test(message.text())) faults.push(message.text());
    });
    await use(context);
    expect(faults).toEqual([]);
  },
});

/** The settings of a tool that posts its one argument to the stand-ins, at its own name. */
export function postTool(name: string, description: string, argument: string, type = 'string'): string {
  return `[[http_tools]]
name = "${name}"
description = "${description}"
method = "POST"
url = "SERVICES/${name}"
parameters = { type = "object", properties = { ${argument} = { type = "${type}" } } }`;
}

/** Goes to an address, or reloads, and waits until the page is live. */
export async function open(page: Page, path?: string): Promise<void> {
  await (path ? page.goto(path) : page.reload());
  await page.waitForSelector('html[data-hydrated]');
}

export function composer(page: Page): Locator {
  return page.locator('textarea[name=message]');
}

export function markdown(page: Page): Locator {
  return page.locator('.gb-answer .gb-markdown');
}

/** Until the renderer has come, an answer is one run of plain text, which this doesn't match. */
export function paragraph(page: Page, hasText: string): Locator {
  return page.locator('.gb-markdown p', { hasText });
}

export async function send(page: Page, message: string): Promise<void> {
  await composer(page).fill(message);
  await composer(page).press('Enter');
}

export function button(scope: Page | Locator, name: string): Locator {
  return scope.getByRole('button', { name, exact: true });
}

/** Waits until no run is live. */
export async function idle(page: Page): Promise<void> {
  await expect(page.locator('.gb-indicator')).toHaveText('');
}
