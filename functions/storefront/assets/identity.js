// Whose a login's token or a ticket is. Nothing here checks a signature: the server does, and refuses
// one that lies.

/** @import {Status} from 'openapi' */

/** @typedef {{sub: string, phone?: string, email?: string, exp?: number}} Holder */

/**
 * @param {string} [encoded]
 * @returns {Record<string, any> | null}
 */
function readClaims(encoded = '') {
  try {
    const bytes = Uint8Array.from(atob(encoded.replaceAll('-', '+').replaceAll('_', '/')), (byte) => byte.charCodeAt(0));
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    return null;
  }
}

/**
 * @param {{token?: string | null, ticket?: string}} credential
 * @returns {Holder | null} null if it is neither a token nor a ticket
 */
export function holderOf({ token, ticket }) {
  if (!/^[\w.-]+$/.test(token ?? ticket ?? '')) return null;
  const claims = token ? readClaims(token.split('.')[1]) : readClaims(ticket?.split('.')[0])?.contact;
  if (!claims?.sub) return null;
  const [phone, email] = [claims.phone ?? claims.phone_number, claims.email].map((text) => text && String(text));
  return { sub: String(claims.sub), phone, email, exp: claims.exp };
}

/**
 * Enough for the holder to know themselves by, and too little for whoever looks over their shoulder.
 * @param {Holder} holder
 * @param {Status['identity']} [identity]
 */
export function masked({ sub, phone, email }, identity) {
  if (phone && (identity !== 'email' || !email)) return `••••\u00a0${phone.split(';')[0].replace(/\D/g, '').slice(-4)}`;
  return email ? email.replace(/^(.).*@/u, '$1•••@') : `••••\u00a0${sub.slice(-4)}`;
}
