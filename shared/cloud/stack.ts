import { paginateListStateMachines, SFN } from "@aws-sdk/client-sfn";
import { FactorfoldError, InputError } from "../errors.ts";
import { suggest } from "../job/suggest.ts";
import { reasonOf } from "../store/s3-client.ts";
import type { Deployment } from "./deployment.ts";

/** A stack's state machine, which has the name that `--stack` takes. */
export interface Machine {
  name: string;
  stateMachineArn: string;
  sfn: SFN;
  /** For a call whose quota is so low that trying again would only use it up. */
  sfnOnce: SFN;
}

/** A deployed stack, as it is now. */
export interface Stack extends Machine {
  definition: string;
  deployment: Deployment;
}

const newClient = (maxAttempts: number): SFN =>
  new SFN({ maxAttempts, requestHandler: { connectionTimeout: 10_000, socketTimeout: 60_000 } });

export const connect = (name: string, stateMachineArn: string, sfn = newClient(6)): Machine => ({
  name,
  stateMachineArn,
  sfn,
  sfnOnce: newClient(1),
});

/** Runs calls to Step Functions, and puts a failure in plain words. */
export function calling<T>(aim: string, calls: () => Promise<T>): Promise<T> {
  return calls().catch((error) => {
    if (error instanceof FactorfoldError) throw error;
    throw new FactorfoldError(`Could not ${aim}: ${reasonOf(error)}.`, { cause: error });
  });
}

export function findStack(name: string): Promise<Stack> {
  const sfn = newClient(6);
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
    return { ...connect(name, stateMachineArn, sfn), definition, deployment };
  });
}

/** The name of the execution that was started last. */
export async function lastExecution({ name, sfn, stateMachineArn }: Stack): Promise<string> {
  const { executions } = await calling("list the runs", () => sfn.listExecutions({ stateMachineArn, maxResults: 1 }));
  if (executions?.[0]?.name) return executions[0].name;
  throw new InputError(`The stack ${name} has run nothing yet. Start a job with \`factorfold run PANEL --cloud\`.`);
}
