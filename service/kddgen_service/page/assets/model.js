// The page's one model: all that the user has chosen or typed. The boxes, the address, the
// messages, the snippets and the download are derived from it, and hold nothing of their own.

import { isBlank, isSame } from "./values.js";

const drawSeed = () => crypto.getRandomValues(new Uint32Array(1))[0];

// Each generator has a form. A value in it is text as it was typed, or JSON as it was loaded.
export function newForm(recipe, batch = null) {
  const spareSeed = drawSeed();
  return {
    recipe: { ...recipe, seed: recipe.seed ?? spareSeed },
    spareSeed, // It is used while the Seed box is empty.
    starter: null, // The title of what it was started from.
    inBatch: Boolean(batch),
    batch: batch ?? {},
    fitOptions: {},
    fitted: null, // { fileName, report, picture } of the recipe's model.
    taskOptions: null, // Of the answer key and the score; null until the user edits them.
    found: "",
  };
}

const essenceOf = (recipe) =>
  Object.fromEntries(
    Object.entries(recipe).filter(([name, value]) => name !== "seed" && !isBlank(value)),
  );

export class Model {
  generators;
  generator;
  forms = {};
  // The rest is never part of the address or of the browser's history.
  typedApiKey = "";
  files = {};
  unsortedFile = null;
  tasksAreOpen = false;
  addressWasDamaged = false;
  copied = null;

  #listener;

  // The listener hears of every change, and before one that the Back button should undo.
  constructor(generators, listener) {
    [this.generators, this.#listener] = [generators, listener];
  }

  get form() {
    return this.forms[this.generator.name];
  }

  get apiKey() {
    return this.typedApiKey.trim();
  }

  get file() {
    return this.files[this.generator.name];
  }

  get suite() {
    return (this.form.inBatch && this.form.batch.suite) || undefined;
  }

  // An address may name a preset that the generator does not list.
  get starters() {
    const [{ starters }, { preset }] = [this.generator, this.form.recipe];
    if (typeof preset !== "string" || starters.some(({ title }) => title === preset))
      return starters;
    return [...starters, { group: "Presets", title: preset, recipe: { preset } }];
  }

  // The example, preset or suite that the form is equal to, its seed aside.
  get starter() {
    const { recipe, starter: title } = this.form;
    const equal = this.starters.filter(
      (each) => each.suite === this.suite && isSame(essenceOf(each.recipe), essenceOf(recipe)),
    );
    return equal.find((each) => each.title === title) ?? equal.at(-1);
  }

  set(changes) {
    Object.assign(this, changes);
    this.#listener.changed();
  }

  edit(changes) {
    this.forms[this.generator.name] = { ...this.form, ...changes };
    this.set({ addressWasDamaged: false });
  }

  editRecipe(changes) {
    this.edit({ recipe: { ...this.form.recipe, ...changes } });
  }

  reseed() {
    this.editRecipe({ seed: drawSeed() });
  }

  // Without a form, the generator's own comes back. A twin starts empty, and waits for a file.
  show(generator, form = this.forms[generator.name]) {
    const { title, recipe } = generator.fit ? { recipe: {} } : generator.starters[0];
    this.forms[generator.name] = form ?? { ...newForm(recipe), starter: title };
    this.set({ generator, addressWasDamaged: false });
  }

  chooseGenerator(generator) {
    this.#listener.leaving();
    // A file that was given as the wrong kind need not be chosen again.
    const isUnused = generator.fit && !this.forms[generator.name]?.recipe.model;
    if (isUnused) this.files[generator.name] ??= this.file;
    this.show(generator);
  }

  chooseStarter({ title, recipe, suite }) {
    this.#listener.leaving();
    delete this.files[this.generator.name];
    const {
      recipe: { seed },
      spareSeed,
    } = this.form;
    const form = newForm({ ...recipe, seed }, suite ? { suite } : null);
    this.show(this.generator, { ...form, spareSeed, starter: title });
  }

  chooseFile(file, generator = this.generator) {
    this.#listener.leaving();
    const { recipe = {}, fitOptions = {} } = this.forms[generator.name] ?? {};
    [this.files[generator.name], this.unsortedFile] = [file, null];
    // What was set for another model goes with it. An address without one waits for its file.
    const kept = recipe.model ? { seed: recipe.seed } : recipe;
    this.show(generator, { ...newForm(kept), fitOptions });
  }

  // The model goes with the options that made it, and the file is fitted again.
  editFitOptions(fitOptions) {
    this.edit({ fitOptions, fitted: null, recipe: { ...this.form.recipe, model: undefined } });
  }

  takeFit({ recipe, report, picture }) {
    this.edit({
      recipe: { ...recipe, ...this.form.recipe, model: recipe.model },
      fitted: { fileName: this.file.name, report, picture },
    });
  }

  // Puts the fields that a shorthand preset stands for in its place, under what has been typed.
  spellOut(filledIn) {
    const { preset, ...typed } = this.form.recipe;
    const spelled = this.generator.model.fields
      .filter(({ name, fallback }) => name in filledIn && !isSame(filledIn[name], fallback))
      .map(({ name }) => [name, filledIn[name]]);
    this.edit({ recipe: { ...Object.fromEntries(spelled), ...typed }, starter: preset });
  }
}
