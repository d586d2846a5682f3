/**
 * Sixteen writers at once against a loopback judge: what a slow judge adds to the same run with an
 * instant one.
 */
import { atMost, type Bench, FIGURES, table, whole } from "./part.ts";
import { median } from "./timing.ts";

const WRITERS = 16;
const ROUNDS = 5;
const JUDGE_MS = 300;

interface Question {
  type: string;
  criteria?: object;
}

/** Finds nothing wrong with anything. */
function answer([id, { type, criteria = {} }]: [string, Question]): [string, object] {
  const [first = ""] = Object.keys(criteria);
  const noul = id.startsWith("conflict") ? 0 : 1;
  return [id, { type, noul, choice: first, score: 0, probabilities: { [first]: 1 } }];
}

export async function measureWriters({ stock, folder }: Bench): Promise<string[]> {
  const store = stock.copy({ entries: 100 }, folder);
  let delayMs = 0;
  using judge = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const { questions } = (await request.json()) as { questions: Record<string, Question> };
      await Bun.sleep(delayMs);
      return Response.json({
        model: "bench",
        answers: Object.fromEntries(Object.entries(questions).map(answer)),
      });
    },
  });
  store.run(["config", "set", "judge", "jev"]);
  const options = {
    cwd: store.cwd,
    env: { ...store.env, TYPESAFE_BASE_URL: judge.url.href },
    stdout: "ignore",
  } as const;
  const race = async (delay: number): Promise<number> => {
    delayMs = delay;
    const start = performance.now();
    const writers = Array.from(
      { length: WRITERS },
      () => Bun.spawn([store.binary, ...store.addition()], options).exited,
    );
    if ((await Promise.all(writers)).some((code) => code !== 0))
      throw new Error("A writer did not commit.");
    return performance.now() - start;
  };
  const [instant, slow]: [number[], number[]] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    instant.push(await race(0));
    slow.push(await race(JUDGE_MS));
  }
  const addedMs = median(slow) - median(instant);
  const work =
    `${WRITERS} \`add\` processes at once: what a loopback judge of ${JUDGE_MS} ms adds ` +
    `to the ${whole(median(instant))} ms with an instant one`;
  return table(FIGURES, [[work, `${whole(addedMs)} ms`, atMost(1500, "ms", addedMs)]]);
}
