/** What a host's files hold of ours. */
import type { Site } from "../hosts/host.ts";
import { hooksIn, type InstalledHook, removeHooks } from "./command-hooks.ts";
import { Draft } from "./draft.ts";
import { hooksInModule } from "./modules.ts";
import { removeServer, serverIn } from "./server.ts";
import { SettingsFile } from "./settings-file.ts";
import { candidates, pathOf } from "./sites.ts";

/** The words that the host starts our MCP server with. */
export function registeredServer(site: Site): string[] | undefined {
  const path = pathOf(site, site.host.mcp.file);
  return path ? serverIn(new SettingsFile(path, new Draft().read(path)), site) : undefined;
}

/** The shell commands that the host runs as our hooks. */
export function registeredHooks(site: Site): InstalledHook[] {
  const { hooks } = site.host;
  const path = pathOf(site, hooks.file);
  const text = path && new Draft().read(path);
  if (!path || !text) return [];
  if ("module" in hooks) return hooksInModule(text, hooks);
  return hooksIn(new SettingsFile(path, text), hooks).map(({ hook, command }) => ({
    hook,
    command,
  }));
}

/**
 * The text of one of the host's settings files without anything of ours. A host may keep servers
 * and hooks in one.
 */
export function withoutOurs(site: Site, path: string, text: string): string {
  const { mcp, hooks } = site.host;
  const settings = new SettingsFile(path, text);
  if (candidates(site, mcp.file).includes(path)) removeServer(settings, site);
  if (candidates(site, hooks.file).includes(path) && !("module" in hooks))
    removeHooks(settings, hooks);
  return settings.text;
}
