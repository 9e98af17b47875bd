import { homedir } from "node:os";
import { inspect } from "node:util";
import { expect, it } from "vitest";
import { tokenFromCommand, TokenSource } from "../src/index.js";
import { PATH, setUp } from "./server.js";

it("tries again after a stray 401", async () => {
  const { client, server } = await setUp();
  server.inject({ status: 401 });
  expect((await client.get(PATH)).status).toBe(200);
});

it("asks once for a new token, however many requests met the old one's end, and hides both", async () => {
  const { connect, server } = await setUp({ server: { latencyMs: 5 } });
  const given = [];
  const client = connect({ token: new TokenSource(() => given[given.push(server.addToken()) - 1]) });
  await client.get(PATH);
  server.revokeToken(given[0]);
  await Promise.all(Array.from({ length: 12 }, () => client.get(PATH)));
  expect(given).toHaveLength(2);
  server.inject({ status: 400, body: { message: given.join(" ") } });
  await expect(client.get(PATH)).rejects.toThrow("([token] [token])");
});

it("calls a question off only when nobody waits for it, and asks anew after a failure", async () => {
  const questions = [];
  const source = new TokenSource(
    (signal) => new Promise((resolve, reject) => questions.push({ signal, resolve, reject })),
  );
  const [first, second] = [new AbortController(), new AbortController()];
  const outcomes = Promise.allSettled([source.get(first.signal), source.get(second.signal)]);
  first.abort();
  expect(questions.map(({ signal }) => signal.aborted)).toEqual([false]);
  second.abort();
  expect(questions[0].signal.aborted).toBe(true);
  expect((await outcomes).map(({ status }) => status)).toEqual(["rejected", "rejected"]);

  const failing = source.get();
  questions[1].reject(new Error("Locked"));
  await expect(failing).rejects.toThrow("Locked");
  const working = source.get();
  questions[2].resolve("abc\n");
  expect(await working).toEqual({ token: "abc" });
});

it.each([
  [`printf %s. a 'b'"c" ''`, "a.bc.."],
  [String.raw` printf  %.1s "a b" c\ d 'e "f' `, "ace"],
  [String.raw`printf %s "a\"b\c" 'd\e'`, String.raw`a"b\cd\e`],
  ["printf %s a;b $HOME | `c` *", "a;b$HOME|`c`*"],
  ["printf %s ~/a '~/b'", `${homedir()}/a~/b`],
  [`sh -c 'cat; echo abc | tr a x'`, "xbc"],
  [["printf", "%s", "'a'"], "'a'"],
])("runs %s without a shell", async (command, token) => {
  expect(await tokenFromCommand(command).get()).toEqual({ token });
});

it.each([
  ["no-such-program secret", "no-such-program, was not found"],
  ["KEY=secret printf a", "KEY=…, was not found"],
  ["sh -c 'echo secret; echo secret >&2; exit 3'", "sh, exited with 3"],
  ["true secret", "printed nothing"],
  ["echo Your secret", "other than a token alone"],
  ["echo $secret", "other than a token alone"],
  ["echo 'secret", "left open"],
  ["  ", "is empty"],
])("says what is wrong with %s, and repeats no argument or output", async (command, words) => {
  const error = await (async () => tokenFromCommand(command).get())().catch((reason) => reason);
  expect(error.message).toContain(words);
  expect(inspect(error)).not.toContain("secret");
});

it("tries a revoked token again for one request, not for each", async () => {
  const { client, server } = await setUp();
  server.revokeToken(server.token);
  const results = await Promise.allSettled(Array.from({ length: 10 }, () => client.get(PATH)));
  expect(results.map(({ reason }) => reason.status)).toEqual(Array(10).fill(401));
  expect(server.log.total).toBe(12);
});
