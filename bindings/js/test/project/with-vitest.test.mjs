import { expect, test } from "vitest";

import { prove } from "./prove.mjs";

test("proves", async () => expect(await prove("public")).toBe("72,12 true"));
