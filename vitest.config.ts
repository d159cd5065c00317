import { defineConfig } from "vitest/config";

/** Suites that need more than Node. Each is a folder of `test/` and has a script of its own. */
const lanes = ["reference", "browser", "cloud", "package"];

const common = {
  maxWorkers: "100%",
  // A test whose loops never reach an assertion fails.
  expect: { requireAssertions: true },
  testTimeout: 180_000,
  hookTimeout: 600_000,
  // No test can reach AWS: the SDK and the CDK get dummy keys and a closed loopback port.
  env: {
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_ACCESS_KEY_ID: "ak",
    AWS_SECRET_ACCESS_KEY: "sk",
    AWS_REGION: "us-east-1",
    AWS_ENDPOINT_URL: "http://127.0.0.1:9",
    CDK_DISABLE_CLI_TELEMETRY: "true",
    CDK_DISABLE_VERSION_CHECK: "true",
  },
};

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...common,
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: lanes.map((lane) => `test/${lane}/**`),
        },
      },
      ...lanes.map((name) => ({
        test: { ...common, name, include: [`test/${name}/**/*.test.ts`], globalSetup: "test/support/install-tools.ts" },
      })),
    ],
  },
});
