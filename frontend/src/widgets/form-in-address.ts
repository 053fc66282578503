/** Keeps a form's choices in the page's address, so that the view can be shared and reloaded. */
export default function formInAddress(form: HTMLElement): void {
  form.addEventListener("change", () => {
    const query = new URLSearchParams();
    new FormData(form as HTMLFormElement).forEach((value, name) => query.append(name, `${value}`));
    history.replaceState(null, "", `?${query}`);
    document.body.dispatchEvent(new Event("address-changed"));
  });
}
