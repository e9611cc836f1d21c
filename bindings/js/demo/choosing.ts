// The two ways to give the page files: the chooser, and a drop anywhere on it.

import { element } from "./elements.ts";

/** Calls `take` with one or more files each time. */
export function onFiles(take: (files: File[]) => void): void {
  const chooser = element<HTMLInputElement>("chooser");
  const offer = (files: FileList): void => {
    if (files.length > 0) take([...files]);
  };
  chooser.onchange = () => {
    offer(chooser.files!);
    // Otherwise the same file could not be chosen again.
    chooser.value = "";
  };
  document.ondragover = (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    document.body.classList.add("dragging");
  };
  document.ondragleave = () => document.body.classList.remove("dragging");
  document.ondrop = (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    document.body.classList.remove("dragging");
    offer(event.dataTransfer!.files);
  };
}

/** Text and links are dragged too, and are left to the browser. */
function carriesFiles({ dataTransfer }: DragEvent): boolean {
  return !!dataTransfer?.types.includes("Files");
}
