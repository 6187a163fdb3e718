// Follows the sale through the documents that are the same for everyone, and so come from the CDN.

import { scoreOf } from './draw.js';
import { LONGEST_BACK_OFF, SECOND, statusDue } from './pacing.js';
import { awaitsScore, hasUnsent, isDraw } from './standing.js';

/** @import {Status} from 'openapi' */
/** @import {Api} from './api.js' */
/** @import {Clock} from './clock.js' */
/** @import {State, Store} from './store.js' */

/** The record is cached apart from the status, and can be a moment behind it. */
const RECORD_RETRY = 2 * SECOND;

export class Watcher {
  #api;
  #store;
  #clock;
  #statusReadAt;
  #mustRead = false;
  #luck = 0;
  #recordDue = 0;

  /**
   * @param {Api} api
   * @param {Store} store
   * @param {Clock} clock
   */
  constructor(api, store, clock) {
    this.#api = api;
    this.#store = store;
    this.#clock = clock;
    // Of a sale that is over, the page comes with the status.
    this.#statusReadAt = clock.now();
  }

  longestBackOff = () => LONGEST_BACK_OFF;

  /** @param {number} saleFailures */
  noteFailures = (saleFailures) => this.#store.update({ saleFailures });

  lookAgain() {
    this.#mustRead = true;
  }

  async step() {
    if (!isWatching(this.#store.state)) return Infinity;
    await this.#setClock(this.#store.state.status);

    const { state } = this.#store;
    const { status, record, entry, now } = state;
    const due = status && !this.#mustRead ? statusDue(state, status, this.#statusReadAt, this.#luck) : now;
    if (now >= due) return this.#readStatus();
    if (awaitsScore(state) && entry && record?.seed) {
      const value = await scoreOf(record.seed, entry.entry_id, entry.chances);
      return this.#store.update({ score: { entryId: entry.entry_id, value } });
    }
    const recordDue = needsRecord(state) ? this.#recordDue : Infinity;
    return now >= recordDue ? this.#readRecord() : Math.min(due, recordDue) - now;
  }

  /**
   * Seconds matter at a race's opening, at a deadline, and for having seen a seal before its round.
   * @param {Status | null} status
   */
  async #setClock(status) {
    const hasDeadline = this.#store.state.order?.state === 'unpaid';
    if (!status || (status.state === 'ended' && !hasDeadline)) return;
    await this.#clock.set(this.#api, hasDeadline || !isDraw(status) || status.line.draw_state === 'sealed');
  }

  async #readStatus() {
    const { status, date } = await this.#api.datedStatus();
    this.#clock.compare(date);
    await this.#setClock(status);
    const { now, witnessed } = this.#store.state;
    [this.#statusReadAt, this.#mustRead, this.#luck] = [now, false, Math.random()];
    this.#store.update({ status, statusIsBehind: false });

    // The start tells this sale from one of the same name on an earlier local stack.
    const [{ digest }, startsAt] = [status.line, status.starts_at];
    if (digest && witnessed?.startsAt !== startsAt) this.#store.update({ witnessed: { digest, seenAt: now, startsAt } });
  }

  async #readRecord() {
    const record = await this.#api.record();
    this.#recordDue = this.#clock.now() + RECORD_RETRY;
    this.#store.update({ record });
  }
}

/**
 * What the buyer has asked for is sent even from a hidden page, and needs one look at the sale.
 * @param {State} state
 */
const isWatching = (state) => !state.hidden || (!state.status && hasUnsent(state));

/** @param {State} state */
function needsRecord(state) {
  const { status, record } = state;
  const stage = status?.line.draw_state;
  if (!stage || !(state.explaining || awaitsScore(state))) return false;
  const stages = ['collecting', 'sealed', 'drawn'];
  if (!record || stages.indexOf(record.state) < stages.indexOf(stage)) return true;
  // The round is named a moment after the sealing.
  return record.state === 'sealed' && record.beacon?.round === null;
}
