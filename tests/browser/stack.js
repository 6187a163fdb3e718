// A local stack and a browser, for the length of one test file.

import assert from 'node:assert/strict';
import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { chromium } from 'playwright-core';

export const inWorkspace = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const binary = join(process.env.CARGO_TARGET_DIR ?? inWorkspace('target'), 'debug/flashsale');

const PATIENCE_MS = 60_000;

export async function until(what, look) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(100)) {
    const seen = await look();
    if (seen) return seen;
  }
  assert.fail(`waited in vain for ${what}`);
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

export async function startStack(settings = {}, command = [binary, 'dev', '--port', '0', '--no-demo']) {
  const cwd = mkdtempSync(join(tmpdir(), 'flashsale-'));
  const env = { PATH: process.env.PATH, AWS_EC2_METADATA_DISABLED: 'true', ...settings };
  const dev = spawn(command[0], command.slice(1), { cwd, env, stdio: ['ignore', 'pipe', 'inherit'] });
  await Promise.race([once(dev.stdout, 'data'), once(dev, 'exit')]);
  const { outputs, environment } = JSON.parse(readFileSync(join(cwd, '.flashsale/stack.json')));
  const run = async (...words) => (await promisify(execFile)(binary, words, { cwd, env })).stdout;
  let sales = 0;
  return {
    url: outputs.Url,
    environment,
    run,
    async stop() {
      dev.kill();
      await once(dev, 'exit');
      rmSync(cwd, { recursive: true });
    },
    /** Applies a new sale of one item, `a`. `top` and `bottom` are further lines of its file. */
    async sale({ opensIn = -1, stock = 5, title = 'A sale', name = 'A', top = '', bottom = '' } = {}) {
      const id = `sale-${++sales}`;
      const after = (seconds) => new Date(Date.now() + seconds * 1000).toISOString();
      writeFileSync(join(cwd, `${id}.toml`), `
        id = "${id}"
        title = ${JSON.stringify(title)}
        starts_at = ${after(opensIn)}
        ends_at = ${after(opensIn + 3600)}
        currency = "CNY"
        max_per_buyer = 2
        ${top}
        [[items]]
        id = "a"
        name = ${JSON.stringify(name)}
        price = 1499
        stock = ${stock}
        ${bottom}`);
      await run('sale', 'apply', `${id}.toml`);
      const units = async () => JSON.parse(await run('audit', id, '--json')).items[0];
      return { id, page: `${outputs.Url}/s/${id}`, api: `${outputs.Url}/api/sales/${id}`, units };
    },
  };
}

export function startBrowser() {
  const executablePath = process.env.CHROMIUM ?? execFileSync('which', ['chromium']).toString().trim();
  return chromium.launch({ executablePath, args: ['--disable-quic'] });
}

/** A buyer's own browser, which reaches nothing but loopback and fails on any error of the page's. */
export async function newPage(t, browser, options = {}) {
  const context = await browser.newContext({ locale: 'en-GB', viewport: { width: 390, height: 844 }, ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  await context.route((url) => url.hostname !== '127.0.0.1', (route) => route.abort());
  const errors = [];
  context.on('weberror', (error) => errors.push(error.error().message));
  context.on('console', (line) => line.text().includes('Content Security Policy') && errors.push(line.text()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  return context.newPage();
}

export const shows = (page, view) => page.waitForSelector(`#panel[data-view=${view}]`);

export async function logIn(page, phone = '+86 138 0013 8000') {
  await page.getByRole('button', { name: 'Log in' }).click();
  await page.fill('#phone', phone);
  await page.getByRole('button', { name: 'Log in' }).click();
}

/** The page's requests whose URL matches, from now on. */
export function requests(page, pattern) {
  const seen = [];
  page.context().on('request', (request) => pattern.test(request.url()) && seen.push(request));
  return seen;
}
