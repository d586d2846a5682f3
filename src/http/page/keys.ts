/** The keyboard. A key works the control that names it in `data-hotkey`. */

export function pressKey(event: KeyboardEvent): void {
  const typing = event.target instanceof Element && event.target.matches("input, textarea, select");
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const control = document.querySelector<HTMLElement>(
    `[data-hotkey~="${CSS.escape(event.key.toLowerCase())}"]`,
  );
  if (!control) return;
  event.preventDefault();
  if (control instanceof HTMLInputElement) control.focus();
  else control.click();
}
