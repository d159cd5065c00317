/** A key within a run's folder or its plan's, and the path of the output that it belongs to. */
const OF_A_RUN = /^(.*\/)?(?:runs|work\/plans)\/\d{8}T\d{9}Z-[0-9a-f]{8}\//;

/** The objects of a folder, without any of factorfold's outputs that lie in it. */
export function withoutOutputs<T extends { key: string }>(objects: T[]): T[] {
  const outputs = new Set(
    objects.flatMap(
      ({ key }) =>
        OF_A_RUN.exec(key)
          ?.slice(1)
          .map((path) => path ?? "") ?? [],
    ),
  );
  const folders = [...outputs].flatMap((out) =>
    ["latest/", "runs/", "work/", "demo-market/"].map((name) => out + name),
  );
  return objects.filter(({ key }) => !folders.some((folder) => key.startsWith(folder)));
}
