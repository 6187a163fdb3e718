// A shop's whole part in a sale: vouch for a buyer, read their order, and report its payment.
// Put your own session in place of `buyerOf`, and your own payment in place of `charge`.

import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { exportJWK, generateKeyPair, jwtVerify, SignJWT } from 'jose';
import { Webhook } from 'standardwebhooks';

const env = /** @type {Record<string, string>} */ (process.env);
const stack = new URL(env.FLASHSALE_URL);
// A real shop keeps its key. To change it, publish the new one first, under a new id.
const { privateKey, publicKey } = await generateKeyPair('ES256');
const kid = randomUUID();

/** @param {URL} url */
const buyerOf = (url) => ({ id: 'customer-1', verifiedPhone: url.searchParams.get('phone') });
const charge = async () => `pay_${randomUUID()}`;

/** @param {URL} url */
async function logIn(url) {
  const back = new URL(url.searchParams.get('return_to') ?? '');
  if (back.origin !== stack.origin) throw new Error('a token goes only to the sale');
  const { id, verifiedPhone } = buyerOf(url);
  const token = await new SignJWT({ phone_number: verifiedPhone, phone_number_verified: true })
    .setProtectedHeader({ alg: 'ES256', kid })
    .setSubject(id)
    .setIssuer(env.FLASHSALE_JWT_ISSUER)
    .setAudience(env.FLASHSALE_JWT_AUDIENCE)
    .setExpirationTime('10m')
    .sign(privateKey);
  back.hash = `token=${token}`;
  return back.href;
}

/** @param {URL} url */
async function checkOut(url) {
  const secret = new TextEncoder().encode(env.FLASHSALE_CHECKOUT_SECRET);
  const token = url.searchParams.get('order') ?? '';
  // This also refuses an order whose time to pay is over.
  const { payload: order } = await jwtVerify(token, secret, { algorithms: ['HS256'] });
  if (order.sub !== buyerOf(url).id) throw new Error('the order belongs to somebody else');
  const { order_id, amount, currency } = order;
  await report({ order_id, payment_id: await charge(), amount, currency });
  return String(order.return_to);
}

/**
 * Run this from a durable job, so that a restart cannot drop a payment.
 * @param {object} data
 */
async function report(data) {
  const [id, body] = [randomUUID(), JSON.stringify({ type: 'payment.succeeded', data })];
  for (;; await sleep(1000)) {
    const now = new Date();
    const headers = {
      'content-type': 'application/json',
      'webhook-id': id,
      'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
      'webhook-signature': new Webhook(env.FLASHSALE_PAYMENT_SECRET).sign(id, now, body),
    };
    const request = fetch(new URL('/api/payments', stack), { method: 'POST', headers, body });
    const status = (await request.catch(() => null))?.status;
    if (status === 200) return;
    if (status === 400 || status === 404) throw new Error('not recorded: refund this payment');
  }
}

createServer(async (request, response) => {
  const url = new URL(request.url ?? '', 'http://shop');
  try {
    if (url.pathname === '/jwks.json') {
      response.end(JSON.stringify({ keys: [{ ...(await exportJWK(publicKey)), kid }] }));
    } else {
      const location = await (url.pathname === '/login' ? logIn(url) : checkOut(url));
      response.writeHead(303, { location }).end();
    }
  } catch (error) {
    response.writeHead(400, { 'content-type': 'text/plain' }).end(String(error));
  }
}).listen(Number(env.PORT), '127.0.0.1');
