// When work runs.

/** Returns a function that does the work soon, once for a burst of calls. @param {number} milliseconds @param {() => void} work */
export function throttled(milliseconds, work) {
  let timer = 0;
  return () => {
    timer ||= setTimeout(() => {
      timer = 0;
      work();
    }, milliseconds);
  };
}
