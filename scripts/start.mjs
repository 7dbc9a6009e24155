// `npm start`: runs the built command as if the user had typed it in their own folder.
import { fileURLToPath } from "node:url";

const command = new URL("../dist/turnstile.js", import.meta.url);
const npmAdded = /^(npm_(package|lifecycle)_|npm_config_(local_)?prefix$|INIT_CWD$)/;

process.chdir(process.env.INIT_CWD ?? ".");
process.env.PWD = process.cwd();
process.argv[1] = fileURLToPath(command);
// The agent's own commands, such as a project's `npm test`, must not take this package for theirs.
for (const name of Object.keys(process.env)) if (npmAdded.test(name)) delete process.env[name];
const tools = fileURLToPath(new URL("../node_modules/.bin", import.meta.url));
process.env.PATH = process.env.PATH?.split(":")
  .filter((folder) => folder !== tools)
  .join(":");

await import(command.href);
