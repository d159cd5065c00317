import { createServer, type IncomingMessage, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";

/** One request to S3, as a log keeps it. */
export interface S3Request {
  method: string;
  /** As in the API, such as `GetObject` or `UploadPartCopy`. */
  operation: string;
  /** The access key that signed it. */
  caller: string;
  bucket: string;
  /** The object's key, the prefix of a list, or the first key of a delete. */
  key: string;
  /** The keys of a delete. */
  keys: string[];
  /** `bucket/key`, for a copy. */
  source?: string;
  status: number;
  bytesSent: number;
  bytesReceived: number;
}

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

/** The text of each `<tag>`. */
export function textsOf(xml: Buffer, tag: string): string[] {
  const matches = xml.toString().matchAll(new RegExp(`<${tag}>(.*?)</${tag}>`, "gs"));
  return Array.from(matches, ([, text]) => text.replace(/&(\w+);/g, (_, name) => ENTITIES[name]));
}

export const queryOf = ({ url = "" }: IncomingMessage) => new URLSearchParams(url.split("?")[1]);

/** Reads a path-style request. The server fills in `status` and `bytesReceived`. */
export function describeRequest(request: IncomingMessage, body: Buffer): S3Request {
  const { method = "", url = "", headers } = request;
  const query = queryOf(request);
  const [, bucket, ...path] = url.split("?")[0].split("/").map(decodeURIComponent);
  const copied = headers["x-amz-copy-source"] as string | undefined;
  const operations: Record<string, string> = query.has("uploadId")
    ? { PUT: copied ? "UploadPartCopy" : "UploadPart", POST: "CompleteMultipartUpload", DELETE: "AbortMultipartUpload" }
    : {
        GET: query.has("list-type") ? "ListObjectsV2" : "GetObject",
        HEAD: path.join("") ? "HeadObject" : "HeadBucket",
        PUT: copied ? "CopyObject" : "PutObject",
        POST: query.has("delete") ? "DeleteObjects" : "CreateMultipartUpload",
      };
  const keys = query.has("delete") ? textsOf(body, "Key") : [];
  return {
    method,
    operation: operations[method],
    caller: /Credential=([^/]+)/.exec(headers.authorization ?? "")?.[1] ?? "",
    bucket,
    key: query.get("prefix") ?? keys[0] ?? path.join("/"),
    keys,
    source: copied && decodeURIComponent(copied),
    status: 0,
    bytesSent: body.length,
    bytesReceived: 0,
  };
}

/** How many requests of each kind were made, and the bytes of their bodies in each direction. */
export function trafficOf(requests: S3Request[]) {
  const traffic = { requests: {} as Record<string, number>, bytesSent: 0, bytesReceived: 0 };
  for (const { operation, bytesSent, bytesReceived } of requests) {
    traffic.requests[operation] = (traffic.requests[operation] ?? 0) + 1;
    traffic.bytesSent += bytesSent;
    traffic.bytesReceived += bytesReceived;
  }
  return traffic;
}

/** Serves on a free loopback port. */
export async function listen(listener: RequestListener): Promise<{ url: string; close(): Promise<void> }> {
  const server = createServer({ keepAliveTimeout: 600_000 }, listener);
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}

/** Points the SDK at a loopback server, and at nothing else. */
export const awsEnvironment = (endpoint: string, accessKey = "ak") => ({
  AWS_ENDPOINT_URL: endpoint,
  AWS_ACCESS_KEY_ID: accessKey,
  AWS_SECRET_ACCESS_KEY: "sk",
  AWS_REGION: "us-east-1",
  AWS_EC2_METADATA_DISABLED: "true",
});
