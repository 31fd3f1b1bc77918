// Talks to the service. Addresses are relative, so that the page works behind a path prefix.

// Why a request has no answer. A passing one may go away if the same request is made again.
export class Problem extends Error {
  constructor({ status, detail, errors = [] }, mayPass = true) {
    super(detail);
    const isPassing = mayPass && (!status || status === 408 || status >= 500);
    Object.assign(this, { status, errors, isPassing });
  }
}

export function addressOf(path, query = {}) {
  const address = new URL(`.${path}`, document.baseURI);
  const asText = (value) => (typeof value === "object" ? JSON.stringify(value) : value);
  for (const [name, value] of Object.entries(query)) address.searchParams.set(name, asText(value));
  return address.href;
}

// A header holds bytes, each as one character.
const asBytes = (text) => String.fromCharCode(...new TextEncoder().encode(text));

async function problemOf(response) {
  const { status } = response;
  const body = await response.json().catch(() => null);
  // A proxy answers in a form of its own.
  const cause =
    status === 413 ? "The request is too large for the server" : "The service cannot be reached";
  return new Problem(
    body?.detail ? { ...body, status } : { status, detail: `${cause} (HTTP ${status}).` },
  );
}

// A browser will not send a folder, or a file that has changed since it was chosen.
async function whyUnsent(body) {
  try {
    if (body instanceof File) await body.slice(0, 1).arrayBuffer();
    return new Problem({ detail: "The service cannot be reached." });
  } catch {
    const detail = `${body.name} has changed, or is not a file that can be read. Choose it again.`;
    return new Problem({ detail }, false);
  }
}

// The answer to a request, which is a GET if it has no body: JSON, or a picture as a Blob.
export async function ask({ path, query, body, apiKey }, signal) {
  const isFile = body instanceof File;
  const headers = {
    ...(body && { "Content-Type": isFile ? "application/octet-stream" : "application/json" }),
    ...(apiKey && { Authorization: `Bearer ${asBytes(apiKey)}` }),
  };
  const options = { method: body ? "POST" : "GET", body: isFile ? body : JSON.stringify(body) };
  try {
    const response = await fetch(addressOf(path, query), { ...options, headers, signal });
    if (!response.ok) throw await problemOf(response);
    const isPicture = response.headers.get("Content-Type") === "image/png";
    return await (isPicture ? response.blob() : response.json());
  } catch (error) {
    throw error instanceof Problem ? error : await whyUnsent(body);
  }
}
