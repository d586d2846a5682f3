import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { Sandbox, until } from "../support/sandbox.ts";
import { Served } from "../support/server.ts";

async function listen(server: Served, path = "/v1/events", headers = {}) {
  const hangUp = new AbortController();
  const response = await server.fetch(path, { headers, signal: hangUp.signal });
  let text = "";
  const ended = (async () => {
    for await (const piece of response.body.pipeThrough(new TextDecoderStream())) text += piece;
  })().catch(() => {});
  const events = () =>
    [...text.matchAll(/^id: (\d+)\ndata: (.*)\n\n/gm)].map(([, id, data]) => ({
      id: Number(id),
      data: JSON.parse(data),
    }));
  return { response, ended, events, text: () => text, [Symbol.dispose]: () => hangUp.abort() };
}

test("it starts from now, and tells of other processes' writes as `history` does", async () => {
  const sandbox = await Sandbox.withStore();
  await using server = await Served.start(sandbox);
  const head = (await sandbox.run(["history"])).lines.length;
  using stream = await listen(server);
  expect(stream.response.headers.get("content-type")).toStartWith("text/event-stream");
  await sandbox.ok(["add", "notes", "One\n\nid: 999\ndata: forged\u2028\n"]);
  const { lines } = await sandbox.run(["history", "--since", String(head)]);
  await until(() => stream.events().length >= lines.length);
  expect(stream.text()).toStartWith(`id: ${head}\n\n`);
  expect(stream.events()).toEqual(lines.map((data) => ({ id: data.seq, data })));
});

test("it resumes after Last-Event-ID without a gap or a repeat, while writes go on", async () => {
  const sandbox = await Sandbox.withStore();
  await using server = await Served.start(sandbox);
  const notes = (name: string) =>
    Array.from({ length: 150 }, (_, n) => ({ section: "notes", content: `${name} ${n}` }));
  await sandbox.submit(notes("missed"));
  const writing = sandbox.submit(notes("meanwhile"));
  using resumed = await listen(server, "/v1/events?since=0", { "last-event-id": "7" });
  using whole = await listen(server, "/v1/events?since=0");
  await writing;
  const all = (await sandbox.run(["history"])).lines.map(({ seq }) => seq);
  await until(() => [resumed, whole].every((stream) => stream.events().at(-1)?.id === all.at(-1)));
  expect(resumed.events().map(({ id }) => id)).toEqual(all.slice(7));
  expect(whole.events().map(({ id }) => id)).toEqual(all);
});

test("an id that the store never gave is bad input", async () => {
  await using server = await Served.start(await Sandbox.withStore());
  for (const [id, code] of [
    ["900", "unknown_event"],
    ["soon", "bad_input"],
  ])
    expect(await server.get("/v1/events", { "last-event-id": id })).toMatchObject({
      status: 400,
      json: { error: { code } },
    });
});

test("a store that is deleted ends the stream with the reason", async () => {
  const sandbox = await Sandbox.withStore();
  await using server = await Served.start(sandbox);
  using stream = await listen(server);
  rmSync(sandbox.root, { recursive: true });
  await stream.ended;
  expect(stream.text()).toMatch(/event: failure\ndata: \{"error":\{"code":"damaged"/);
});

test("an open stream does not keep the server from stopping", async () => {
  const server = await Served.start(await Sandbox.withStore());
  using stream = await listen(server);
  expect(await server.stop()).toMatchObject({ code: 0, stderr: "" });
  await stream.ended;
});
