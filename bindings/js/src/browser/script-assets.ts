// A script tag's build holds the worker and the modules itself, since it may come from any origin.

import { embedded } from "./embedded.js";
import type { Assets } from "./system.js";

export const assets = [async (): Promise<Assets> => embedded];
