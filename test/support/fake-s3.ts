import { createHash, randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { buffer } from "node:stream/consumers";
import { awsEnvironment, describeRequest, listen, queryOf, type S3Request, textsOf } from "./s3-request.ts";

/** A scripted failure. It applies to the requests that match all that it names. */
export interface Fault {
  /** With `cut` the request takes effect, and its answer breaks off halfway. */
  answer: 403 | 409 | 500 | 503 | "cut";
  /** A part of the key, or a pattern. */
  key?: string | RegExp;
  /** `GET`, `PUT` and so on, or an operation such as `UploadPart`. */
  method?: string;
  /** Which of the matching requests for one key fail, counted from 1. Default: all of them. */
  attempts?: number[];
}

export interface FakeS3Options {
  /** Default: one, named `bucket`. */
  buckets?: string[];
  /** Keys in one page of a list. */
  pageSize?: number;
  /** Awaited before a request takes effect. It may return a fault's answer. */
  before?(request: S3Request): Fault["answer"] | undefined | Promise<Fault["answer"] | undefined>;
}

type Reply = { status: number; body?: Pieces | string; headers?: Record<string, string> };
/** Bytes that are never joined to be stored. Moving gigabytes here would hold up every other request, as S3 does not. */
type Pieces = Buffer[];
type Entry = { pieces: Pieces; readonly bytes: Buffer; etag: string; modified: Date; contentType?: string };

const CODES = { 403: "AccessDenied", 409: "ConditionalRequestConflict", 500: "InternalError", 503: "SlowDown" };

const escaped = (text: string) => text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const tags = (fields: object) =>
  Object.entries(fields).reduce((xml, [tag, text]) => `${xml}<${tag}>${escaped(`${text}`)}</${tag}>`, "");
const result = (tag: string, inner: string): Reply => ({ status: 200, body: `<${tag}>${inner}</${tag}>` });
const failure = (status: number, Code: string): Reply => ({
  ...result("Error", tags({ Code, Message: Code })),
  status,
});

const sizeOf = (pieces: Pieces): number => pieces.reduce((size, { length }) => size + length, 0);

function rangeOf(pieces: Pieces, start: number, end = Infinity): Pieces {
  let at = 0;
  return pieces.flatMap((piece) => {
    const part = piece.subarray(Math.max(0, start - at), Math.max(0, end - at));
    at += piece.length;
    return part.length > 0 ? [part] : [];
  });
}

function etagOf(bytes: Buffer): string {
  const hash = createHash("md5");
  // One update takes at most 2 GiB.
  for (let start = 0; start < bytes.length; start += 2 ** 30) hash.update(bytes.subarray(start, start + 2 ** 30));
  return `"${hash.digest("hex")}"`;
}

/** Enough of S3 for the store, in memory, on a loopback port. It checks no signature. */
export async function startFakeS3({ buckets = ["bucket"], pageSize = 1000, before }: FakeS3Options = {}) {
  /** By `bucket/key`. */
  const objects = new Map<string, Entry>();
  /** The parts of each unfinished upload. */
  const uploads = new Map<string, { pieces: Pieces; etag: string }[]>();
  const completed = new Set<string>();
  const requests: S3Request[] = [];
  const faults: Fault[] = [];
  /** Of every bucket. Object Lock brings versions with it. */
  const settings = { region: "us-east-1", objectLock: false };
  const counts = new WeakMap<Fault, Map<string, number>>();

  function put(path: string, body: Buffer | Pieces, contentType?: string, given?: string): string {
    const pieces = [body].flat();
    const etag = given ?? etagOf(pieces[0]);
    objects.set(path, {
      get bytes() {
        return Buffer.concat(pieces);
      },
      ...{ pieces, etag, modified: new Date(), contentType },
    });
    return etag;
  }

  function strikes(fault: Fault, { key, method, operation }: S3Request): boolean {
    if (fault.method && fault.method !== method && fault.method !== operation) return false;
    if (fault.key instanceof RegExp ? !fault.key.test(key) : !key.includes(fault.key ?? "")) return false;
    const seen = counts.get(fault) ?? new Map<string, number>();
    const attempt = (seen.get(key) ?? 0) + 1;
    counts.set(fault, seen.set(key, attempt));
    return fault.attempts?.includes(attempt) ?? true;
  }

  function get(path: string, range?: string, ifMatch?: string): Reply {
    const object = objects.get(path);
    if (!object) return failure(404, "NoSuchKey");
    if (ifMatch && ifMatch !== object.etag) return failure(412, "PreconditionFailed");
    const headers = {
      etag: object.etag,
      "last-modified": object.modified.toUTCString(),
      "x-amz-version-id": settings.objectLock ? "1" : "null",
    };
    if (!range) return { status: 200, headers, body: object.pieces };
    const [start, last] = range.slice("bytes=".length).split("-");
    if (Number(start) >= sizeOf(object.pieces)) return failure(416, "InvalidRange");
    return { status: 206, headers, body: rangeOf(object.pieces, Number(start), last ? Number(last) + 1 : undefined) };
  }

  function list(bucket: string, prefix: string, after: string): Reply {
    const paths = [...objects.keys()].filter((path) => path.startsWith(`${bucket}/${prefix}`) && path > after).sort();
    const contents = paths.slice(0, pageSize).map((path) => {
      const { pieces, etag, modified } = objects.get(path) as Entry;
      const fields = {
        Key: path.slice(bucket.length + 1),
        Size: sizeOf(pieces),
        ETag: etag,
        LastModified: modified.toISOString(),
      };
      return `<Contents>${tags(fields)}</Contents>`;
    });
    const more = paths.length > pageSize ? { IsTruncated: true, NextContinuationToken: paths[pageSize - 1] } : {};
    return result("ListBucketResult", tags(more) + contents.join(""));
  }

  function serve({ operation, bucket, key, keys, source }: S3Request, request: IncomingMessage, body: Buffer): Reply {
    if (!buckets.includes(bucket)) return failure(404, "NoSuchBucket");
    const headers = request.headers as Record<string, string | undefined>;
    const query = queryOf(request);
    const path = `${bucket}/${key}`;
    const uploadId = query.get("uploadId") ?? "";
    const parts = uploads.get(uploadId) ?? [];
    if (uploadId && !uploads.has(uploadId) && !completed.has(uploadId)) return failure(404, "NoSuchUpload");
    const input = source
      ? get(source, headers["x-amz-copy-source-range"], headers["x-amz-copy-source-if-match"])
      : { status: 200, body: [body] };
    if (input.status >= 400) return input;
    const pieces = input.body as Pieces;
    const stored = (ETag: string, tag: string): Reply =>
      source ? result(tag, tags({ ETag })) : { status: 200, headers: { etag: ETag } };
    const isUpload = operation === "PutObject" || operation === "UploadPart";
    if (isUpload && settings.objectLock && headers["content-md5"] !== createHash("md5").update(body).digest("base64"))
      return failure(400, "InvalidRequest");
    switch (operation) {
      case "HeadBucket":
        return { status: 200, headers: { "x-amz-bucket-region": settings.region } };
      case "GetObject":
      case "HeadObject":
        return get(path, headers.range, headers["if-match"]);
      case "ListObjectsV2":
        return list(bucket, key, query.get("continuation-token") ?? "");
      case "PutObject":
      case "CopyObject": {
        const { contentType = headers["content-type"], etag } = objects.get(source ?? "") ?? {};
        return stored(put(path, pieces, contentType, etag), "CopyObjectResult");
      }
      case "DeleteObjects":
        if (keys.length > 1000) return failure(400, "MalformedXML");
        for (const doomed of keys) objects.delete(`${bucket}/${doomed}`);
        return result("DeleteResult", "");
      case "CreateMultipartUpload": {
        const UploadId = randomUUID();
        uploads.set(UploadId, []);
        return result("InitiateMultipartUploadResult", tags({ UploadId }));
      }
      case "UploadPart":
      case "UploadPartCopy": {
        const etag = `"${randomUUID()}"`;
        parts[Number(query.get("partNumber"))] = { pieces, etag };
        return stored(etag, "CopyPartResult");
      }
      case "CompleteMultipartUpload":
        if (!completed.has(uploadId)) {
          const listed = textsOf(body, "PartNumber").map((number) => parts[Number(number)]);
          if (textsOf(body, "ETag").some((etag, i) => etag !== listed[i].etag)) return failure(400, "InvalidPart");
          // As in S3, the tag of such an object is no digest of its bytes.
          put(
            path,
            listed.flatMap((part) => part.pieces),
            undefined,
            `"${uploadId}-${listed.length}"`,
          );
          uploads.delete(uploadId);
          completed.add(uploadId);
        }
        return result("CompleteMultipartUploadResult", tags({ Key: key }));
      case "AbortMultipartUpload":
        uploads.delete(uploadId);
        return { status: 204 };
      default:
        return failure(501, "NotImplemented");
    }
  }

  const { url, close } = await listen(async (request, response) => {
    // As in S3, a request whose sender dies takes no effect.
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    const logged = describeRequest(request, body);
    requests.push(logged);
    const answer = (await before?.(logged)) ?? faults.filter((fault) => strikes(fault, logged))[0]?.answer;
    const reply = typeof answer === "number" ? failure(answer, CODES[answer]) : serve(logged, request, body);
    const whole = typeof reply.body === "object" ? reply.body : [Buffer.from(reply.body ?? "")];
    const size = sizeOf(whole);
    const pieces = rangeOf(whole, 0, request.method === "HEAD" ? 0 : answer === "cut" ? size >> 1 : size);
    const sent = pieces.length === 1 ? pieces[0] : Buffer.concat(pieces);
    Object.assign(logged, { status: reply.status, bytesReceived: sent.length });
    response.writeHead(reply.status, { ...reply.headers, "content-length": size });
    if (answer !== "cut") response.end(sent);
    else if (sent.length > 0) response.write(sent, () => response.destroy());
    else response.destroy();
  });
  return { url, env: awsEnvironment(url), objects, uploads, requests, faults, settings, put, close };
}

export type FakeS3 = Awaited<ReturnType<typeof startFakeS3>>;
