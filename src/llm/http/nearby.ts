/** Tells a server on this machine or its network from a hosted one. */

const PRIVATE_ADDRESS =
  /^(?:127|10|0|192\.168|172\.(?:1[6-9]|2\d|3[01])|100\.(?:6[4-9]|[7-9]\d|1[01]\d|12[0-7]))\.[\d.]+$/;
const PRIVATE_NAME = /^[^.:]+$|\.(?:localhost|local|lan|internal|home\.arpa|ts\.net)$|^\[(?:::1\]|f[cde])/;

export function isNearby(url: string): boolean {
  const { hostname } = new URL(url);
  return PRIVATE_ADDRESS.test(hostname) || PRIVATE_NAME.test(hostname);
}
