// Decides what to ask the service about the model, and joins the answers into what views show.

import { withinBatch } from "./batch.js";
import { Download } from "./download.js";
import { Inquiry } from "./inquiry.js";
import { messagesOf } from "./messages.js";
import { readFit, readForm, readTasks } from "./request.js";

export const API_KEY_BOX = { id: "key", path: "key", label: "API key" };
export const FILE_BOX = { id: "file", path: "file", label: "Your file" };
export const FOUND_BOX = { id: "found", path: "found", label: "Your result" };
export const STARTER_BOX = { id: "starter", path: "preset", label: "Start from" };

const dryRun = (request) => request && { ...request, query: { dry_run: true } };

export class Follower {
  #model;
  #inquiries;
  #downloads;

  constructor(model, onChange) {
    // These two answers become part of the model.
    const taking = (take) => new Inquiry(({ answer }) => (answer ? take(answer) : onChange()));
    // If the service has gone away, the check takes over, and says so for as long as it is true.
    const afterDownload = (check) => (attempt) => {
      if (attempt.problem) this.#inquiries[check].askAgain();
      onChange();
    };
    this.#model = model;
    this.#inquiries = {
      fit: taking((answer) => model.takeFit(answer)),
      spelling: taking(({ recipe }) => model.spellOut(recipe)),
      check: new Inquiry(onChange),
      plan: new Inquiry(onChange),
      picture: new Inquiry(onChange, 0),
      keyCheck: new Inquiry(onChange),
      score: new Inquiry(onChange),
    };
    this.#downloads = {
      dataset: new Download(afterDownload("check")),
      key: new Download(afterDownload("keyCheck")),
    };
  }

  askAgain() {
    for (const inquiry of Object.values(this.#inquiries)) if (inquiry.problem) inquiry.askAgain();
  }

  // What the service last filled in by itself, if that was for this generator and preset.
  #filledIn() {
    const { generator, form, suite } = this.#model;
    const { request, answer } = this.#inquiries[form.inBatch ? "check" : "plan"].last ?? {};
    const asked = request?.body.recipe ?? request?.body;
    const isCurrent =
      request?.path === `${generator.path}/${form.inBatch ? "batch" : "plan"}` &&
      asked.preset === (form.recipe.preset ?? undefined) &&
      request.body.suite === suite;
    if (!isCurrent) return { implied: {}, varied: [] };
    const varied = answer.swept ?? [];
    const isImplied = ([name]) => !(name in asked) && !varied.includes(name);
    return { implied: Object.fromEntries(Object.entries(answer.recipe).filter(isImplied)), varied };
  }

  // A request is made even while some box is in doubt, so that the other boxes get their messages.
  #askAboutDataset(reading, mayAsk) {
    const { generator, form, starter, apiKey } = this.#model;
    const { spelling, check, plan, picture } = this.#inquiries;
    const about = (route, body) => ({ path: `${generator.path}/${route}`, body, apiKey });
    const { preset } = reading.recipe;
    const mustSpell = generator.presetIsShorthand && preset && (!starter || form.inBatch);
    spelling.follow(mayAsk && mustSpell && about("plan", { preset }));
    check.follow(mayAsk && !mustSpell && dryRun(reading.request));
    plan.follow(mayAsk && !mustSpell && !form.inBatch && about("plan", reading.recipe));
    // A dataset that is too large to download still has a plan and a picture.
    const pictured = form.inBatch ? check.answer?.recipe : plan.answer && reading.recipe;
    picture.follow(reading.isClear && pictured && about("preview", pictured));
  }

  // A download with its state, and the `start` of it if the service has said that it would work.
  #offer(name, request, check) {
    const attempt = this.#downloads[name].follow(check.problem ? null : request);
    const mayStart = request && check.answer && !attempt.isBusy;
    return { ...attempt, start: mayStart && (() => this.#downloads[name].start(request)) };
  }

  #followTasks(reading, isValid) {
    const { keyCheck, score } = this.#inquiries;
    const tasks = readTasks(this.#model, reading.recipe);
    const mayAsk = isValid && this.#model.tasksAreOpen;
    keyCheck.follow(mayAsk && dryRun(tasks.key));
    score.follow(mayAsk && tasks.score);
    const download = this.#offer("key", mayAsk && tasks.key, keyCheck);
    const keyProblem = keyCheck.lastProblem ?? download.problem;
    // A refusal that the two share is said once.
    const isOwn = score.lastProblem?.message !== keyProblem?.message;
    const scoreMessages = messagesOf([...tasks.slots, FOUND_BOX], isOwn && score.lastProblem)
      .filter(({ covers }) => !covers)
      .map((message) => ({ ...message, place: message.place ?? FOUND_BOX }));
    const messages = [...messagesOf(tasks.slots, keyProblem), ...scoreMessages];
    return { ...tasks, keyCheck, score, download, messages };
  }

  #keyMessages() {
    const { generator, apiKey } = this.#model;
    const isRefused = Object.values(this.#inquiries).some(
      (each) => each.lastProblem?.status === 401,
    );
    if (!isRefused && (apiKey || !generator.needsKey)) return null;
    const text = apiKey ? "This API key is wrong." : "Enter this service's API key.";
    return [{ place: API_KEY_BOX, text }];
  }

  #formMessages(reading, fitting, download) {
    const { fit, spelling, check, plan, picture } = this.#inquiries;
    const fitMessages = messagesOf(fitting.slots, fit.lastProblem).map((message) => ({
      ...message,
      place: message.place ?? FILE_BOX,
      text: message.text.replace(/^The body\b/, FILE_BOX.label),
    }));
    const problem =
      spelling.lastProblem ?? check.lastProblem ?? plan.lastProblem ?? download.problem;
    const placed = problem && reading.batch ? withinBatch(problem, reading.batch) : problem;
    const messages = [...fitMessages, ...messagesOf([...reading.slots, STARTER_BOX], placed)];
    if (messages.length || !picture.lastProblem) return messages;
    const { message, isPassing } = picture.lastProblem;
    return [{ text: `There is no preview. ${message}`, isPassing }];
  }

  follow() {
    const { generator, form, apiKey } = this.#model;
    const { fit, spelling, check, plan, picture } = this.#inquiries;
    const [reading, fitting] = [readForm(this.#model, this.#filledIn()), readFit(this.#model)];
    const isAdmitted = Boolean(apiKey) || !generator.needsKey;
    const needsFile = Boolean(generator.fit) && !form.recipe.model;
    fit.follow(isAdmitted && fitting.request);
    this.#askAboutDataset(reading, isAdmitted && !needsFile);
    const download = this.#offer("dataset", reading.isClear && reading.request, check);
    const tasks = this.#followTasks(reading, reading.isClear && Boolean(plan.answer));
    const keyMessages = this.#keyMessages();
    return {
      model: this.#model,
      reading,
      fitting: { ...fitting, needsFile, isWaiting: fit.isWaiting },
      tasks,
      check,
      picture,
      download,
      isAccepted: reading.isClear && Boolean(check.answer),
      isWaiting: spelling.isWaiting || check.isWaiting,
      needsKey: generator.needsKey || Boolean(keyMessages || apiKey),
      messages: keyMessages ?? this.#formMessages(reading, fitting, download),
      askAgain: () => this.askAgain(),
    };
  }
}
