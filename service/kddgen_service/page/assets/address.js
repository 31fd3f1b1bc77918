// Keeps the model in the browser's history. An entry's address holds the request, for others to
// open; its state holds the forms as typed, for Back and for a reload.

import { markOf } from "./inquiry.js";
import { newForm } from "./model.js";
import { isLong } from "./request.js";
import { isObject, parseJson } from "./values.js";

// Browsers ignore a page that writes its history too often.
const PAUSE_MS = 100;

function fragmentOf(generator, { recipe, batch }) {
  const isTooLong = recipe.model && isLong(recipe.model);
  const fields = {
    generator: generator.name,
    recipe: JSON.stringify(isTooLong ? { ...recipe, model: undefined } : recipe),
    ...(batch && { batch: JSON.stringify(batch) }),
  };
  return `#${new URLSearchParams(fields)}`;
}

// Undefined if the fragment is damaged.
function formIn(fields) {
  const recipe = parseJson(fields.get("recipe") ?? "{}");
  const batch = parseJson(fields.get("batch") ?? "null");
  const isBatch = isObject(batch) && isObject(batch.sweep ?? {});
  return isObject(recipe) && (batch === null || isBatch) ? newForm(recipe, batch) : undefined;
}

export class Address {
  #mark;
  #timer;
  #unwritten;
  #isNewEntry = false;

  follow({ generator, forms, form }, reading) {
    const mark = markOf([generator.name, form]);
    if (mark === this.#mark) return;
    this.#mark = mark;
    this.#unwritten = { generator, forms: { ...forms }, reading };
    clearTimeout(this.#timer);
    if (this.#isNewEntry) this.#write();
    else this.#timer = setTimeout(() => this.#write(), PAUSE_MS);
  }

  // Completes the current entry, so that the next change starts a new one.
  leave() {
    this.#write();
    [this.#isNewEntry, this.#mark] = [true, undefined];
  }

  #write() {
    if (!this.#unwritten) return;
    const { generator, forms, reading } = this.#unwritten;
    const method = this.#isNewEntry ? "pushState" : "replaceState";
    const fragment = fragmentOf(generator, reading);
    [this.#unwritten, this.#isNewEntry] = [undefined, false];
    try {
      history[method]({ generator: generator.name, forms }, "", fragment);
    } catch {
      history[method](null, "", fragment); // The browser has no room for a model of this size.
    }
  }

  // Shows the current entry's form. The other generators keep their latest ones.
  restore(model) {
    [this.#unwritten, this.#mark] = [];
    const [saved, fields] = [history.state, new URLSearchParams(location.hash.slice(1))];
    const wanted = saved?.generator ?? fields.get("generator");
    const generator = model.generators.find(({ name }) => name === wanted);
    const form = generator && (saved?.forms[wanted] ?? formIn(fields));
    model.forms = { ...saved?.forms, ...model.forms };
    if (form) return model.show(generator, form);
    const isDamaged = location.hash.length > 1;
    model.show(model.generator ?? model.generators[0]);
    model.set({ addressWasDamaged: isDamaged });
  }
}
