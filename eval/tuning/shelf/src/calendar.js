const DAY_MS = 86_400_000;

const HOLIDAYS = ["01-01", "05-01", "12-25"];

export function addDays(day, count) {
  return new Date(Date.parse(day) + count * DAY_MS).toISOString().slice(0, 10);
}

export function daysBetween(from, to) {
  return Math.round((Date.parse(to) - Date.parse(from)) / DAY_MS);
}

/** The library is closed on Sundays and public holidays. */
export function isClosed(day) {
  return new Date(day).getUTCDay() === 0 || HOLIDAYS.includes(day.slice(5));
}

export function nextOpenDay(day) {
  return isClosed(day) ? nextOpenDay(addDays(day, 1)) : day;
}
