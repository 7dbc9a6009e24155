// The import table of docs/architecture.md. A place may also import what the places in its row may.
const IMPORTS = {
  protocol: [],
  domain: ["protocol"],
  rules: ["domain"],
  context: ["domain"],
  machines: ["rules", "context"],
  llm: ["workspace"],
  workspace: ["domain"],
  tools: ["rules", "workspace"],
  storage: ["domain"],
  config: ["domain"],
  host: ["machines", "llm", "tools", "storage", "config"],
  service: ["host"],
  eval: ["host"],
  tui: ["protocol"],
  cli: ["service", "eval", "tui"],
};

const reach = (place) => [place, ...IMPORTS[place].flatMap(reach)];

module.exports = {
  forbidden: [
    ...Object.keys(IMPORTS).map((place) => ({
      name: `${place}-imports`,
      severity: "error",
      from: { path: `^src/${place}/` },
      to: { path: "^src/", pathNot: `^src/(${[...new Set(reach(place))].join("|")})/` },
    })),
    {
      name: "pure-places-do-no-io",
      severity: "error",
      from: { path: "^src/(protocol|domain|rules|context|machines)/" },
      to: { dependencyTypes: ["core"], path: "^(fs|child_process|net|http|https|os)(/|$)" },
    },
    {
      name: "no-cycles",
      severity: "error",
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
    },
  ],
  options: { doNotFollow: { path: "node_modules" }, tsPreCompilationDeps: true },
};
