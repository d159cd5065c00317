import { paginateListStateMachines, SFN } from "@aws-sdk/client-sfn";
import { FactorfoldError, InputError } from "../errors.ts";
import { suggest } from "../job/suggest.ts";
import { reasonOf } from "../store/s3-client.ts";
import type { Deployment } from "./deployment.ts";

/** A deployed stack, found by the name of its state machine. */
export interface Stack {
  name: string;
  sfn: SFN;
  stateMachineArn: string;
  deployment: Deployment;
}

/** Runs calls to Step Functions, and puts a failure in plain words. */
export function calling<T>(aim: string, calls: () => Promise<T>): Promise<T> {
  return calls().catch((error) => {
    if (error instanceof FactorfoldError) throw error;
    throw new FactorfoldError(`Could not ${aim}: ${reasonOf(error)}.`, { cause: error });
  });
}

export function findStack(name: string): Promise<Stack> {
  const sfn = new SFN({ maxAttempts: 6, requestHandler: { connectionTimeout: 10_000, socketTimeout: 60_000 } });
  return calling(`look for the stack ${name}`, async () => {
    const machines = [];
    for await (const page of paginateListStateMachines({ client: sfn }, {}))
      machines.push(...(page.stateMachines ?? []));
    const stateMachineArn = machines.find((machine) => machine.name === name)?.stateMachineArn;
    if (!stateMachineArn) {
      const hint =
        machines.length > 0
          ? suggest(
              name,
              machines.map((machine) => `${machine.name}`),
            )
          : "";
      throw new InputError(
        `There is no stack ${name} in ${await sfn.config.region()}.${hint} Deploy it with \`npx cdk deploy\`, ` +
          "or choose another with --stack, AWS_REGION or AWS_PROFILE.",
      );
    }
    const { definition = "" } = await sfn.describeStateMachine({ stateMachineArn });
    const deployment = JSON.parse(definition).States.Plan?.Parameters?.Payload?.deployment;
    if (!deployment)
      throw new InputError(`The state machine ${name} is not factorfold's. Choose another with --stack.`);
    return { name, sfn, stateMachineArn, deployment };
  });
}

/** The name of the execution that was started last. */
export async function lastExecution({ name, sfn, stateMachineArn }: Stack): Promise<string> {
  const { executions } = await calling("list the runs", () => sfn.listExecutions({ stateMachineArn, maxResults: 1 }));
  if (executions?.[0]?.name) return executions[0].name;
  throw new InputError(`The stack ${name} has run nothing yet. Start a job with \`factorfold run PANEL --cloud\`.`);
}
