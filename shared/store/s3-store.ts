import { hash } from "node:crypto";
import { extname } from "node:path";
import {
  AbortMultipartUploadCommand,
  type CompletedPart,
  CompleteMultipartUploadCommand,
  CopyObjectCommand,
  CreateMultipartUploadCommand,
  DeleteObjectsCommand,
  GetObjectCommand,
  HeadBucketCommand,
  HeadObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  type S3Client,
  UploadPartCommand,
  UploadPartCopyCommand,
} from "@aws-sdk/client-s3";
import { mapConcurrently } from "../concurrency.ts";
import { ChangedObjectError, InputError, MissingObjectError, StorageError } from "../errors.ts";
import { newS3Client, reasonOf, retrying, statusOf } from "./s3-client.ts";
import type { ReadOptions, Segment, Store, StoredObject } from "./store.ts";
import { isCopied, uploadParts } from "./upload-parts.ts";

/** In bytes. An upload has at most 10,000 parts, each but the last of at least 5 MiB. A large copy goes in parts at once. */
const SIZES = { uploadPart: 16 * 2 ** 20, wholeCopy: 2 ** 28, copyPart: 2 ** 27, leastPart: 5 * 2 ** 20 };
const KEYS_PER_DELETE = 1000;
const CONTENT_TYPES: Record<string, string> = { ".html": "text/html; charset=utf-8", ".json": "application/json" };

type Upload = { Bucket: string; Key: string; UploadId: string | undefined };

/** A bucket with Object Lock takes no upload without a checksum. This is the one that every S3 server knows. */
const checked = (Body: Uint8Array) => ({ Body, ContentMD5: hash("md5", Body, "base64") });

/** Regroups bytes into parts of `size`, and a last one that is shorter and may be empty. */
async function* partsOf(
  body: Uint8Array | AsyncIterable<Uint8Array>,
  size: number,
): AsyncGenerator<Uint8Array, undefined> {
  let held: Uint8Array[] = [];
  let length = 0;
  for await (let bytes of body instanceof Uint8Array ? [body] : body) {
    while (length + bytes.length >= size) {
      yield Buffer.concat([...held, bytes], size);
      [bytes, held, length] = [bytes.subarray(size - length), [], 0];
    }
    held.push(bytes);
    length += bytes.length;
  }
  yield Buffer.concat(held);
}

/** A `Store` at `s3://bucket/prefix`. As in the AWS CLI, the address is taken literally and not as a URL. */
export class S3Store implements Store {
  private readonly client: S3Client;
  private readonly sizes: typeof SIZES;
  private readonly bucket: string;
  private readonly root: string;

  constructor(location: string, { client = newS3Client(), sizes = SIZES } = {}) {
    const parts = /^s3:\/\/([\w.-]{3,255})(?:\/(.*))?$/s.exec(location);
    if (!parts) throw new InputError(`${location} names no bucket. Give an address such as s3://bucket/prefix.`);
    [, this.bucket, this.root = ""] = parts;
    this.client = client;
    this.sizes = sizes;
  }

  /** The key as S3 knows it. */
  at(key: string): { Bucket: string; Key: string } {
    return { Bucket: this.bucket, Key: key === "" ? this.root : this.prefix + key };
  }

  locate(key: string): string {
    return `s3://${this.bucket}/${this.at(key).Key}`;
  }

  /** The bucket's, if the server says. */
  async region(): Promise<string | undefined> {
    const request = { Bucket: this.bucket };
    return (await this.send("list", "", () => this.client.send(new HeadBucketCommand(request)))).BucketRegion;
  }

  async stat(key: string): Promise<StoredObject | undefined> {
    if (/(^|\/)$/.test(this.at(key).Key)) return undefined;
    try {
      const head = await this.send("read", key, () => this.client.send(new HeadObjectCommand(this.at(key))));
      const object = {
        key,
        size: Number(head.ContentLength),
        version: `${head.ETag}`,
        modified: Number(head.LastModified),
      };
      return (head.VersionId ?? "null") === "null" ? object : { ...object, isVersioned: true };
    } catch (error) {
      if (error instanceof MissingObjectError) return undefined;
      throw error;
    }
  }

  async read(key: string, { start = 0, end = Infinity, version }: ReadOptions = {}): Promise<Uint8Array> {
    // HTTP has no empty range, so one byte is asked for and dropped.
    const last = end === Infinity ? "" : Math.max(start, end - 1);
    const request = { ...this.at(key), Range: start > 0 || last !== "" ? `bytes=${start}-${last}` : undefined };
    const bytes = await this.send("read", key, async () => {
      const response = await this.client.send(new GetObjectCommand({ ...request, IfMatch: version })).catch((error) => {
        if (statusOf(error) !== 416) throw error; // the range starts past the end
      });
      // Filled in place: gathering the pieces and then joining them would hold a large file twice.
      const bytes = new Uint8Array(response?.ContentLength ?? 0);
      let filled = 0;
      for await (const piece of (response?.Body ?? []) as AsyncIterable<Uint8Array>) {
        bytes.set(piece, filled);
        filled += piece.length;
      }
      return bytes;
    });
    return end > start ? bytes : new Uint8Array(0);
  }

  async write(key: string, body: Uint8Array | AsyncIterable<Uint8Array>): Promise<void> {
    const parts = partsOf(body, this.sizes.uploadPart);
    try {
      let part = await parts.next();
      if (!part.done && part.value.length < this.sizes.uploadPart) {
        const request = { ...this.at(key), ...checked(part.value), ContentType: CONTENT_TYPES[extname(key)] };
        await this.send("write", key, () => this.client.send(new PutObjectCommand(request)));
        return;
      }
      await this.multipart(key, async (upload) => {
        const sent: CompletedPart[] = [];
        while (part.value?.length) {
          const request = { ...upload, PartNumber: sent.length + 1, ...checked(part.value) };
          const sending = this.send("write", key, () => this.client.send(new UploadPartCommand(request)));
          const [{ ETag }, next] = await Promise.all([sending, parts.next()]);
          sent.push({ PartNumber: request.PartNumber, ETag });
          part = next;
        }
        return sent;
      });
    } finally {
      // Lets the source clean up. It is not awaited, as the source may be waiting for data of its own.
      parts.return(undefined).catch(() => {});
    }
  }

  async list(folder: string): Promise<StoredObject[]> {
    const found: StoredObject[] = [];
    const Prefix = this.prefix + folder;
    let ContinuationToken: string | undefined;
    do {
      const request = { Bucket: this.bucket, Prefix, ContinuationToken };
      const page = await this.send("list", folder, () => this.client.send(new ListObjectsV2Command(request)));
      for (const { Key = "", Size = 0, ETag = "", LastModified } of page.Contents ?? []) {
        // The console makes a folder by storing an empty object whose key ends in a slash.
        if (Key.endsWith("/")) continue;
        found.push({ key: Key.slice(this.prefix.length), size: Size, version: ETag, modified: Number(LastModified) });
      }
      ContinuationToken = page.IsTruncated ? page.NextContinuationToken : undefined;
    } while (ContinuationToken);
    return found.sort((a, b) => (a.key < b.key ? -1 : 1));
  }

  async copy(from: string, to: string): Promise<void> {
    const source = await this.stat(from);
    if (!source) throw new MissingObjectError(this.locate(from));
    if (source.size > this.sizes.wholeCopy) return this.join(to, [{ ...source, start: 0, end: source.size }]);
    // Copying annotations, which is the default, takes rights of its own.
    const request = { ...this.at(to), CopySource: this.copySource(from), AnnotationDirective: "EXCLUDE" as const };
    await this.send("copy", from, () => this.client.send(new CopyObjectCommand(request)));
  }

  async join(key: string, segments: Segment[]): Promise<void> {
    const parts = uploadParts(segments, this.sizes.leastPart, this.sizes.copyPart);
    const fetched = async (part: Segment[]): Promise<Uint8Array> =>
      Buffer.concat(
        await mapConcurrently(part, 8, async (one) => (one instanceof Uint8Array ? one : this.read(one.key, one))),
      );
    if (parts.length < 2 && !isCopied(parts[0] ?? [], this.sizes.leastPart))
      return this.write(key, await fetched(parts[0] ?? []));
    await this.multipart(key, (upload) =>
      mapConcurrently(parts, 16, async (part, index) => {
        const PartNumber = index + 1;
        if (!isCopied(part, this.sizes.leastPart)) {
          const request = { ...upload, PartNumber, ...checked(await fetched(part)) };
          const { ETag } = await this.send("write", key, () => this.client.send(new UploadPartCommand(request)));
          return { PartNumber, ETag };
        }
        const [{ key: from, version, start, end }] = part;
        const source = { CopySource: this.copySource(from), CopySourceIfMatch: version };
        const request = { ...upload, ...source, PartNumber, CopySourceRange: `bytes=${start}-${end - 1}` };
        const copied = await this.send("copy", from, () => this.client.send(new UploadPartCopyCommand(request)));
        return { PartNumber, ETag: copied.CopyPartResult?.ETag };
      }),
    );
  }

  async delete(keys: readonly string[]): Promise<void> {
    for (let start = 0; start < keys.length; start += KEYS_PER_DELETE) {
      const Objects = keys.slice(start, start + KEYS_PER_DELETE).map((key) => ({ Key: this.at(key).Key }));
      await this.send("delete", keys[start], async () => {
        const request = { Bucket: this.bucket, Delete: { Objects, Quiet: true } };
        // The request as a whole succeeds even if some of its keys do not.
        const [failure] = (await this.client.send(new DeleteObjectsCommand(request))).Errors ?? [];
        if (failure) throw Object.assign(new Error(`${failure.Key}: ${failure.Message}`), { name: failure.Code });
      });
    }
  }

  private copySource(key: string): string {
    return `${this.bucket}/${this.at(key).Key}`.split("/").map(encodeURIComponent).join("/");
  }

  private get prefix(): string {
    return this.root.replace(/[^/]$/, "$&/");
  }

  private async multipart(key: string, sendParts: (upload: Upload) => Promise<CompletedPart[]>): Promise<void> {
    const request = { ...this.at(key), ContentType: CONTENT_TYPES[extname(key)] };
    const { UploadId } = await this.send("write", key, () =>
      this.client.send(new CreateMultipartUploadCommand(request)),
    );
    const upload = { ...this.at(key), UploadId };
    try {
      const whole = { ...upload, MultipartUpload: { Parts: await sendParts(upload) } };
      await this.send("write", key, () => this.client.send(new CompleteMultipartUploadCommand(whole)));
    } catch (error) {
      await retrying(() => this.client.send(new AbortMultipartUploadCommand(upload))).catch(() => {});
      throw error;
    }
  }

  private send<T>(verb: string, key: string, call: () => Promise<T>): Promise<T> {
    const location = this.locate(key);
    return retrying(call).catch((error) => {
      if (error.name === "NoSuchBucket") {
        throw new InputError(`The bucket of ${location} does not exist. Check its name and the AWS account.`);
      }
      if (["NoSuchKey", "NotFound"].includes(error.name)) throw new MissingObjectError(location);
      if (statusOf(error) === 412) throw new ChangedObjectError(location);
      throw new StorageError(`Could not ${verb} ${location}: ${reasonOf(error)}.`, { cause: error });
    });
  }
}
