// Finding and filling the page's elements.

export function element<T extends HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

/** Shows `text` in the element `id`, or hides it if there is none. */
export function say(id: string, text: string = ""): void {
  element(id).textContent = text;
  element(id).hidden = text === "";
}
