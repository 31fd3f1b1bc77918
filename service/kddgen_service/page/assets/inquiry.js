// Keeps the service's answer to one request in step with the form.

import { ask } from "./api.js";

const TYPING_PAUSE_MS = 250;
const PROBLEM_LINGERS_MS = 1000;
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 15_000;

const numbers = new WeakMap();
let numbered = 0;

// Equal for equal requests. A file or a fitted model is large and never edited, so it is known by
// its identity.
export function markOf(request) {
  return JSON.stringify(request, (name, value) => {
    const isBulk = value instanceof File || (name === "model" && value instanceof Object);
    if (isBulk && !numbers.has(value)) numbers.set(value, ++numbered);
    return isBulk ? numbers.get(value) : value;
  });
}

export class Inquiry {
  // These two belong to the current request; while it is under way, neither is set.
  answer;
  problem;
  // The latest { request, answer }, and the latest problem unless it was answered since. The page
  // shows these while it waits, so that it does not flicker.
  last;
  lastProblem;

  #request;
  #mark;
  #timer;
  #lingering;
  #running = new AbortController();
  #pauseMs;
  #onChange;

  constructor(onChange, pauseMs = TYPING_PAUSE_MS) {
    [this.#onChange, this.#pauseMs] = [onChange, pauseMs];
  }

  get isWaiting() {
    return Boolean(this.#request && !this.answer && !this.problem);
  }

  // Asks once typing pauses, unless the request is the same as before. A falsy one asks nothing.
  follow(request) {
    const mark = markOf(request || null);
    if (mark === this.#mark) return;
    if (!request || request.path !== this.#request?.path) this.lastProblem = undefined;
    [this.#request, this.#mark, this.answer, this.problem] = [request, mark];
    this.#schedule(this.#pauseMs, FIRST_RETRY_MS);
    clearTimeout(this.#lingering);
    if (this.lastProblem)
      this.#lingering = setTimeout(() => this.#dropOldProblem(), PROBLEM_LINGERS_MS);
  }

  // A slow answer must not keep up a message that may no longer be true.
  #dropOldProblem() {
    if (!this.isWaiting) return;
    this.lastProblem = undefined;
    this.#onChange(this);
  }

  askAgain() {
    this.#schedule(0, FIRST_RETRY_MS);
  }

  // Cancels what is under way, so that a slow answer never replaces a newer one.
  #schedule(delayMs, retryMs) {
    clearTimeout(this.#timer);
    this.#running.abort();
    this.#running = new AbortController();
    if (this.#request) this.#timer = setTimeout(() => this.#ask(retryMs), delayMs);
  }

  async #ask(retryMs) {
    const [request, { signal }] = [this.#request, this.#running];
    const [answer, problem] = await ask(request, signal).then(
      (value) => [value, undefined],
      (error) => [undefined, error],
    );
    if (signal.aborted) return;
    Object.assign(
      this,
      { answer, problem, lastProblem: problem },
      answer && { last: { request, answer } },
    );
    if (problem?.isPassing) this.#schedule(retryMs, Math.min(2 * retryMs, LONGEST_RETRY_MS));
    this.#onChange(this);
  }
}
