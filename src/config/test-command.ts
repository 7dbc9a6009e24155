/** Guesses the command that runs a project's tests, from the files at its root. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { readSettingsFile } from "./settings-file.ts";

/** The first that fits wins. */
const SIGNS: { file: string; holding?: RegExp; command: string }[] = [
  { file: "Cargo.toml", command: "cargo test" },
  { file: "go.mod", command: "go test ./..." },
  { file: "pytest.ini", command: "pytest" },
  { file: "conftest.py", command: "pytest" },
  { file: "pyproject.toml", holding: /pytest/, command: "pytest" },
  { file: "setup.cfg", holding: /pytest/, command: "pytest" },
  { file: "tox.ini", holding: /pytest/, command: "pytest" },
  { file: "gradlew", command: "./gradlew test" },
  { file: "mvnw", command: "./mvnw test" },
  { file: "pom.xml", command: "mvn test" },
  { file: "mix.exs", command: "mix test" },
  { file: "Package.swift", command: "swift test" },
  { file: ".rspec", command: "bundle exec rspec" },
  { file: "Makefile", holding: /^test\s*:(?!=)/m, command: "make test" },
  { file: "Makefile", holding: /^check\s*:(?!=)/m, command: "make check" },
];
const LOCK_FILES = { "pnpm-lock.yaml": "pnpm test", "yarn.lock": "yarn test", "bun.lock": "bun run test" };

export function testCommandOf(workspace: string): string | undefined {
  const has = (file: string): boolean => existsSync(join(workspace, file));
  if (hasTestScript(workspace)) return Object.entries(LOCK_FILES).find(([file]) => has(file))?.[1] ?? "npm test";
  const command = SIGNS.find(
    ({ file, holding }) => has(file) && (!holding || holding.test(textOf(workspace, file))),
  )?.command;
  return command === "pytest" && has("uv.lock") ? "uv run pytest" : command;
}

function hasTestScript(workspace: string): boolean {
  try {
    const script: unknown = JSON.parse(textOf(workspace, "package.json")).scripts.test;
    // `npm init` writes a script that only fails.
    return typeof script === "string" && !script.includes("no test specified");
  } catch {
    return false;
  }
}

/** A project file that cannot be read only means that there is no guess. */
function textOf(workspace: string, file: string): string {
  try {
    return readSettingsFile(join(workspace, file)) ?? "";
  } catch {
    return "";
  }
}
