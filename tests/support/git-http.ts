/**
 * Serves a folder of bare repositories through `git http-backend`, on loopback, with a password.
 * It is a process of its own, so that a test may run git against it synchronously.
 * Arguments: the folder, the port and `user:password`. It ends when its standard input does.
 */
import { spawn } from "node:child_process";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";

const [folder, port, credentials] = process.argv.slice(2);
const modeFile = join(folder, "mode");

async function backend(request, body: Buffer) {
  const [path, query = ""] = request.url.split("?");
  const child = spawn("git", ["http-backend"], {
    stdio: ["pipe", "pipe", "ignore"],
    env: {
      PATH: process.env.PATH,
      HOME: folder,
      GIT_PROJECT_ROOT: folder,
      GIT_HTTP_EXPORT_ALL: "1",
      REMOTE_USER: "member",
      REQUEST_METHOD: request.method,
      PATH_INFO: path,
      QUERY_STRING: query,
      CONTENT_TYPE: request.headers["content-type"] ?? "",
      CONTENT_LENGTH: String(body.length),
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"] ?? "",
      HTTP_GIT_PROTOCOL: request.headers["git-protocol"] ?? "",
    },
  });
  child.stdin.on("error", () => {}).end(body);
  const output = await buffer(child.stdout);
  const end = output.indexOf("\r\n\r\n");
  const lines = output.subarray(0, end).toString().split("\r\n");
  const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
  return { status: Number.parseInt(Status, 10), headers, body: output.subarray(end + 4) };
}

const server = createHttpServer(async (request, response) => {
  const body = await buffer(request).catch(() => undefined);
  if (!body) return;
  appendFileSync(join(folder, "requests"), `${request.method} ${request.url}\n`);
  const mode = readFileSync(modeFile, "utf8");
  if (mode === "hanging") return;
  if (mode === "vanished") return request.socket.destroy();
  if (request.headers.authorization !== `Basic ${btoa(credentials)}`)
    return response.writeHead(401, { "WWW-Authenticate": 'Basic realm="team"' }).end();
  const pushes = request.url.endsWith("git-receive-pack");
  if (pushes && mode === "read-only")
    return response.writeHead(403, { "Content-Type": "text/plain" }).end("You may only read.\n");

  const answer = await backend(request, body);
  if (pushes && mode.startsWith("drop-ack") && answer.body.includes("ok refs/")) {
    writeFileSync(modeFile, mode === "drop-ack" ? "up" : "vanished");
    // As a proxy in front of the host does when it has given up waiting.
    return response.writeHead(504).end();
  }
  response.writeHead(answer.status, answer.headers).end(answer.body);
});

server.listen(Number(port), "127.0.0.1", () => console.log("listening"));
process.stdin.on("end", () => process.exit()).resume();
