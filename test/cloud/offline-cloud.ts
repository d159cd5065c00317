import { type ChildProcess, execFile, spawn } from "node:child_process";
import { mkdtempSync, openSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { S3 } from "@aws-sdk/client-s3";
import { SFN } from "@aws-sdk/client-sfn";
import { tool } from "../../scripts/conda.ts";
import { S3Store } from "../../shared/store/s3-store.ts";
import { awsEnvironment, listen } from "../support/s3-request.ts";
import { BUCKET, resourcesOf, type Template } from "../support/template.ts";
import { startGateway } from "./gateway.ts";

const START_SECONDS = 180;
/** Each listens on two ports. */
const WEED_PARTS = ["s3", "master", "volume", "filer"];

async function freePorts(count: number): Promise<number[]> {
  const servers = await Promise.all(Array.from({ length: count }, () => listen(() => {})));
  await Promise.all(servers.map((server) => server.close()));
  return servers.map(({ url }) => Number(new URL(url).port));
}

/** Synthesizes the app of cdk.json from the last build, which other tests may be running. */
async function synthesize(output: string, props: object) {
  const env = { ...process.env, CDK_DISABLE_CLI_TELEMETRY: "true", CDK_DISABLE_VERSION_CHECK: "true" };
  const flags = [
    "--quiet",
    "--build=true",
    "--no-notices",
    "--no-lookups",
    "--output",
    output,
    "-c",
    `factorfold=${JSON.stringify(props)}`,
  ];
  await promisify(execFile)("npx", ["cdk", "synth", ...flags], { env });
  const templateFile = join(output, "Factorfold.template.json");
  const template: Template = JSON.parse(readFileSync(templateFile, "utf8"));
  return {
    template,
    templateFile,
    bundles: join(output, `${readdirSync(output).find((name) => name.startsWith("asset."))}`),
  };
}

function weedArguments(folder: string, ports: number[]): string[] {
  const identities = ["user", "ak", "plan", "fit", "orient", "encode", "reduce", "notify", "watch"].map((name) => ({
    name,
    credentials: [{ accessKey: name, secretKey: "sk" }],
    actions: ["Admin"],
  }));
  writeFileSync(join(folder, "s3.json"), JSON.stringify({ identities }));
  const listeners = WEED_PARTS.flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);
  const flags = {
    dir: folder,
    ip: "127.0.0.1",
    "ip.bind": "127.0.0.1",
    ...Object.fromEntries(listeners.map((listener, i) => [listener, ports[i]])),
    "master.telemetry": false,
    "master.volumeSizeLimitMB": 1024,
    "volume.max": 50,
    s3: true,
    "s3.config": "s3.json",
    "s3.port.iceberg": 0,
    "s3.localSocket": join(folder, "s3.sock"),
    "filer.localSocket": join(folder, "filer.sock"),
  };
  return ["server", ...Object.entries(flags).map(([flag, value]) => `-${flag}=${value}`)];
}

/**
 * The synthesized stack on this machine: moto executes its state machine, SeaweedFS is S3, and its bundles run on
 * this Node. It points this process's AWS variables there.
 */
export async function startOfflineCloud(props: object = {}) {
  const tools = { python: tool("cloud", "python"), weed: tool("cloud", "weed") };
  const [moto, ...weedPorts] = await freePorts(1 + 2 * WEED_PARTS.length);
  const folder = mkdtempSync(join(tmpdir(), "factorfold-cloud-"));
  const servers: ChildProcess[] = [];
  let gateway: Awaited<ReturnType<typeof startGateway>> | undefined;

  function close(): void {
    for (const server of servers) server.kill("SIGKILL");
    gateway?.lambdas.close();
    gateway?.close();
    // No flag moves these sockets into the folder.
    const sockets = WEED_PARTS.map((part, i) => `/tmp/seaweedfs-${part}-grpc-${weedPorts[2 * i + 1]}.sock`);
    for (const path of [folder, ...sockets]) rmSync(path, { recursive: true, force: true, maxRetries: 5 });
  }
  process.once("exit", close);

  /** Starts a server, and returns a function that repeats a call until the server takes it. */
  function serve(name: string, program: string, args: string[], env = {}) {
    const logFile = join(folder, `${name}.log`);
    const log = openSync(logFile, "w");
    const server = spawn(program, args, { cwd: folder, env: { ...process.env, ...env }, stdio: ["ignore", log, log] });
    servers.push(server);
    return async (call: () => Promise<unknown>): Promise<void> => {
      for (const deadline = Date.now() + START_SECONDS * 1000; ; await sleep(250)) {
        const error = await call().then(() => undefined, String);
        if (!error) return;
        if (server.exitCode === null && Date.now() < deadline) continue;
        throw new Error(`${name} did not start: ${error}\n${readFileSync(logFile, "utf8").slice(-2000)}`);
      }
    };
  }

  try {
    Object.assign(process.env, awsEnvironment(`http://127.0.0.1:${moto}`));
    const whenWeedTakes = serve("SeaweedFS", tools.weed, weedArguments(folder, weedPorts));
    const { bundles, ...synthesized } = await synthesize(join(folder, "cdk.out"), props);
    const variables = resourcesOf(synthesized.template, "AWS::Lambda::Function").map(
      (one) => one.Environment?.Variables,
    );
    gateway = await startGateway({ moto, s3: weedPorts[0] }, bundles, Object.assign({}, ...variables));
    const launcher = [join(import.meta.dirname, "moto-launcher.py"), "-H", "127.0.0.1", "-p", `${moto}`];
    const whenMotoTakes = serve("moto", tools.python, launcher, { MOTO_PORT: new URL(gateway.url).port });

    const env = awsEnvironment(gateway.url, "user");
    Object.assign(process.env, env);
    const [s3, sfn] = [new S3({ forcePathStyle: true, maxAttempts: 1 }), new SFN({ maxAttempts: 1 })];
    const [machine] = resourcesOf(synthesized.template, "AWS::StepFunctions::StateMachine");
    const { StateMachineName: name, DefinitionString: definition, RoleArn: roleArn } = machine;
    await whenMotoTakes(() => sfn.createStateMachine({ name, definition, roleArn }));
    await whenWeedTakes(() => s3.createBucket({ Bucket: BUCKET }));
    await whenWeedTakes(() => new S3Store(`s3://${BUCKET}`).write("ready", new Uint8Array(2 ** 16)));
    return { ...gateway, ...synthesized, env, tools, folder, sfn, close };
  } catch (error) {
    close();
    throw error;
  }
}

export type OfflineCloud = Awaited<ReturnType<typeof startOfflineCloud>>;
