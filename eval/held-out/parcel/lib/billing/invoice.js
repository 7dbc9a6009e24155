const VAT_PERCENT = 20;

const DISCOUNT_TIERS = [
  { parcels: 1000, percent: 15 },
  { parcels: 250, percent: 8 },
  { parcels: 50, percent: 3 },
];

function volumeDiscount(count, pence) {
  const tier = DISCOUNT_TIERS.find(({ parcels }) => count >= parcels);
  return Math.round((pence * (tier?.percent ?? 0)) / 100);
}

export function monthlyInvoice(shop, shipments) {
  const billed = shipments.filter((shipment) => shipment.shop === shop.id && shipment.status !== "cancelled");
  const gross = billed.reduce((sum, { pence }) => sum + pence, 0);
  const net = gross - volumeDiscount(billed.length, gross);
  const vat = shop.vatExempt ? 0 : Math.round((net * VAT_PERCENT) / 100);
  return { shop: shop.id, parcels: billed.length, net, vat, total: net + vat };
}
