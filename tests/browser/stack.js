// A local stack, for the length of one test file.

import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { Webhook } from 'standardwebhooks';

export const inWorkspace = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const binary = join(process.env.CARGO_TARGET_DIR ?? inWorkspace('target'), 'debug/flashsale');

export const PATIENCE_MS = 60_000;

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
  const dev = spawn(command[0], command.slice(1), { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
  let log = '';
  dev.stderr.on('data', (text) => (log += text)).pipe(process.stderr);
  await Promise.race([once(dev.stdout, 'data'), once(dev, 'exit')]);
  const { outputs, environment } = JSON.parse(readFileSync(join(cwd, '.flashsale/stack.json')));
  const run = async (...words) => (await promisify(execFile)(binary, words, { cwd, env })).stdout;
  const token = async (phone) => (await fetch(`${outputs.Url}/shop/token?phone=${encodeURIComponent(phone)}`)).text();
  let sales = 0;
  return {
    url: outputs.Url,
    folder: cwd,
    environment,
    run,
    token,
    log: () => log,
    /** Reports a payment or a refund, as the shop would. */
    async callback(type, data) {
      const [body, id, now] = [JSON.stringify({ type, data }), 'message', new Date()];
      const signature = new Webhook(environment.FLASHSALE_PAYMENT_SECRET).sign(id, now, body);
      const headers = { 'webhook-id': id, 'webhook-timestamp': Math.floor(now / 1000), 'webhook-signature': signature };
      assert.equal((await fetch(`${outputs.Url}/api/payments`, { method: 'POST', headers, body })).status, 200);
    },
    async stop() {
      dev.kill();
      await once(dev, 'exit');
      rmSync(cwd, { recursive: true });
    },
    /** Applies a new sale, as `saleFile` describes it. */
    async sale(options = {}) {
      const id = `sale-${++sales}`;
      const api = `${outputs.Url}/api/sales/${id}`;
      const status = async () => (await fetch(api)).json();
      let terms = { id, ...options };
      const edit = async (changes) => {
        terms = { ...terms, ...changes };
        writeFileSync(join(cwd, `${id}.toml`), saleFile(terms));
        await run('sale', 'apply', `${id}.toml`);
      };
      await edit({ startsAt: Date.now() + 1000 * (options.opensIn ?? -1) });
      return {
        id,
        api,
        page: `${outputs.Url}/s/${id}`,
        status,
        edit,
        /** Moves the start to now, so that no test has to get its entries in against the clock. */
        async open() {
          await edit({ startsAt: Date.now() });
          await until('the opening', async () => (await status()).line.drawn !== null);
        },
        enter: async (phone, wish) => (await send('POST', `${api}/entry`, await token(phone), wish)).json(),
        units: async () => JSON.parse(await run('audit', id, '--json')).items[0],
      };
    },
  };
}

/** A sale of one item, `a`. `top` and `bottom` are further lines of its file. */
function saleFile({ id, startsAt, admission = 'draw', stock = 5, price = 1499, most = 2, currency = 'CNY', title = 'A sale', name = 'A', top = '', bottom = '' }) {
  return `
    id = "${id}"
    title = ${JSON.stringify(title)}
    starts_at = ${new Date(startsAt).toISOString()}
    ends_at = ${new Date(startsAt + 3600_000).toISOString()}
    admission = "${admission}"
    currency = "${currency}"
    max_per_buyer = ${most}
    ${top}
    [[items]]
    id = "a"
    name = ${JSON.stringify(name)}
    price = ${price}
    stock = ${stock}
    ${bottom}`;
}

export const SECOND_ITEM = '[[items]]\nid = "b"\nname = "Large"\nprice = 2000\nstock = 5';

/** A different valid phone for each number. The browser's buyer is number 0. */
export const phone = (number = 0) => `+86138001${38000 + number}`;

export const send = (method, url, bearer, body) =>
  fetch(url, { method, headers: { authorization: `Bearer ${bearer}` }, body: JSON.stringify(body) });
