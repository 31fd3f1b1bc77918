// A request as curl, requests and command lines. Each leaves the file that Download gives.

import { addressOf } from "./api.js";
import { isLong } from "./request.js";
import { isObject } from "./values.js";

const KEY_VARIABLE = "KDDGEN_API_KEY";

const shell = (text) => (/^[\w.=:/@-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

function python(value) {
  if (Array.isArray(value)) return `[${value.map(python).join(", ")}]`;
  if (isObject(value)) {
    const pairs = Object.entries(value).filter(([, member]) => member !== undefined);
    return `{${pairs.map((pair) => pair.map(python).join(": ")).join(", ")}}`;
  }
  if (value === null) return "None";
  return typeof value === "boolean" ? (value ? "True" : "False") : JSON.stringify(value);
}

function flag([name, value]) {
  const dashed = name.replaceAll("_", "-");
  if (typeof value === "boolean") return value ? `--${dashed}` : `--no-${dashed}`;
  const text = typeof value === "object" ? JSON.stringify(value) : String(value);
  return `--${dashed}${text.startsWith("-") ? "=" : " "}${shell(text)}`;
}

function curl({ address, body, source, target, needsKey }) {
  const key = needsKey ? ` -H "Authorization: Bearer $${KEY_VARIABLE}"` : "";
  const data = source ? `@${source}` : JSON.stringify(body);
  return `curl -f -o ${shell(target)}${key} -d ${shell(data)} ${shell(address)}`;
}

function requests({ address, body, source, target, needsKey }) {
  const data = source ? `data=open(${python(source)}, "rb")` : `json=${python(body)}`;
  const key = `, headers={"Authorization": "Bearer " + os.environ["${KEY_VARIABLE}"]}`;
  return [
    `import ${needsKey ? "os, " : ""}requests`,
    `answer = requests.post(${python(address)}, ${data}${needsKey ? key : ""}, stream=True)`,
    "answer.raise_for_status()",
    `with open(${python(target)}, "wb") as file:`,
    "    file.writelines(answer.iter_content(1 << 20))",
    "", // Pasted into a prompt, the block ends only at a blank line.
  ].join("\n");
}

function command({ generator, body, source, target }) {
  const output = `--output ${shell(target)}`;
  if (body.recipe) {
    const input = source ? "" : `printf %s ${shell(JSON.stringify(body))} | `;
    return `${input}kddgen batch ${generator} ${shell(source ?? "-")} ${output}`;
  }
  const flags = source ? [flag(["recipe", source])] : Object.entries(body).map(flag);
  return ["kddgen", generator, ...flags, output].join(" ");
}

// A long request is read from the file `source`, which the user has to save first.
export function snippetsOf(generator, { path, body }, target) {
  const source = isLong(body) ? `${target.split(".")[0]}.request.json` : undefined;
  const { name, needsKey } = generator;
  const job = { generator: name, address: addressOf(path), body, source, target, needsKey };
  return { source, lines: { curl: curl(job), requests: requests(job), command: command(job) } };
}
