/** Sizes past which input is refused, in bytes. */
const MIB = 1 << 20;

export const LIMITS = {
  prompt: 8 * MIB,
  /** A config, an `.mcp.json` or a skill. */
  settingsFile: MIB,
  editedFile: 32 * MIB,
  reply: 16 * MIB,
  read: MIB / 4,
} as const;
