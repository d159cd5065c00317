import { setTimeout as sleep } from "node:timers/promises";
import { S3Client, type S3ServiceException } from "@aws-sdk/client-s3";
import { messageOf } from "../errors.ts";

const ATTEMPTS = 6;
const FIRST_PAUSE_MS = 100;

type AwsError = Partial<S3ServiceException & NodeJS.ErrnoException & { $metadata: { clockSkewCorrected?: true } }>;

export const statusOf = (error: unknown): number => (error as AwsError).$metadata?.httpStatusCode ?? 0;

export function newS3Client(): S3Client {
  return new S3Client({
    forcePathStyle: Boolean(process.env.AWS_ENDPOINT_URL_S3 ?? process.env.AWS_ENDPOINT_URL),
    followRegionRedirects: true,
    // The SDK retries neither a 409 nor a body that breaks off, so `retrying` does it all.
    maxAttempts: 1,
    requestHandler: { connectionTimeout: 10_000, socketTimeout: 60_000 },
    // The signature already covers every byte sent, and not every S3-compatible server knows the newer checksums.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
  });
}

function isTransient(error: unknown): boolean {
  const { name = "", code, $metadata } = error as AwsError;
  if (code || $metadata?.clockSkewCorrected || /Timeout|^(InternalError|SlowDown)$/.test(name)) return true;
  return [409, 429, 500, 502, 503, 504].includes(statusOf(error));
}

/** Exponential backoff with full jitter. */
export async function retrying<T>(call: () => Promise<T>, attempt = 1): Promise<T> {
  try {
    return await call();
  } catch (error) {
    if (attempt === ATTEMPTS || !isTransient(error)) throw error;
    await sleep(Math.random() * FIRST_PAUSE_MS * 2 ** (attempt - 1));
    return retrying(call, attempt + 1);
  }
}

/** Why a call to any AWS service failed and what to do, to follow a colon. */
export function reasonOf(error: unknown): string {
  const { name = "", code } = error as AwsError;
  const message = messageOf(error).split("\n")[0].replace(/\.$/, "");
  if (name === "CredentialsProviderError") {
    return `no AWS credentials were found (${message}). Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY`;
  }
  if (message === "Region is missing") return "no AWS region is set. Set AWS_REGION, or give your profile a region";
  if (/^(ExpiredToken|InvalidAccessKeyId|InvalidSignature|SignatureDoesNotMatch|UnrecognizedClient)/.test(name)) {
    return `AWS did not accept the credentials (${name}). Sign in again, or correct them`;
  }
  if (/^KMS\.|\bkms:/.test(`${name} ${message}`)) {
    return `the bucket's KMS key could not be used (${message}). Allow kms:Decrypt and kms:GenerateDataKey on it; in a stack, give it as encryptionKey`;
  }
  if (statusOf(error) === 403 || name.startsWith("AccessDenied")) {
    // An answer to HEAD has no body, so it has no message.
    const detail = name.startsWith("AccessDenied") ? ` (${message})` : "";
    return `access was denied${detail}. Check that the credentials are current and that their policy allows it`;
  }
  if (code) return `the connection failed (${code}). Check the network and AWS_ENDPOINT_URL, and run again`;
  return isTransient(error) ? `the service kept failing (${statusOf(error) || name}). Run again later` : message;
}
