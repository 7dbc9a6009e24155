/** A shell command as the approval policy sees it. */

export interface ParsedCommand {
  text: string;
}
