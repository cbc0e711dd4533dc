// Numbers and sizes as people read them. Sizes are binary, as Slurm's are.

import type { Amounts } from "../api";

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const TENTHS = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const HUNDREDTHS = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });

export function number(value: number): string {
  if (value > 0 && value < 0.005) return "<0.01";
  return (value >= 100 ? WHOLE : value >= 1 ? TENTHS : HUNDREDTHS).format(value);
}

/** "1 job", "2 jobs" */
export function count(value: number, one: string, many = `${one}s`): string {
  return `${number(value)} ${value === 1 ? one : many}`;
}

/** Never rounds a little to 0%, nor nearly all to 100%. */
export function percent(share: number): string {
  if (share > 0 && share < 0.005) return "<1%";
  return `${share < 1 ? Math.min(99, Math.round(share * 100)) : Math.round(share * 100)}%`;
}

export const shareOf = (part: number, whole: number) => (whole > 0 ? part / whole : 0);

/** For CSS. */
export const extent = (share: number) => `${(Math.min(1, Math.max(0, share)) * 100).toFixed(3)}%`;

export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

function scaled(value: number, units: string[]): string {
  const step = Math.min(units.length - 1, Math.max(0, Math.floor(Math.log2(value) / 10)));
  return value === 0 ? "0" : `${number(value / 1024 ** step)}\u00a0${units[step] ?? ""}`;
}

export const memory = (mib: number) => scaled(mib, ["MiB", "GiB", "TiB", "PiB"]);
export const rate = (bytes_per_s: number) => scaled(bytes_per_s, ["B/s", "KiB/s", "MiB/s", "GiB/s", "TiB/s"]);

/** "4 CPUs, 16 GiB, 1 GPU" */
export function resources({ cpus, memory_mib, gpus }: Amounts): string {
  return [count(cpus, "CPU"), memory_mib > 0 && memory(memory_mib), gpus > 0 && count(gpus, "GPU")]
    .filter(Boolean)
    .join(", ");
}

/** The server words its failures as the commands do, with no capital and no full stop. */
export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");
}
