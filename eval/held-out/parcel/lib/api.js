import { createHash } from "node:crypto";
import { maskPhone } from "./booking/address.js";
import { book } from "./booking/book.js";
import { renderLabel } from "./booking/label.js";
import { latestScan } from "./tracking/status.js";

function shopOfKey(state, header = "") {
  const digest = createHash("sha256").update(header.replace(/^Bearer /, "")).digest("hex");
  return [...state.shops.values()].find((shop) => shop.keyDigest === digest);
}

function publicView(shipment) {
  return { status: shipment.status, last: latestScan(shipment), phone: maskPhone(shipment.address.phone ?? "") };
}

export function handle(state, { method, path, headers, body }, now) {
  const [, resource, number] = path.split("/");
  const shipment = state.shipments.get(number);
  if (resource === "track") return shipment ? { status: 200, body: publicView(shipment) } : { status: 404 };
  const shop = shopOfKey(state, headers.authorization);
  if (!shop) return { status: 401 };
  if (method === "POST" && resource === "shipments") return { status: 201, body: book(state, shop, body, now) };
  if (resource === "labels" && shipment?.shop === shop.id) return { status: 200, body: renderLabel(shipment) };
  return { status: 404 };
}
