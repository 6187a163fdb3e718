// The server's time, whatever the device's says.

/** @import {Api} from './api.js' */

const JUMP_MS = 2000;

/** The gap between the device's two clocks. It changes if either jumps or stops. */
const gap = () => Date.now() - performance.now();

export class Clock {
  #offset = 0;
  #gapWhenSet = Infinity;
  #gapWhenCompared = Infinity;

  now = () => Date.now() + this.#offset;

  /**
   * Most devices are right, and finding that out this way costs no request.
   * @param {number} date the server's time in something that has just come, or NaN
   * @param {number} oldest how long that can have been on its way
   */
  compare(date, oldest) {
    const age = this.now() - date;
    this.#gapWhenCompared = age >= 0 && age < oldest ? gap() : Infinity;
  }

  /**
   * Asks the server, unless the clock is known to be right and has not jumped since.
   * @param {Api} api
   * @param {boolean} exactly whether an error of a second or two would matter
   */
  async set(api, exactly) {
    const known = exactly ? [this.#gapWhenSet] : [this.#gapWhenSet, this.#gapWhenCompared];
    if (known.some((earlier) => Math.abs(gap() - earlier) < JUMP_MS)) return;
    const sent = Date.now();
    const { now_ms } = await api.time();
    this.#offset = now_ms - (sent + Date.now()) / 2;
    this.#gapWhenSet = gap();
  }
}
