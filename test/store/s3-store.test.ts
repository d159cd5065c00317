import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { InputError, StorageError } from "../../shared/errors.ts";
import { S3Store } from "../../shared/store/s3-store.ts";
import { type FakeS3, startFakeS3 } from "../support/fake-s3.ts";
import { trafficOf } from "../support/s3-request.ts";
import { bytesOf, streamOf } from "./contract.ts";

let s3: FakeS3;
let store: S3Store;
beforeEach(async () => {
  s3 = await startFakeS3();
  vi.stubEnv("AWS_ENDPOINT_URL", s3.url);
  store = new S3Store("s3://bucket/out", { sizes: { uploadPart: 4, wholeCopy: 8, copyPart: 4, leastPart: 1 } });
});
afterEach(async () => {
  vi.unstubAllEnvs();
  await s3.close();
});

const requests = () => trafficOf(s3.requests.splice(0)).requests;
const stored = (key: string) => s3.objects.get(`bucket/out/${key}`)?.bytes.toString();

describe("requests", () => {
  it("sends a short stream in one request, with its content type", async () => {
    await store.write("report.html", streamOf(bytesOf("a"), bytesOf("bc")));
    expect(requests()).toEqual({ PutObject: 1 });
    expect(s3.objects.get("bucket/out/report.html")?.contentType).toMatch(/^text\/html/);
  });

  it.each([
    ["01234567", 2],
    ["012345678", 3],
  ])("sends %s in %i parts", async (text, parts) => {
    await store.write("a", streamOf(bytesOf(text.slice(0, 1)), bytesOf(text.slice(1))));
    expect(requests()).toEqual({ CreateMultipartUpload: 1, UploadPart: parts, CompleteMultipartUpload: 1 });
    expect(stored("a")).toBe(text);
  });

  it("copies by parts what is too large for one request", async () => {
    s3.put("bucket/out/a +", Buffer.from("0123456789"));
    await store.copy("a +", "b");
    expect(requests()).toMatchObject({ UploadPartCopy: 3 });
    expect(stored("b")).toBe("0123456789");
  });

  it("lists and deletes more than 1,000 keys, and sees no folder markers", async () => {
    s3.put("bucket/out/folder/", Buffer.alloc(0));
    for (let i = 0; i < 2001; i++) s3.put(`bucket/out/${i}`, Buffer.alloc(0));
    await store.delete((await store.list("")).map(({ key }) => key));
    expect(requests()).toEqual({ ListObjectsV2: 3, DeleteObjects: 3 });
    expect([...s3.objects.keys()]).toEqual(["bucket/out/folder/"]);
  });

  it("reads an object at its root, and asks nothing about a root that must be a prefix", async () => {
    s3.put("bucket/out", Buffer.from("abc"));
    for (const root of ["s3://bucket", "s3://bucket/", "s3://bucket/out/"]) {
      expect(await new S3Store(root).stat("")).toBeUndefined();
    }
    expect(requests()).toEqual({});
    expect(await store.read("")).toEqual(bytesOf("abc"));
  });
});

describe("faults", () => {
  it.each([500, 503, 409, "cut"] as const)("outlasts %s on every kind of request", async (answer) => {
    const methods = ["PutObject", "CreateMultipartUpload", "UploadPart", "CompleteMultipartUpload", "HeadObject"];
    methods.push("CopyObject", "UploadPartCopy", "GetObject", "ListObjectsV2", "DeleteObjects");
    s3.faults.push(...methods.map((method) => ({ answer, method, attempts: [1] })));
    await store.write("short", bytesOf("abc"));
    await store.write("long", bytesOf("0123456789"));
    await store.copy("short", "copy/short");
    await store.copy("long", "copy/long");
    await store.delete(["short", "long"]);
    expect((await store.list("")).map(({ key }) => key)).toEqual(["copy/long", "copy/short"]);
    expect(await store.read("copy/long")).toEqual(bytesOf("0123456789"));
    expect(requests()).toMatchObject({ PutObject: 2, GetObject: 2, ListObjectsV2: 2, DeleteObjects: 2 });
  });

  it("gives up on a lasting fault and leaves no upload behind", async () => {
    s3.faults.push({ answer: 503, method: "UploadPart" });
    await expect(store.write("a", bytesOf("0123456789"))).rejects.toThrow(
      new StorageError("Could not write s3://bucket/out/a: the service kept failing (503). Run again later."),
    );
    expect([s3.uploads.size, s3.objects.size]).toEqual([0, 0]);
  });

  it("explains a refusal and does not retry it", async () => {
    s3.faults.push({ answer: 403 });
    await expect(store.stat("a")).rejects.toThrow("Could not read s3://bucket/out/a: access was denied. Check");
    await expect(store.write("a", bytesOf("a"))).rejects.toThrow(/Could not write .*access was denied/);
    expect(requests()).toEqual({ HeadObject: 1, PutObject: 1 });
  });

  it("takes a missing bucket for a mistake in the input", async () => {
    await expect(new S3Store("s3://nowhere/out").list("")).rejects.toThrow(InputError);
    expect(() => new S3Store("s3:///out")).toThrow(InputError);
  });

  it.each([
    ["AWS_ACCESS_KEY_ID", "no AWS credentials were found"],
    ["AWS_REGION", "no AWS region is set"],
  ])("says so when %s is missing", async (variable, message) => {
    for (const file of ["AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"]) vi.stubEnv(file, "no-such-file");
    vi.stubEnv(variable, undefined);
    await expect(new S3Store("s3://bucket/out").list("")).rejects.toThrow(message);
  });
});
