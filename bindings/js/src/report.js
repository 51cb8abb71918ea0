/** A launch's first fault. Both back ends write it in the same twelve words. */
/** @import { Launch } from "./internal.js" */
import { CrosswarpError } from "./errors.js";
import { decode } from "./printf.js";

export const REPORT_WORDS = 12;

const ASSERTED = 1;
const CAUSES = [
  "deadlocked: every thread waits for others that cannot come",
  "executed a trap",
  "overflowed its stack",
  "called through a bad function pointer",
  "used a misaligned address",
  "came to a barrier with a bad number or thread count",
];

/**
 * @param {Launch} launch
 * @param {Uint32Array} report
 * @param {(address: number) => string | Promise<string>} readString
 */
export async function checkReport({ kernel }, report, readString) {
  const [cause] = report;
  const place = `block (${report.subarray(1, 4)}) of kernel '${kernel.name}'`;
  if (cause === ASSERTED) {
    const condition = decode(await readString(report[8]));
    const file = decode(await readString(report[9]));
    throw new CrosswarpError(
      "assertion",
      `${file}:${report[10]}: assertion \`${condition}\` failed in thread (${report.subarray(4, 7)}) of ${place}`,
    );
  }
  if (cause) throw new CrosswarpError("fault", `${place} ${CAUSES[cause - ASSERTED - 1]}`);
}
