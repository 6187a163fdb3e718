// The outside services on loopback: a certified OpenID Connect provider, and a stand-in for Stripe.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { decodeJwt, decodeProtectedHeader, exportJWK, generateKeyPair, SignJWT } from 'jose';
import Provider from 'oidc-provider';
import Stripe from 'stripe';

export const WEBHOOK_SECRET = 'whsec_forTheseTestsOnly0123456789';

/**
 * `mishaps` holds, by path, what the next requests meet in place of an answer: a status, or `hang`.
 */
async function serve(handle) {
  const mishaps = {};
  const server = createServer((request, response) => {
    const mishap = mishaps[request.url.split('?')[0]]?.shift();
    if (mishap === 'hang') return;
    if (mishap) return response.writeHead(mishap, { 'retry-after': '1' }).end('{}');
    handle(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = () => (server.closeAllConnections(), server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, mishaps, stop };
}

/**
 * Any login name is an account. As is the default, contacts are given only at the userinfo endpoint.
 * What is put in `furtherClaims` goes into each ID token.
 */
export async function startProvider(stackUrl, clientSecret) {
  let handle;
  const service = await serve((...exchange) => handle(...exchange));
  const client = { client_id: 'sale', client_secret: clientSecret, redirect_uris: [`${stackUrl}/api/login/callback`] };
  const furtherClaims = {};
  async function rotateKey() {
    const { privateKey } = await generateKeyPair('RS256', { extractable: true });
    const provider = new Provider(service.url, {
      clients: [{ ...client, token_endpoint_auth_method: clientSecret ? 'client_secret_basic' : 'none' }],
      jwks: { keys: [await exportJWK(privateKey)] },
      cookies: { keys: ['for these tests only'] },
      pkce: { required: () => true },
      claims: { email: ['email', 'email_verified'], phone: ['phone_number', 'phone_number_verified'], club: ['member'] },
      ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
      findAccount: (_, sub) => ({
        accountId: sub,
        claims: () => ({
          sub, email: `${sub}@example.com`, email_verified: true, phone_number: `+861380013800${sub.length}`,
          phone_number_verified: true, member: true,
        }),
      }),
    });
    provider.use(async (context, next) => {
      await next();
      const token = context.body?.id_token;
      if (!token) return;
      const amended = new SignJWT({ ...decodeJwt(token), ...furtherClaims }).setProtectedHeader(decodeProtectedHeader(token));
      context.body.id_token = await amended.sign(privateKey);
    });
    handle = provider.callback();
  }
  await rotateKey();
  return { ...service, furtherClaims, rotateKey };
}

/** Its events are signed by Stripe's own package. While `held` is a list, they gather there unsent. */
export async function startStripe(stackUrl) {
  const stripe = { sessions: [], refunds: [], held: null, deliver, refund };
  const answers = new Map();

  async function deliver(event) {
    const payload = JSON.stringify(event, null, 2);
    const headers = { 'stripe-signature': Stripe.webhooks.generateTestHeaderString({ payload, secret: WEBHOOK_SECRET }) };
    return (await fetch(`${stackUrl}/api/stripe`, { method: 'POST', headers, body: payload })).status;
  }

  function tell(type, object) {
    const event = { id: `evt_${crypto.randomUUID()}`, object: 'event', type, data: { object: structuredClone(object) } };
    return stripe.held ? stripe.held.push(event) : deliver(event);
  }

  function refund(payment_intent, metadata = {}) {
    const { amount_total: amount, currency } = stripe.sessions.find((session) => session.payment_intent === payment_intent);
    const made = { id: `re_${stripe.refunds.length}`, status: 'succeeded', payment_intent, amount, currency, metadata };
    stripe.refunds.push(made);
    tell('refund.created', made);
    return made;
  }

  function create(form) {
    const [id, item] = [`cs_${stripe.sessions.length}`, (name) => form[`line_items[0]${name}`]];
    stripe.sessions.push({
      id, form, url: `${service.url}/pay/${id}`, status: 'open', payment_status: 'unpaid', payment_intent: null,
      expires_at: Math.floor(Date.now() / 1000) + 86_400, metadata: { flashsale_order: form['metadata[flashsale_order]'] },
      amount_total: item('[quantity]') * item('[price_data][unit_amount]'), currency: item('[price_data][currency]'),
    });
    return stripe.sessions.at(-1);
  }

  async function pay(session, response) {
    const address = { line1: 'Beispielstraße 1', line2: null, city: 'Köln', state: null, postal_code: '50667', country: 'DE' };
    Object.assign(session, {
      status: 'complete', payment_status: 'paid', payment_intent: `pi_${session.id}`,
      collected_information: { shipping_details: { name: 'A. Buyer', address } },
    });
    await tell('checkout.session.completed', session);
    response.writeHead(303, { location: session.form.success_url }).end();
  }

  function act(method, path, form, session) {
    if (path.endsWith('/expire')) return Object.assign(session, { status: 'expired' });
    if (session) return session;
    const isOfRefunds = path === '/v1/refunds';
    if (method === 'GET') return { data: (isOfRefunds ? stripe.refunds : stripe.sessions).filter((it) => it.payment_intent === form.payment_intent) };
    return isOfRefunds ? refund(form.payment_intent, { flashsale_order: form['metadata[flashsale_order]'] }) : create(form);
  }

  const service = await serve(async (request, response) => {
    const { pathname: path, search } = new URL(request.url, service.url);
    const form = Object.fromEntries(new URLSearchParams(search || (await text(request))));
    const session = stripe.sessions.find(({ id }) => path.split('/').includes(id));
    if (!path.startsWith('/v1/')) {
      if (session?.status !== 'open') return response.end('This session is over.');
      if (request.method === 'POST') return pay(session, response);
      return response.writeHead(200, { 'content-type': 'text/html' }).end(`<form method=post><button>Pay</button></form><a href="${session.form.cancel_url}">Back</a>`);
    }
    const key = request.headers['idempotency-key'] ?? crypto.randomUUID();
    if (!answers.has(key)) answers.set(key, JSON.stringify(act(request.method, path, form, session)));
    response.end(answers.get(key));
  });
  return Object.assign(stripe, service);
}
