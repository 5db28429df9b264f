// The dates and guests of a stay, and what may be wrong with them.

/** @typedef {{from: string, to: string, guests: string}} Stay */

const DAY_MILLISECONDS = 24 * 60 * 60 * 1000;
const [MOST_NIGHTS, MOST_GUESTS] = [90, 99];

/** Returns the number of a date's day, or NaN. @param {string} date */
const dayOf = (date) => (/^\d{4}-\d\d-\d\d$/.test(date) ? Date.parse(date) / DAY_MILLISECONDS : NaN);

/** @param {Stay} stay */
export const nightsOf = ({ from, to }) => dayOf(to) - dayOf(from);

/** Returns the first input that is at fault, and why. @param {Stay} stay @returns {[keyof Stay, string] | undefined} */
export function faultOf(stay) {
  const { from, to, guests } = stay;
  // It is still yesterday somewhere.
  const earliest = Math.floor(Date.now() / DAY_MILLISECONDS) - 1;
  const people = Number(guests || 1);
  if (!from && !to) return guests ? ["from", "Choose dates, to find a room for your guests."] : undefined;
  if (Number.isNaN(dayOf(from))) return ["from", "Choose a check-in date too."];
  if (dayOf(from) < earliest) return ["from", "That check-in date has passed."];
  if (Number.isNaN(dayOf(to))) return ["to", "Choose a check-out date too."];
  if (nightsOf(stay) < 1) return ["to", "Check-out must be after check-in."];
  if (nightsOf(stay) > MOST_NIGHTS) return ["to", `A stay can be up to ${MOST_NIGHTS} nights long.`];
  if (!Number.isInteger(people) || people < 1 || people > MOST_GUESTS) return ["guests", `Give from 1 to ${MOST_GUESTS} guests.`];
  return undefined;
}

/** Returns a stay's conditions, unless it is absent or at fault. @param {Stay} stay */
export function stayOf(stay) {
  if (!stay.from || faultOf(stay)) return undefined;
  return { check_in: stay.from, check_out: stay.to, guests: Number(stay.guests) };
}
