import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe } from "vitest";
import { MemoryStore } from "../../shared/store/memory-store.ts";
import { openStore } from "../../shared/store/open-store.ts";
import { startFakeS3 } from "../support/fake-s3.ts";
import { storeContract } from "./contract.ts";

const folder = mkdtempSync(join(tmpdir(), "factorfold-"));
const s3 = await startFakeS3({ pageSize: 2 });
Object.assign(process.env, s3.env);
afterAll(async () => {
  rmSync(folder, { recursive: true });
  await s3.close();
});

describe("MemoryStore", () => storeContract(() => new MemoryStore()));
describe("FolderStore", () => storeContract(() => openStore(join(folder, randomUUID()))));
describe("S3Store", () => storeContract(() => openStore(`s3://bucket/${randomUUID()}`)));
