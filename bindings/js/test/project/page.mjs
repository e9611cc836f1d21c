import { prove } from "./prove.mjs";

prove("")
  .catch(String)
  .then((outcome) => (document.querySelector("output").textContent = outcome));
