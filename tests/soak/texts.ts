/** What the writers say, and which of it is contradictory. */

/** A made-up word for a number, since the built-in rules would compare digits as amounts. */
const wordFor = (number: number) =>
  [...String(number).padStart(3, "0")].map((digit) => `${"bdfgklmnpr"[digit]}o`).join("");

/** Two answers to one question. They share only the service's name, so the rules see no clash. */
const STANCES = [
  (service, ticket) => `Uploads of ${service} stay on the box, as agreed in ${ticket}`,
  (service, ticket) => `Went with a bucket for ${service} after reading ${ticket}`,
];

export const decisionText = (service: number, stance: number, serial: number) =>
  STANCES[stance](`svc${wordFor(service)}`, `tkt${wordFor(serial)}`);

export const plainText = (serial: number) => `Looked into tkt${wordFor(serial)}`;

export const serviceIn = (text: string) => /\bsvc[a-z]+/.exec(text)?.[0];

export const contradict = (one: string, other: string) =>
  serviceIn(one) !== undefined &&
  serviceIn(one) === serviceIn(other) &&
  one.includes("bucket") !== other.includes("bucket");

export function contradictoryPairs(entries) {
  const decisions = entries.filter(({ text }) => serviceIn(text));
  return [...Map.groupBy(decisions, ({ text }) => serviceIn(text)).values()].flatMap((group) =>
    group.flatMap((one, at) =>
      group
        .slice(0, at)
        .flatMap((other) => (contradict(one.text, other.text) ? [[other, one]] : [])),
    ),
  );
}
