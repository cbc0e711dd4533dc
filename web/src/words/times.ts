// Moments in the browser's time zone, and lengths of time. All are in seconds.

export const MINUTE_S = 60;
export const HOUR_S = 3600;
export const DAY_S = 86400;

const WEEKDAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

const dateOf = (time: number) => new Date(time * 1000);
const twoDigits = (value: number) => String(value).padStart(2, "0");
const weekday = (time: number) => WEEKDAYS[dateOf(time).getDay()] ?? "";

export const clock = (time: number) => [dateOf(time).getHours(), dateOf(time).getMinutes()].map(twoDigits).join(":");
export const exactClock = (time: number) => `${clock(time)}:${twoDigits(dateOf(time).getSeconds())}`;
export const day = (time: number) => `${dateOf(time).getDate()} ${MONTHS[dateOf(time).getMonth()] ?? ""}`;

/** With as much of the date as tells it from `now`. */
export function moment(time: number, now: number): string {
  if (dateOf(time).toDateString() === dateOf(now).toDateString()) return clock(time);
  if (Math.abs(time - now) < 6 * DAY_S) return `${weekday(time)} ${clock(time)}`;
  if (Math.abs(time - now) < 180 * DAY_S) return `${day(time)} ${clock(time)}`;
  return `${day(time)} ${dateOf(time).getFullYear()}`;
}

/** The label of a mark on an axis whose marks are `step_s` apart. */
export function tickLabel(time: number, step_s: number): string {
  if (step_s < MINUTE_S) return exactClock(time);
  if (step_s > DAY_S) return day(time);
  return step_s === DAY_S || clock(time) === "00:00" ? `${weekday(time)} ${dateOf(time).getDate()}` : clock(time);
}

/** "40 s", "5 min", "2 h 30 min", "3 d 4 h" */
export function duration(length_s: number): string {
  const pair = (total: number, per: number, large: string, small: string) =>
    `${Math.floor(total / per)}\u00a0${large}` + (total % per > 0 ? `\u00a0${total % per}\u00a0${small}` : "");
  const seconds = Math.max(0, Math.round(length_s));
  const minutes = Math.round(seconds / MINUTE_S);
  if (seconds < MINUTE_S) return `${seconds}\u00a0s`;
  if (minutes < 60) return `${minutes}\u00a0min`;
  return minutes < 24 * 60 ? pair(minutes, 60, "h", "min") : pair(Math.round(minutes / 60), 24, "d", "h");
}

/** "in 5 min", "2 h ago" */
export function relative(time: number, now: number): string {
  if (Math.abs(time - now) < 1) return "now";
  return time > now ? `in ${duration(time - now)}` : `${duration(now - time)} ago`;
}
