// Saves an answer to disk. Only a submitted form lets the browser stream it there, and a script
// sees nothing of that. So the service sets a cookie when it starts to send, and only an error
// loads in the form's frame.

import { addressOf, Problem } from "./api.js";
import { h, patch } from "./dom.js";
import { markOf } from "./inquiry.js";
import { parseJson } from "./values.js";

const COOKIE = "kddgen_started";
const POLL_MS = 100;
// Longer than a double click.
const LEAST_BUSY_MS = 700;
// The cookie may never come, if the browser or a proxy drops it.
const MOST_BUSY_MS = 60_000;
// If a failure's cause lasts longer, the check of the request has found it too, and tells of it.
const FAILURE_SHOWN_MS = 15_000;

// Each download has a frame of its own, since a second one in the same would cancel the first.
function submit({ path, body, apiKey }, onLoad) {
  const [holder, name] = [document.createElement("div"), `sink-${document.body.children.length}`];
  const fields = Object.entries({ access_token: apiKey, json: JSON.stringify(body) });
  const inputs = fields.map(([name, value]) => h("input", { type: "hidden", name, value }));
  const form = h("form", { method: "post", action: addressOf(path), target: name }, inputs);
  patch(holder, [h("iframe", { name }), form]);
  holder.hidden = true;
  document.body.append(holder);
  const frame = holder.firstChild;
  frame.onload = () =>
    frame.contentDocument?.URL !== "about:blank" && onLoad(frame.contentDocument);
  holder.lastChild.submit();
  holder.lastChild.remove();
}

function problemIn(page) {
  const body = parseJson((page?.querySelector("pre") ?? page?.body)?.textContent);
  const detail = `The download did not start. ${body?.detail ?? ""}`.trim();
  // Nothing asks again by itself: that is for the user's next click.
  return new Problem({ ...body, detail }, false);
}

export class Download {
  #attempt = {};
  #onChange;

  constructor(onChange) {
    this.#onChange = onChange;
  }

  // { isBusy, hasStarted, problem } of the latest attempt, which is forgotten with its request.
  follow(request) {
    if (this.#attempt.mark !== markOf(request)) this.#attempt = {};
    return this.#attempt;
  }

  start(request) {
    const attempt = (this.#attempt = { mark: markOf(request), isBusy: true });
    const began = performance.now();
    const poll = setInterval(() => {
      const waited = performance.now() - began;
      const hasStarted = document.cookie.includes(`${COOKIE}=1`);
      if (waited > (hasStarted ? LEAST_BUSY_MS : MOST_BUSY_MS)) end({ hasStarted });
    }, POLL_MS);
    const end = (outcome) => {
      clearInterval(poll);
      Object.assign(attempt, outcome, { isBusy: false });
      this.#onChange(attempt);
    };
    document.cookie = `${COOKIE}=; Max-Age=0; Path=/; SameSite=Strict`;
    submit(request, (page) => {
      end({ problem: problemIn(page) });
      setTimeout(() => end({ problem: undefined }), FAILURE_SHOWN_MS);
    });
    this.#onChange(attempt);
  }
}
