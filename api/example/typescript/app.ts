// Puts a hotel on sale, finds it and books its last room, through types that are generated from the server's own document.
// It writes to the server, so give it a spare one:
//
//   npm install
//   LBS_URL=http://127.0.0.1:8080 npm start
import { randomUUID } from "node:crypto";
import process from "node:process";

import createClient from "openapi-fetch";

import type { paths } from "./lbs.js";

const key = process.env.LBS_KEY;
const lbs = createClient<paths>({ baseUrl: process.env.LBS_URL, headers: key ? { Authorization: `Bearer ${key}` } : {} });

/** Returns an answer's body, or throws the server's message. */
function bodyOf<T>(answer: { data?: T; error?: { message?: string } }): T {
  if (answer.data === undefined) throw new Error(answer.error?.message);
  return answer.data;
}

function daysFromNow(days: number): string {
  return new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10);
}

const here = { lat: 31.23, lon: 121.47 };
const stay = { check_in: daysFromNow(7), check_out: daysFromNow(8) };

const hotel = { id: "example:ts", name: "Riverside Inn", category: "hotel", ...here };
bodyOf(await lbs.POST("/v1/resources:upsert", { body: { resources: [hotel] } }));
const night = { id: hotel.id, room: "twin", date: stay.check_in, price: 320, units: 1 };
bodyOf(await lbs.POST("/v1/resources:setCalendar", { body: { nights: [night] } }));

const found = bodyOf(await lbs.GET("/v1/nearby", { params: { query: { ...here, ...stay, q: "riversid", category: ["hotel"] } } }));
for (const result of found.results ?? []) {
  console.log(`${result.resource?.name}: ${result.room} for ${result.stay_price}`);
}

for (const guest of ["Ana", "Bo"]) {
  const { data, response } = await lbs.POST("/v1/resources:reserve", { body: { booking_id: randomUUID(), id: hotel.id, room: night.room, ...stay } });
  console.log(data ? `${guest} pays ${data.stay_price}` : `${guest} is refused with ${response.status}`);
}

bodyOf(await lbs.POST("/v1/resources:delete", { body: { ids: [hotel.id] } }));
