// The owner's API. Paths are below /api.

import { say, strings } from "./i18n.js";

const t = strings({
  unreachable: [
    "HuAHua does not answer. Check that it is running.",
    "HuAHua 没有响应，请确认它正在运行。",
  ],
  refused: [
    "HuAHua did not accept that. Check it and try again.",
    "HuAHua 没有接受这个请求，请检查后重试。",
  ],
  tooLarge: ["That is too large.", "内容太大了。"],
  blank: ["A name cannot be blank or only dots.", "名称不能为空，也不能只有点。"],
});

/** The half of the session that is not in the cookie. Storage, unlike cookies, is scoped by port. */
const KEY = "huahua.key";

export class Refusal extends Error {
  /** @param {string} code @param {string} detail */
  constructor(code, detail) {
    super(detail);
    this.code = code;
  }
}

/**
 * Sends a Blob as it is and any other body as JSON. Throws a Refusal unless the status is 2xx.
 * @param {string} method @param {string} path @param {unknown} [body]
 */
export async function request(method, path, body) {
  const type = body instanceof Blob ? "application/octet-stream" : "application/json";
  const response = await fetch(`/api${path}`, {
    method,
    headers: {
      "content-type": type,
      "accept-language": say(["en", "zh"]),
      "x-console-key": localStorage.getItem(KEY) ?? "",
    },
    body: body instanceof Blob ? body : JSON.stringify(body),
  }).catch(() => {
    throw new Refusal("UNREACHABLE", t("unreachable"));
  });
  if (response.ok) return response;
  const failure = await response.json().catch(() => ({}));
  const otherwise = t(response.status === 413 ? "tooLarge" : "refused");
  throw new Refusal(failure.code ?? "INTERNAL", failure.detail ?? otherwise);
}

/** @param {string} method @returns {(path: string, body?: unknown) => Promise<any>} */
const json = (method) => async (path, body) => {
  const text = await (await request(method, path, body)).text();
  return text ? JSON.parse(text) : null;
};

export const api = {
  /** Empty values of the query are left out. @param {string} path @param {Record<string, unknown>} [query] */
  get(path, query = {}) {
    const given = Object.entries(query).filter(([, value]) => (value ?? "") !== "");
    const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
    return json("GET")(given.length ? `${path}?${search}` : path);
  },
  post: json("POST"),
  put: json("PUT"),
  patch: json("PATCH"),
  delete: json("DELETE"),
};

/**
 * A path whose values each stay one segment: route`/clients/${id}`.
 * @param {TemplateStringsArray} parts @param {(string | number)[]} values
 */
export function route(parts, ...values) {
  // These would lead to another route.
  if (values.some((value) => /^\.{0,2}$/.test(String(value)))) throw new Error(t("blank"));
  return parts.reduce((path, part, at) => path + encodeURIComponent(values[at - 1]) + part);
}

/** Offers a response as a file to save. @param {Response} response @param {string} name */
export async function save(response, name) {
  const blob = await response.blob();
  // The app's WebView cannot download a blob, so the app lends the page Android's own dialog.
  /** @type {{save(name: string, dataUrl: string): void} | undefined} */
  const app = Reflect.get(window, "huahuaApp");
  if (app) {
    const reader = new FileReader();
    reader.onload = () => app.save(name, String(reader.result));
    reader.readAsDataURL(blob);
    return;
  }
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** @param {string} path */
export function openSocket(path) {
  const url = `${location.origin.replace("http", "ws")}/api${path}`;
  return new WebSocket(url, ["huahua", localStorage.getItem(KEY) ?? "none"]);
}

/** @param {{code: string} | {password: string}} proof */
export async function signIn(proof) {
  localStorage.setItem(KEY, (await api.post("/console/sign-in", proof)).key);
}

export async function signOut() {
  await api.post("/console/sign-out");
  localStorage.removeItem(KEY);
  location.reload();
}

/** False only when the daemon says so: one that is away may come back. */
export async function isSignedIn() {
  if (!localStorage.getItem(KEY)) return false;
  return api.get("/status").then(Boolean, (refusal) => refusal.code !== "UNAUTHORIZED");
}
