import { ChatStandIn, type Notes } from "./chat-stand-in.ts";
import { Sandbox } from "./sandbox.ts";

export const DISK = "Uploads go to the local disk";
export const S3 = "Went with S3, the box is too small";
export const WHY = "Uploads cannot go to both places.";

/** A model to which any two notes about where uploads go are in conflict. */
export function uploadsClash(notes: Notes, sure = true) {
  const about = ({ text }) => /uploads go|went with/i.test(text);
  const conflicts = notes.new.filter(about).flatMap((note, at, added) => {
    const others = [...notes.live.filter(about), ...added.slice(0, at)];
    return others.map((other) => ({ a: note.id, b: other.id, why: WHY, sure }));
  });
  return { conflicts };
}

export const down = () => new Response("", { status: 503 });

/** A store whose judge is that model, with `first` live as D-1. */
export async function storeOnModel(first = DISK) {
  const chat = new ChatStandIn();
  chat.answer = (notes) => uploadsClash(notes);
  const box = new Sandbox(chat.env);
  await box.init("--judge", "chat");
  const add = async (text: string, ...more: string[]) =>
    (await box.run(["add", "decisions", text, ...more])).json;
  const set = (key: string, value: unknown) => box.ok(["config", "set", key, String(value)]);
  const batch = async (texts: string[], ...more: string[]) => {
    const input = JSON.stringify(texts.map((content) => ({ section: "decisions", content })));
    return (await box.run(["submit", "--proposal", "-", ...more], { input })).lines;
  };
  await add(first);
  return { chat, box, add, set, batch, [Symbol.dispose]: () => chat[Symbol.dispose]() };
}
