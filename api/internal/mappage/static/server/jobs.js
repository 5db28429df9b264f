// Every read of the server runs as a job, so that all are superseded, reported and tried again in one way.

import { throttled } from "../timing.js";
import { failureOf } from "./failure.js";

/** @import {Failure} from "./failure.js" */
/** @typedef {{start: () => Promise<void>, running?: AbortController, slow: boolean, failure?: Failure}} Job */

const SLOW_MILLISECONDS = 400;
const RETRY_MILLISECONDS = 1500;

export class Jobs {
  /** @type {Job[]} */
  #jobs = [];
  #retrySoon = throttled(RETRY_MILLISECONDS, () => this.#tryAgain());
  #listener;

  /** @param {{changed: () => void, recovered: () => void}} listener is told of each outcome, and when the server is back */
  constructor(listener) {
    this.#listener = listener;
  }

  /** How each job's last run failed, in the order that the jobs were added. So a message lasts just as long as its cause. */
  get failures() {
    return this.#jobs.flatMap((job) => job.failure ?? []);
  }

  get waiting() {
    return this.#jobs.some((job) => job.slow);
  }

  get #away() {
    return this.failures.some((failure) => failure.passing);
  }

  /**
   * Returns a function that starts the work, and aborts its last run, so that an old answer cannot replace a newer.
   * Nobody is said to wait for a job in the background.
   * @param {(signal: AbortSignal) => Promise<unknown>} work
   */
  add(work, { background = false } = {}) {
    /** @type {Job} */
    const job = { slow: false, start: () => this.#run(job, work, background) };
    this.#jobs.push(job);
    return job.start;
  }

  /** @param {Job} job @param {(signal: AbortSignal) => Promise<unknown>} work @param {boolean} background */
  async #run(job, work, background) {
    job.running?.abort();
    job.running = new AbortController();
    const { signal } = job.running;
    const timer = setTimeout(() => {
      job.slow = !background;
      this.#listener.changed();
    }, SLOW_MILLISECONDS);
    let failure;
    try {
      await work(signal);
    } catch (error) {
      if (!signal.aborted) failure = failureOf(error);
    } finally {
      clearTimeout(timer);
    }
    if (!signal.aborted) this.#finish(job, failure);
  }

  /** @param {Job} job @param {Failure | undefined} failure */
  #finish(job, failure) {
    const wasAway = this.#away;
    Object.assign(job, { running: undefined, slow: false, failure });
    if (failure?.passing) this.#retrySoon();
    if (wasAway && !this.#away) this.#listener.recovered();
    this.#listener.changed();
  }

  #tryAgain() {
    for (const job of this.#jobs) {
      if (job.failure?.passing && !job.running) job.start();
    }
  }
}
