import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { request as httpRequest, type IncomingMessage, type ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { startLambdas } from "../support/lambda.ts";
import { describeRequest, listen, type S3Request } from "../support/s3-request.ts";

/** Set by a test, to disturb a run. */
export interface Script {
  /** Before each invocation of a function. */
  invoke?(step: string, event: object): "throttle" | "kill" | undefined | Promise<undefined>;
  /** Before each request to S3, which is denied if this gives true. */
  deny?(request: S3Request): boolean | Promise<boolean>;
}

/** Returns the status and the length of the answer. */
async function forward(port: number, request: IncomingMessage, body: Buffer, response: ServerResponse) {
  const { expect: _, ...headers } = request.headers;
  const outgoing = httpRequest({
    host: "127.0.0.1",
    port,
    method: request.method,
    path: request.url,
    headers,
    agent: false,
  });
  outgoing.on("error", () => {}); // a reset after the answer; any other fails one of the two waits below
  const [answer]: IncomingMessage[] = await once(outgoing.end(body), "response");
  const bytes = await buffer(answer);
  response.writeHead(Number(answer.statusCode), answer.headers).end(bytes);
  return { status: answer.statusCode, bytesReceived: bytes.length };
}

/** One endpoint for all services: it answers Lambda's Invoke and SNS's Publish itself, and passes the rest to moto and SeaweedFS. */
export async function startGateway(ports: { moto: number; s3: number }, bundles: string, env: object) {
  const requests: S3Request[] = [];
  const script: Script = {};
  /** What was published to SNS. */
  const messages: Record<string, string>[] = [];

  async function invoke(step: string, event: object, response: ServerResponse): Promise<void> {
    const fault = await script.invoke?.(step, event);
    response.setHeader("x-amzn-requestid", randomUUID());
    if (fault === "throttle") {
      response.writeHead(429, { "x-amzn-errortype": "TooManyRequestsException" }).end('{"message":"Rate Exceeded."}');
      return;
    }
    const { error, payload } = await lambdas.invoke(step, event, fault === "kill");
    response.writeHead(200, error && { "x-amz-function-error": "Unhandled" }).end(JSON.stringify(error ?? payload));
  }

  async function route(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const body = await buffer(request);
    const step = /^\/2015-03-31\/functions\/.*%3A(\w+)\/invocations/.exec(`${request.url}`)?.[1];
    if (step) return invoke(step, JSON.parse(body.toString()), response);
    if (request.headers["x-amz-target"]) return forward(ports.moto, request, body, response);
    if (request.headers.authorization?.includes("/sns/")) {
      messages.push(Object.fromEntries(new URLSearchParams(body.toString())));
      return response.end("<PublishResponse><PublishResult/></PublishResponse>");
    }
    const logged = describeRequest(request, body);
    // This is the key that moto signs with.
    if (logged.caller === "ak") logged.caller = "states";
    requests.push(logged);
    if (await script.deny?.(logged))
      return response.writeHead(403).end("<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>");
    return Object.assign(logged, await forward(ports.s3, request, body, response));
  }

  const server = await listen((request, response) => route(request, response).catch(() => response.destroy()));
  const lambdas = startLambdas(bundles, server.url, env);
  return { ...server, requests, script, messages, lambdas };
}
