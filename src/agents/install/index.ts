/** What the install commands and `doctor` use. */
export { planInstall } from "./install.ts";
export { type Item, PARTS, type Part, type Plan } from "./plan.ts";
export { registeredHooks, registeredServer } from "./registered.ts";
export { type Choice, findSites } from "./sites.ts";
export { planUninstall } from "./uninstall.ts";
