import { notifyFailure } from "../ui/toasts.js";

/** Drops the clicks that land on something other than what the person aimed at, since views change by themselves. */
export function dropStrayClicks(): void {
  let lastControl: Element | null = null;
  /** The table row on which the pointer came to rest. */
  let aimedRow: Element | null = null;
  const options = { capture: true, passive: true };
  addEventListener(
    "pointermove",
    ({ target, pointerType }) => {
      aimedRow = pointerType === "mouse" && target instanceof Element ? target.closest("tr") : null;
    },
    options,
  );
  addEventListener(
    "scroll",
    () => {
      aimedRow = null;
    },
    options,
  );

  const check = (event: MouseEvent): void => {
    // The keyboard's clicks have no count, and go where the focus is.
    if (event.detail === 0) return;
    const control = (event.target as Element).closest("button, a");
    const row = control?.closest("tr") ?? null;
    // The first click may have replaced its control, or turned it into its opposite.
    const repeated = event.detail > 1 && (control !== lastControl || row !== null || control?.role === "switch");
    const moved = control?.tagName === "BUTTON" && row && aimedRow && row !== aimedRow;
    if (event.detail === 1) lastControl = control;
    if (aimedRow) aimedRow = row;
    if (!control || !(repeated || moved)) return;
    event.preventDefault();
    event.stopPropagation();
    if (!repeated) notifyFailure("The list moved under the pointer, so nothing was done.");
  };
  addEventListener("click", check, { capture: true });
}
