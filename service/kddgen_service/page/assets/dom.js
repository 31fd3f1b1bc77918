// Views describe elements with `h`, and `patch` makes the document match them. An element that
// is described again is kept, with its focus and its caret. Strings always stay text.

// Attributes give only the first value of these; what the user changes is the property.
const PROPERTIES = ["value", "checked"];

const drawn = new WeakMap();

// Attributes may also be event handlers and CSS variables. `key` tells an element from its siblings.
export function h(tag, { key, ...attributes } = {}, ...children) {
  const present = children.flat(Infinity).filter((child) => child || child === 0);
  return { tag, key: key ?? attributes.id ?? attributes.class, attributes, children: present };
}

// The first class is the one that names the element.
export const classes = (name, flags) => ({
  key: name,
  class: [name, ...Object.keys(flags).filter((flag) => flags[flag])].join(" "),
});

export const button = (text, onclick, attributes = {}) =>
  h("button", { type: "button", class: "small", onclick, ...attributes }, text);

export const focusOn = (id) => document.getElementById(id)?.focus();

function setAttribute(node, name, value) {
  if (name.startsWith("on")) node[name] = value || null;
  else if (name.startsWith("--")) node.style.setProperty(name, value);
  else if (value === undefined || value === null || value === false) node.removeAttribute(name);
  else node.setAttribute(name, value === true ? "" : value);
}

function updateElement(node, { attributes, children }) {
  const before = drawn.get(node)?.attributes ?? {};
  for (const name of Object.keys({ ...before, ...attributes })) {
    // A fold that a view has opened stays open until the user closes it.
    const isLeftAlone = PROPERTIES.includes(name) || (name === "open" && !attributes.open);
    if (!isLeftAlone && before[name] !== attributes[name])
      setAttribute(node, name, attributes[name]);
  }
  patch(node, children);
  for (const name of PROPERTIES.filter((each) => each in attributes)) {
    if (node[name] !== attributes[name]) node[name] = attributes[name];
  }
}

const kindOf = (view) => (view.tag ? `${view.tag} ${view.key}` : "text");

export function patch(parent, views) {
  const spare = new Map();
  for (const node of parent.childNodes) {
    const kind = kindOf(drawn.get(node) ?? "");
    spare.set(kind, [...(spare.get(kind) ?? []), node]);
  }
  const create = (view) => (view.tag ? document.createElement(view.tag) : new Text());
  const nodes = views.map((view) => spare.get(kindOf(view))?.shift() ?? create(view));
  for (const node of [...spare.values()].flat()) node.remove();

  for (const [index, node] of nodes.entries()) {
    const [view, occupant] = [views[index], parent.childNodes[index]];
    if (occupant !== node) parent.insertBefore(node, occupant ?? null);
    if (view.tag) updateElement(node, view);
    else if (node.data !== String(view)) node.data = view;
    drawn.set(node, view);
  }
}
