import { text } from "node:stream/consumers";
import { afterAll, beforeEach, describe, expect, it, vi } from "vitest";
import { follow, resume } from "../../shared/cloud/execution.ts";
import { findStack, lastExecution } from "../../shared/cloud/stack.ts";
import { InputError } from "../../shared/errors.ts";
import { listen } from "../support/s3-request.ts";

// Canned answers of Step Functions, for what moto cannot do: redrives, time-outs and refusals.
const stateMachineArn = "arn:aws:states:us-east-1:123456789012:stateMachine:Factorfold";
const definition = JSON.stringify({
  States: { Plan: { Parameters: { Payload: { deployment: { bucket: "s3://b/" } } } } },
});
let answers: Record<string, object>;
let calls: [string, object][];

const server = await listen(async (request, response) => {
  const action = `${request.headers["x-amz-target"]}`.split(".")[1];
  calls.push([action, JSON.parse(await text(request))]);
  if (action === "RedriveExecution") Object.assign(answers.DescribeExecution, { redriveCount: 1 });
  const answer = typeof answers[action] === "function" ? answers[action](calls.at(-1)[1]) : (answers[action] ?? {});
  response.writeHead("__type" in answer ? 400 : 200).end(JSON.stringify(answer));
});
afterAll(server.close);
beforeEach(() => {
  vi.unstubAllEnvs();
  vi.stubEnv("AWS_ENDPOINT_URL", server.url);
  calls = [];
  answers = {
    ListStateMachines: { stateMachines: [{ name: "Factorfold", stateMachineArn }] },
    DescribeStateMachine: { definition },
    DescribeStateMachineForExecution: { definition },
  };
});

describe("finding a stack", () => {
  it("suggests a name", async () => {
    await expect(findStack("factorfold")).rejects.toThrow("no stack factorfold in us-east-1. Did you mean Factorfold?");
  });

  it("refuses someone else's state machine", async () => {
    answers.DescribeStateMachine = { definition: '{"States":{}}' };
    await expect(findStack("Factorfold")).rejects.toThrow(InputError);
  });

  it("explains a refusal and missing credentials", async () => {
    answers.ListStateMachines = { __type: "AccessDeniedException", message: "Not allowed to list" };
    await expect(findStack("Factorfold")).rejects.toThrow("access was denied (Not allowed to list)");
    for (const file of ["AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"]) vi.stubEnv(file, "no-such-file");
    vi.stubEnv("AWS_ACCESS_KEY_ID", undefined);
    await expect(findStack("Factorfold")).rejects.toThrow(
      "Could not look for the stack Factorfold: no AWS credentials",
    );
  });

  it("says when it has run nothing, or not that run", async () => {
    answers.DescribeExecution = { __type: "ExecutionDoesNotExist" };
    const stack = await findStack("Factorfold");
    await expect(lastExecution(stack)).rejects.toThrow("has run nothing yet");
    await expect(follow(stack, "x", { wait: false })).rejects.toThrow("has no run x");
  });
});

describe("following", () => {
  it("counts stored and fitted tasks", async () => {
    const input = JSON.stringify({ tasks: { total: 10, reused: 3 } });
    answers.DescribeExecution = { status: "RUNNING" };
    answers.GetExecutionHistory = {
      events: [{ stateEnteredEventDetails: { name: "Fit", input } }, { mapRunStartedEventDetails: { mapRunArn: "m" } }],
    };
    answers.DescribeMapRun = { itemCounts: { succeeded: 4 } };
    const { progress } = await follow(await findStack("Factorfold"), "x", { wait: false });
    expect(progress).toEqual({ stage: "fit", done: 7, total: 10, reused: 3 });
  });

  it("stops waiting on a signal, and leaves the run alone", async () => {
    answers.DescribeExecution = { status: "RUNNING" };
    const controller = new AbortController();
    const options = { wait: true, signal: controller.signal, onProgress: () => controller.abort() };
    await expect(follow(await findStack("Factorfold"), "x", options)).rejects.toThrow();
    expect(calls.slice(2).map(([action]) => action)).toEqual(["DescribeExecution", "GetExecutionHistory"]);
  });

  it("asks for a Map's count once in many looks, and goes on if that is throttled", async () => {
    const input = JSON.stringify({ tasks: { total: 10, reused: 3 } });
    answers.DescribeExecution = { status: "RUNNING" };
    answers.GetExecutionHistory = {
      events: [{ stateEnteredEventDetails: { name: "Fit", input } }, { mapRunStartedEventDetails: { mapRunArn: "m" } }],
    };
    answers.DescribeMapRun = { __type: "ThrottlingException" };
    const [controller, seen] = [new AbortController(), []];
    const onProgress = ({ done }) => seen.push(done) === 3 && controller.abort();
    await expect(
      follow(await findStack("Factorfold"), "x", { wait: true, signal: controller.signal, onProgress }),
    ).rejects.toThrow("aborted");
    expect([seen, calls.filter(([action]) => action === "DescribeMapRun").length]).toEqual([[3, 3, 3], 1]);
  });

  it.each([
    ["Plan", "Runtime.OutOfMemory", "plan function ran out of memory.*memory.plan"],
    ["Orient", "Runtime.ExitError", "orient function was killed.*memory.reduce"],
    ["Encode", "Runtime.OutOfMemory", "encode function ran out of memory.*memory.fit"],
    ["Reduce", "Sandbox.Timedout", "reduce function ran out of time.*timeouts.callSeconds"],
  ])("says what to raise when %s ends in %s", async (name, error, advice) => {
    const inMap = name === "Encode";
    const failed = { name: "x", status: "FAILED" };
    answers.DescribeExecution = ({ executionArn }) => ({
      ...failed,
      error: inMap && executionArn !== "item" ? "States.ExceedToleratedFailureThreshold" : error,
    });
    answers.ListExecutions = { executions: [{ executionArn: "item" }] };
    answers.GetExecutionHistory = {
      events: [{ stateEnteredEventDetails: { name } }, inMap ? { mapRunStartedEventDetails: { mapRunArn: "m" } } : {}],
    };
    await expect(follow(await findStack("Factorfold"), "x", { wait: true })).rejects.toThrow(new RegExp(advice));
  });

  it("reports a time-out", async () => {
    answers.DescribeExecution = { name: "x", status: "TIMED_OUT" };
    await expect(follow(await findStack("Factorfold"), "x", { wait: true })).rejects.toThrow(
      /timed out.*factorfold resume x/s,
    );
  });
});

describe("resuming", () => {
  it.each([{ definition: "{}" }, { __type: "AccessDeniedException" }])(
    "starts anew if the definition was, or may be, another: %j",
    async (then) => {
      answers.DescribeExecution = { status: "FAILED", redriveStatus: "REDRIVABLE", input: "{}" };
      answers.DescribeStateMachineForExecution = then;
      expect(await resume(await findStack("Factorfold"), "x")).not.toBe("x");
      expect(calls.map(([action]) => action)).not.toContain("RedriveExecution");
    },
  );

  it.each([
    [{ status: "FAILED", redriveStatus: "REDRIVABLE" }, "RedriveExecution"],
    [{ status: "FAILED", redriveStatus: "NOT_REDRIVABLE" }, "StartExecution"],
    [{ status: "FAILED", redriveStatus: "REDRIVABLE", error: "IncompleteRunError" }, "StartExecution"],
    [{ status: "RUNNING" }, "DescribeExecution"],
  ])("%j leads to %s", async (execution, action) => {
    answers.DescribeExecution = { ...execution, executionArn: "arn", input: '{"panel":"inputs/a.csv"}' };
    const name = await resume(await findStack("Factorfold"), "x");
    const [called, request] = calls.find(([called]) => /^(Redrive|Start)/.test(called)) ?? calls.at(-1);
    expect(called).toBe(action);
    if (action !== "StartExecution") expect(name).toBe("x");
    else expect(request).toEqual({ stateMachineArn, name, input: '{"panel":"inputs/a.csv"}' });
  });
});
