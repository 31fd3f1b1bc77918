// Starts the page. After every change of the model or answer of the service, all is drawn anew.

import { Address } from "./address.js";
import { h, patch } from "./dom.js";
import { Follower } from "./follower.js";
import { Inquiry } from "./inquiry.js";
import { Model } from "./model.js";
import { readGenerators } from "./schema.js";
import { formView } from "./views/form.js";
import { keepInView } from "./views/notes.js";
import { resultView } from "./views/result.js";
import { acceptDrops } from "./views/twin.js";

const main = document.getElementById("main");

function start(generators) {
  const address = new Address();
  const model = new Model(generators, { changed: draw, leaving: () => address.leave() });
  const follower = new Follower(model, draw);

  function draw() {
    const page = follower.follow();
    address.follow(model, page.reading);
    patch(main, [formView(page), resultView(page)]);
    keepInView();
  }

  acceptDrops(model);
  addEventListener("popstate", () => address.restore(model));
  address.restore(model);
}

const schema = new Inquiry(({ answer, problem }) => {
  if (answer) start(readGenerators(answer));
  else patch(main, [h("p", { class: "error", role: "alert" }, problem.message)]);
}, 0);
schema.follow({ path: "/openapi.json" });
