/** The answer to a form that made a secret. A reload must not send the form, and make another. */
export default function shownOnce(card: HTMLElement): void {
  history.replaceState(null, "", card.dataset.address ?? location.pathname);
  card.focus();
}
