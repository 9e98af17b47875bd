import { describe, expect, it, vi } from "vitest";
import { idempotent, idOf, requestId, storedResponse } from "../src/http.js";
import { RequestCoordinator } from "../src/index.js";
import { decline, manual, never, NOT_SENT, timeOut } from "./suite/handlers.js";
import { open, readLog } from "./support/scratch.js";

/** `send` makes a POST with the key "k" as the caller "alice", unless it is told otherwise. */
function wrap(given = () => Response.json({ n: Math.random() }), options = {}) {
  const [handler, onError] = [vi.fn(given), vi.fn()];
  const { coordinator = new RequestCoordinator() } = options;
  const handle = idempotent(handler, { coordinator, scope: (_, caller) => caller, onError, ...options });
  function send({ key = "k", caller = "alice", path = "/pay", ...init } = {}) {
    const headers = [key].flat().flatMap((each) => (each === null ? [] : [["idempotency-key", each]]));
    return handle(
      new Request(`http://localhost${path}`, { method: "POST", body: "5", headers, ...init }),
      caller,
    );
  }
  return { send, handle, handler, onError, coordinator };
}

const isReplay = (response) => response.headers.get("idempotent-replayed") === "true";

async function problemOf(pending) {
  const response = await pending;
  expect(response.headers.get("content-type")).toBe("application/problem+json");
  const { status, code } = await response.json();
  expect(status).toBe(response.status);
  return [status, code];
}

describe("a repeat", () => {
  it.each([
    [201, Uint8Array.from({ length: 256 }, (_, n) => n)],
    [204, null],
    [303, ""],
    [400, "é"],
    [500, "x".repeat(700 << 10)],
  ])("gets the same %i response, marked as replayed", async (status, body) => {
    const { send, handler } = wrap(
      () => new Response(body, { status, statusText: "So", headers: { location: "/a" } }),
    );
    const [first, repeat] = [await send(), await send()];
    const essence = async (each) => [
      each.status,
      each.statusText,
      each.headers.get("location"),
      Buffer.from(await each.arrayBuffer()).toString("hex"),
    ];
    expect([isReplay(first), isReplay(repeat), handler.mock.calls.length]).toEqual([false, true, 1]);
    const expected = [status, "So", "/a", Buffer.from(body ?? "").toString("hex")];
    expect([await essence(first), await essence(repeat)]).toEqual([expected, expected]);
  });

  it.each([{ body: "6" }, { body: null }, { method: "PATCH" }, { path: "/refund" }, { path: "/pay?all" }])(
    "with %o gets 422",
    async (change) => {
      const { send } = wrap();
      await send();
      expect(await problemOf(send(change))).toEqual([422, "ERR_REQUEST_CONFLICT"]);
    },
  );

  it("of a form is known although its boundary is new", async () => {
    const { send } = wrap(async (request) => new Response((await request.formData()).get("cents")));
    const form = (cents) => {
      const body = new FormData();
      body.set("cents", cents);
      return send({ body });
    };
    expect([await (await form("5")).text(), isReplay(await form("5")), (await form("6")).status]).toEqual([
      "5",
      true,
      422,
    ]);
  });

  it("gets 409 while the first runs, or with wait: true its answer", async () => {
    const first = manual();
    const { send, coordinator } = wrap(first.execute);
    const pending = send();
    await first.started;
    const waiting = wrap(never, { coordinator, wait: true }).send();
    const duplicate = await send();
    expect([await problemOf(duplicate), duplicate.headers.get("retry-after")]).toEqual([
      [409, "ERR_IN_PROGRESS"],
      "1",
    ]);
    expect((await send({ body: "6" })).status).toBe(422);
    first.finish(new Response("paid"));
    const answers = await Promise.all([pending, waiting]);
    expect([answers.map(isReplay), await answers[1].text()]).toEqual([[false, true], "paid"]);
  });
});

describe("a key", () => {
  it.each([
    ['"a-1"', "a-1"],
    ['"a b";v=1', "a b"],
    ['"a\\\\b"', "a\\b"],
    [`"${"k".repeat(255)}"`, "k".repeat(255)],
    ['"a,\\"b\\""', '"a,\\"b\\""'],
  ])("%s is the same as %s", async (quoted, bare) => {
    const { send } = wrap();
    expect([(await send({ key: quoted })).status, isReplay(await send({ key: bare }))]).toEqual([200, true]);
  });

  it.each([
    [""],
    ['""'],
    ['"open'],
    ['"a"b'],
    ['"a\\b"'],
    ["é"],
    ["a\tb"],
    ["k".repeat(256)],
    [["a", "b"]],
    [['"a"', '"b"']],
  ])("%j gets 400", async (key) => {
    expect(await problemOf(wrap(never).send({ key }))).toEqual([400, "ERR_KEY_INVALID"]);
  });

  it("is required, except for safe methods or with required: false", async () => {
    for (const method of ["POST", "PUT", "PATCH", "DELETE"]) {
      expect(await problemOf(wrap(never).send({ key: null, method }))).toEqual([400, "ERR_KEY_MISSING"]);
    }
    const { send, handler } = wrap(undefined, { required: false });
    for (const init of [
      { key: null },
      { key: null },
      { method: "GET", body: null },
      { method: "GET", body: null },
    ])
      await send(init);
    expect(handler).toHaveBeenCalledTimes(4);
  });
});

describe("the scope", () => {
  it("keeps callers apart, however their names and keys are spelled", async () => {
    const { send } = wrap((request, caller) =>
      Response.json([caller, request.headers.get("idempotency-key")]),
    );
    const pairs = [
      ["a", "b:c"],
      ["a:b", "c"],
      ["a", "c"],
      ["A", "c"],
      ["\ud800", "c"],
      ["\ud801", "c"],
      ["a".repeat(5000), "c"],
    ];
    for (const [caller, key] of [...pairs, ...pairs])
      expect(await (await send({ caller, key })).json()).toEqual([caller, key]);
  });

  it("must be given, and must name somebody", async () => {
    expect(() => wrap(never, { scope: undefined })).toThrow("scope must be a function");
    for (const nobody of [undefined, null, "", {}, 7]) {
      await expect(wrap(never, { scope: async () => nobody }).send()).rejects.toThrow("scope must give");
    }
  });

  it("is not stored, and nor is the request's body, its query or a cookie", async () => {
    const { dir, coordinator } = await open();
    const headers = [
      ["set-cookie", "a=secret"],
      ["set-cookie", "b=secret"],
    ];
    const { send } = wrap(() => new Response("", { headers }), { coordinator });
    const init = { caller: "Bearer secret", body: "secret", path: "/pay?secret" };
    const answers = [await send(init), await send(init)];
    expect(answers.map((each) => each.headers.getSetCookie().length)).toEqual([2, 0]);
    expect(readLog(dir).toString()).not.toContain("secret");
  });
});

describe("a handler", () => {
  it.each([
    ["fails", decline, [500, "ERR_REQUEST_FAILED"], 1],
    [
      "fails with one of the ledger's codes",
      () => Promise.reject({ code: "ERR_IN_PROGRESS" }),
      [500, "ERR_REQUEST_FAILED"],
      1,
    ],
    ["is not executed", () => Promise.reject(NOT_SENT), [503, "ERR_NOT_EXECUTED"], 2],
    ["times out", timeOut, [503, "ERR_OUTCOME_UNKNOWN"], 1],
    ["returns no response", () => ({ paid: true }), [503, "ERR_OUTCOME_UNKNOWN"], 1],
  ])("that %s is reported to onError, and not to the client", async (_, execute, problem, runs) => {
    const { send, handler, onError } = wrap(execute);
    for (const response of [await send(), await send()]) {
      expect(await response.clone().text()).not.toMatch(/declined|not sent|too slow|clone/i);
      expect(await problemOf(response)).toEqual(problem);
    }
    expect([handler.mock.calls.length, onError.mock.calls.length]).toEqual([runs, 2]);
  });

  it("whose response is too large is UNKNOWN, but its first caller gets all of it", async () => {
    const chunks = Array.from({ length: 20 }, () => Buffer.alloc(100_000));
    const { send } = wrap(() => new Response(ReadableStream.from(chunks)));
    expect((await (await send()).arrayBuffer()).byteLength).toBe(2_000_000);
    expect(await problemOf(send())).toEqual([503, "ERR_OUTCOME_UNKNOWN"]);
  });

  it("is not called for a body over the limit, of which little is read", async () => {
    let chunks = 0;
    const body = new ReadableStream({ pull: (stream) => (chunks++, stream.enqueue(Buffer.alloc(100))) });
    const { send } = wrap(never, { maxBodyBytes: 1000 });
    expect(await problemOf(send({ body, duplex: "half" }))).toEqual([413, "ERR_BODY_TOO_LARGE"]);
    expect(chunks).toBeLessThan(15);
  });

  it("is aborted by timeoutMs, and not by a client that hangs up", async () => {
    const quick = wrap((request) => Response.json(request.signal.aborted));
    expect(await (await quick.send({ signal: AbortSignal.abort() })).json()).toBe(false);
    const { send, handler } = wrap(manual().execute, { timeoutMs: 1 });
    expect(await problemOf(send())).toEqual([503, "ERR_OUTCOME_UNKNOWN"]);
    expect(handler.mock.calls[0][0].signal.aborted).toBe(true);
  });
});

it("lets an UNKNOWN request be found by its scope and key, and settled by hand or by resolve", async () => {
  const { send, handler, coordinator } = wrap(timeOut);
  await Promise.all([send({ key: "by hand" }), send({ key: "asked" })]);
  const id = requestId("alice", "by hand");
  expect(handler.mock.calls.map(([request]) => idOf(request))).toContain(id);
  expect(coordinator.get(id)).toMatchObject({ state: "UNKNOWN", note: "POST /pay" });
  await coordinator.reconcile(id, { result: await storedResponse(new Response("found")) });
  const resolve = async (request, { note }) => new Response(`${note} ${await request.text()}`);
  const resolving = wrap(never, { coordinator, resolve });
  const answers = [await resolving.send({ key: "by hand" }), await resolving.send({ key: "asked" })];
  expect(await Promise.all(answers.map((each) => each.text()))).toEqual(["found", "POST /pay 5"]);
});

it("names a misuse", async () => {
  for (const options of [
    { coordinator: {} },
    { timeout: 1 },
    { wait: 1 },
    { maxBodyBytes: "1mb" },
    { note: "n" },
  ]) {
    expect(() => wrap(never, options)).toThrow(Object.keys(options)[0]);
  }
  const request = new Request("http://localhost", {
    method: "POST",
    headers: { "idempotency-key": "k" },
    body: "5",
  });
  await request.text();
  await expect(wrap(never).handle(request, "alice")).rejects.toThrow("was read before");
});
