// How the page puts a place's facts into words.

/** @import {Resource, Result} from "./server/answers.js" */

const NUMBERS = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const WEEKDAYS = new Intl.DateTimeFormat("en", { weekday: "short", timeZone: "UTC" });
/** A closing time that is further off than this names its day. */
const SAME_DAY_MILLISECONDS = 20 * 60 * 60 * 1000;

/** @param {number} number */
export const formatNumber = (number) => NUMBERS.format(number);

/** @param {number} number @param {string} one @param {string} several */
export const counted = (number, one, several = `${one}s`) => `${formatNumber(number)} ${number === 1 ? one : several}`;

/** Joins the parts that are present. @param {(string | false | undefined)[]} parts */
export const dotted = (parts) => parts.filter(Boolean).join(" · ");

/** @param {Resource} resource */
export const nameOf = ({ name, category }) => name?.trim() || `Unnamed ${category || "place"}`;

/** @param {Resource} resource */
export const ratingOf = ({ rating, rating_count: count }) => (rating === undefined ? "" : `★ ${rating}${count ? ` (${count})` : ""}`);

/** @param {Pick<Result, "resource" | "stay_price" | "room">} result */
export function priceOf({ resource, stay_price: stay, room }) {
  if (stay !== undefined) return dotted([room, `${formatNumber(stay)} for the stay`]);
  return dotted([room, resource.price !== undefined && `price ${formatNumber(resource.price)}`]);
}

/** @param {Result} result */
export const hasClosed = ({ open_until_local: until }) => until !== undefined && Date.parse(until) <= Date.now();

/** Gives the closing time by the place's own clock, wherever the browser is. @param {Result} result */
export function closingOf(result) {
  const until = result.open_until_local;
  if (!until) return "";
  const [date, clock] = until.split("T");
  const day = Date.parse(until) - Date.now() > SAME_DAY_MILLISECONDS ? `${WEEKDAYS.format(Date.parse(date))} ` : "";
  return `${hasClosed(result) ? "closed at" : "open until"} ${day}${clock.slice(0, "23:59".length)}`;
}
