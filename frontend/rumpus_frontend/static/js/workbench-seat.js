/** On the workbench, this page is one seat among several: it drops its frame, and reports its errors. */

export const isWorkbenchSeat = window.name.startsWith("rumpus-seat");

/**
 * @param {unknown} error whatever was thrown
 * @param {string} [place] where, for an error whose stack does not say
 */
function report(error, place = "") {
  const heading = String(error);
  const stack = (error instanceof Error && error.stack) || "";
  // Only some browsers begin the stack with the message.
  const frames = stack.replace(heading, "").replace(/^\n/, "") || (place && `    at ${place}`);
  const text = `${heading}\n${frames}`.replaceAll(location.origin, "").trimEnd();
  parent.postMessage({ seatError: text }, location.origin);
}

if (isWorkbenchSeat) {
  document.documentElement.toggleAttribute("data-workbench-seat", true);
  addEventListener("error", ({ error, message, filename, lineno, colno }) =>
    report(error ?? message, filename && `${filename}:${lineno}:${colno}`),
  );
  addEventListener("unhandledrejection", ({ reason }) => report(reason));
}
